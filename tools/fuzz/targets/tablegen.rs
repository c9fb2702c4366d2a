//! The TableGen evaluator and its two printers.
#![no_main]

use std::io::sink;

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};
use tdgen_fuzz::{evaluate, mutate_text};

fuzz_target!(|bytes: &[u8]| -> Corpus {
    let Some(outcome) = evaluate(bytes) else { return Corpus::Reject };
    match outcome {
        Ok(records) => {
            records.write_text(sink()).and_then(|()| records.write_json(sink())).unwrap();
            assert_ne!(records.warnings().as_deref(), Some(""));
        }
        Err(error) => assert!(error.to_string().contains("error")),
    }
    Corpus::Keep
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { mutate_text(data, size, max_size, seed) });
