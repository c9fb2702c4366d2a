//! The reader of bitcode, and the pipeline behind it.
#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};
use tdgen_fuzz::{compile, is_bitcode};

fuzz_target!(|bytes: &[u8]| -> Corpus {
    if !is_bitcode(bytes) {
        return Corpus::Reject;
    }
    compile(bytes);
    Corpus::Keep
});
