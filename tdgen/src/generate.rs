//! The stages in a row: evaluate, read, check and emit.

use std::path::{Path, PathBuf};
use std::{env, fs, process};

use crate::lang::{Loader, Records};
use crate::{Error, Metadata, Target, check};

impl Target {
    /// Reads and checks the target whose main file is `main`. Its includes are relative to `root`.
    pub fn load(root: &Path, main: &Path) -> Result<Target, Error> {
        Target::from_records(&Loader::new().include_dir(root).load(main)?, root, main)
    }

    /// As [`Target::load`], where `main` has been evaluated already.
    pub fn from_records(records: &Records, root: &Path, main: &Path) -> Result<Target, Error> {
        let target =
            Target::read(records, root, main.parent().unwrap_or(root)).map_err(|errors| records.report(errors))?;
        match check::check(&target) {
            errors if errors.is_empty() => Ok(target),
            errors => Err(records.report(errors)),
        }
    }
}

/// For `build.rs`: writes a target's tables to `output` in `OUT_DIR`, or fails the build with the errors. Cargo runs
/// the script again when anything under `root` changes.
pub fn build_target(root: &Path, main: &str, output: &str) {
    write_tables(root, Target::load(root, &root.join(main)).map(|target| target.to_rust()), output);
}

/// As [`build_target`], for a target that describes kernel metadata.
pub fn build_metadata(root: &Path, main: &str, output: &str) {
    write_tables(root, Metadata::load(root, &root.join(main)).map(|metadata| metadata.to_rust()), output);
}

fn write_tables(root: &Path, rust: Result<String, Error>, output: &str) {
    println!("cargo::rerun-if-changed={}", root.display());
    let output = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join(output);
    let written = rust.map_err(|error| error.to_string()).and_then(|rust| {
        fs::write(&output, rust).map_err(|error| format!("cannot write {}: {error}", output.display()))
    });
    if let Err(message) = written {
        eprintln!("{message}");
        process::exit(1);
    }
}
