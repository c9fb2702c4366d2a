//! A run would spend up to a fifth of its time in page faults, so its heap is put in huge pages.

/// For the calling thread. It is only advice, which the system may ignore.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn use_huge_pages() {
    const RESERVE: usize = 30 << 20;
    const HUGE_PAGE: usize = 2 << 20;

    // SAFETY: the advice changes no contents, and concerns a block that we own.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, (RESERVE + HUGE_PAGE) as i32);
        libc::mallopt(libc::M_TOP_PAD, RESERVE as i32);
        let block = libc::malloc(RESERVE);
        if block.is_null() {
            return;
        }
        let gap = block.cast::<u8>().align_offset(HUGE_PAGE);
        libc::madvise(block.byte_add(gap), RESERVE - HUGE_PAGE, libc::MADV_HUGEPAGE);
        // The gap stays taken, so that what is allocated next lies in a huge page.
        std::hint::black_box(libc::realloc(block, gap.max(1)));
    }
}

/// Only glibc's heap can be tuned.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn use_huge_pages() {}
