//! The stages in a row: evaluate, read, check and emit.

use std::path::{Path, PathBuf};
use std::{env, fs, process};

use rustc_hash::FxHashSet;

use crate::diagnostic::Severity;
use crate::lang::{Loader, Records};
use crate::{Diagnostic, Error, Metadata, Target, check};

const MOST_ERRORS: usize = 20;

impl Target {
    /// Reads and checks the target whose main file is `main`. Its includes are relative to `root`.
    pub fn load(root: &Path, main: &Path) -> Result<Target, Error> {
        Target::from_records(&Loader::new().include_dir(root).load(main)?, root, main)
    }

    /// As [`Target::load`], where `main` has been evaluated already.
    pub fn from_records(records: &Records, root: &Path, main: &Path) -> Result<Target, Error> {
        let target =
            Target::read(records, root, main.parent().unwrap_or(root)).map_err(|errors| report(records, errors))?;
        match check::check(&target) {
            errors if errors.is_empty() => Ok(target),
            errors => Err(report(records, errors)),
        }
    }
}

/// A mistake in a loop is reported for its first turn only.
pub(crate) fn report(records: &Records, mut errors: Vec<Diagnostic>) -> Error {
    let place = |error: &Diagnostic| error.labels.first().map(|(at, _)| records.position(*at).to_string());
    let mut seen = FxHashSet::default();
    errors.retain(|error| seen.insert((error.message.clone(), place(error))));
    if errors.len() > MOST_ERRORS {
        let more = errors.drain(MOST_ERRORS..).count();
        errors.push(Diagnostic::new(Severity::Note, format!("{more} more errors are not shown")));
    }
    records.report(errors)
}

/// For `build.rs`: writes a target's tables to `output` in `OUT_DIR`, or fails the build with the errors. Cargo runs
/// the script again when anything under `root` changes.
pub fn build_target(root: &Path, main: &str, output: &str) {
    build(root, main, output, |records| Ok(Target::from_records(records, root, &root.join(main))?.to_rust()));
}

/// As [`build_target`], for a target that describes kernel metadata.
pub fn build_metadata(root: &Path, main: &str, output: &str) {
    build(root, main, output, |records| Ok(Metadata::from_records(records)?.to_rust()));
}

fn build(root: &Path, main: &str, output: &str, to_rust: impl FnOnce(&Records) -> Result<String, Error>) {
    println!("cargo::rerun-if-changed={}", root.display());
    let output = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join(output);
    let rust = Loader::new().include_dir(root).load(root.join(main)).and_then(|records| {
        // Cargo hides all else that a script prints, unless it fails.
        records.warnings().unwrap_or_default().lines().for_each(|line| println!("cargo::warning={line}"));
        to_rust(&records)
    });
    let written = rust.map_err(|error| error.to_string()).and_then(|rust| {
        fs::write(&output, rust).map_err(|error| format!("cannot write {}: {error}", output.display()))
    });
    if let Err(message) = written {
        eprintln!("{message}");
        process::exit(1);
    }
}
