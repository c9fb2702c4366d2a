//! Closures, slices and trait objects, with much of `core` inlined. See scopes.cu for the comments.
#![no_std]

pub trait Scale {
    fn apply(&self, value: i32) -> i32;
}

struct Times(i32);

impl Scale for Times {
    fn apply(&self, value: i32) -> i32 {
        self.0 * value // stop: self = &{__0 = 3}; value = 7
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn k(input: *const i32, out: *mut i32) {
    let words = unsafe { core::slice::from_raw_parts(input, 3) };
    let scale: &dyn Scale = core::hint::black_box(&Times(3));
    let (name, mut total) = ("kernel", 0);
    for (place, word) in words.iter().enumerate().filter(|(_, word)| **word > 5) {
        total += scale.apply(*word) + place as i32; // stop: place = 1; word = &7  // stop 2: place = 2; total = 22
    }
    let largest = words.iter().zip(words.iter().rev()).map(|(a, b)| a - b).max().unwrap_or(0);
    unsafe { *out = total + largest + name.len() as i32 }; // stop: total = 51; largest = 4; words = {data_ptr = &5, length = 3}
}
