//! The generator: reading a target's records, checking them, and all that is written from them.
#![no_main]

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};
use tdgen::lang::Records;
use tdgen::{Error, Metadata, Target};
use tdgen_fuzz::{evaluate, mutate_text, repository};

fn generate(records: &Records) -> Result<(), Error> {
    if Metadata::is_in(records) {
        return Metadata::from_records(records).map(|metadata| _ = metadata.to_rust());
    }
    // The routines lie beside the main file.
    let main = repository().join("tdgen/tests/target/small/rules.td");
    let target = Target::from_records(records, &repository().join("targets"), &main)?;
    _ = (target.to_rust(), target.listings(), target.row_listings(), target.refusals());
    let mut explainer = target.explainer(None, None)?;
    _ = (explainer.explain("add", &["i128"], &[]), explainer.explain("llvm.pair", &[], &[]));
    let coverage = explainer.coverage(&[])?;
    _ = (coverage.to_string(), coverage.to_html());
    Ok(())
}

fuzz_target!(|bytes: &[u8]| -> Corpus {
    // What does not evaluate is for the target `tablegen`.
    let Some(Ok(records)) = evaluate(bytes) else { return Corpus::Reject };
    if let Err(error) = generate(&records) {
        assert!(error.to_string().starts_with("error"));
    }
    Corpus::Keep
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { mutate_text(data, size, max_size, seed) });
