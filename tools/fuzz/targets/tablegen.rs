//! The TableGen evaluator and its two printers.
#![no_main]

use std::io::sink;

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};
use tdgen::lang::Loader;
use tdgen_fuzz::mutate_text;

fuzz_target!(|bytes: &[u8]| -> Corpus {
    // An include could name any file on the machine.
    if bytes.windows(7).any(|word| word == b"include") {
        return Corpus::Reject;
    }
    match Loader::new().load_reader("input", bytes) {
        Ok(records) => {
            records.write_text(sink()).and_then(|()| records.write_json(sink())).unwrap();
            assert_ne!(records.warnings().as_deref(), Some(""));
        }
        Err(error) => assert!(error.to_string().contains("error")),
    }
    Corpus::Keep
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { mutate_text(data, size, max_size, seed) });
