//! `tdgen migrate`.

use std::path::PathBuf;

use lexopt::prelude::*;
use tdgen_files::STANDARD;

use super::{Context, output};
use crate::Error;
use crate::migrate::migrate;

const HELP: &str = "\
Turns an edited copy of a release's target files into one file that extends the shipped targets in the same way.

Usage: tdgen migrate FOLDER [OPTIONS]

FOLDER is the copy of targets/. If something cannot be carried over, or the result fails its checks, FILE is written all
the same, the errors say where, and the exit status is 1.

Options:
  -o FILE   Write to FILE, not to standard output
  -I DIR    Search DIR for files that the copy includes

Example: tdgen migrate my-targets -o my-rules.td
";

pub fn run(mut arguments: lexopt::Parser, mut context: Context) -> Result<(), Error> {
    let (mut folder, mut file, mut include_dirs) = (None, PathBuf::from(STANDARD), Vec::new());
    while let Some(argument) = arguments.next()? {
        match argument {
            Short('h') | Long("help") => return output::print(HELP),
            Short('o') => file = arguments.value()?.into(),
            Short('I') => include_dirs.push(arguments.value()?.into()),
            Value(path) if folder.is_none() => folder = Some(PathBuf::from(path)),
            other => return Err(other.unexpected().into()),
        }
    }
    let folder = folder.ok_or_else(|| Error::new("name the folder that holds the copy"))?;
    let (text, report) = migrate(&folder, &include_dirs, &context.shipped, &file)?;
    context.inputs.extend(report.inputs);
    output::stage(&file, &context.inputs, |out| out.write_all(text.as_bytes()))?.commit()?;
    report.warnings.iter().for_each(|warning| context.reporter.report(warning));
    match report.errors.is_empty() {
        true => Ok(()),
        false => Err(Error(report.errors.into_iter().flat_map(|error| error.0).collect())),
    }
}
