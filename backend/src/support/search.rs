//! Finds bytes in the text of every compilation.
//!
//! `memchr`'s own functions first ask the processor for its features. A virtual machine traps on that, which takes 2%
//! of a typical compilation. All x86-64 processors have SSE2, and it is as fast on short stretches.

/// The place of the first of up to three bytes.
#[inline]
pub fn first_of<const N: usize>(bytes: [u8; N], text: &[u8]) -> Option<usize> {
    const { assert!(matches!(N, 1..=3)) };
    let [a, b, c] = [0, 1, 2].map(|index| bytes[index % N]);
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    return memchr::arch::x86_64::sse2::memchr::Three::new(a, b, c)?.find(text);
    #[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
    return memchr::memchr3(a, b, c, text);
}
