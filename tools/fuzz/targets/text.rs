//! The reader of IR text, and the pipeline behind it.
#![no_main]

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};
use tdgen_fuzz::{compile, is_bitcode, mutate_text};

fuzz_target!(|bytes: &[u8]| -> Corpus {
    if is_bitcode(bytes) {
        return Corpus::Reject;
    }
    compile(bytes);
    Corpus::Keep
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { mutate_text(data, size, max_size, seed) });
