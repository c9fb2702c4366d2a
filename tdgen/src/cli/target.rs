//! The commands that work on a target.

use std::path::{Path, PathBuf};

use lexopt::prelude::*;
use tdgen::lang::Loader;
use tdgen::{Metadata, Target};

use super::{Failure, output};

const HELP: &str = "\
Checks that a target's rules are total, terminating, unambiguous, live and typed, or that its kernel metadata has no
clashing numbers, names or offsets.

Usage: tdgen check FILE

FILE is the target's main file, such as targets/nvptx/nvptx.td. Includes are relative to the folder above its own.
";

pub fn check(mut arguments: lexopt::Parser) -> Result<(), Failure> {
    let mut file = None;
    while let Some(argument) = arguments.next()? {
        match argument {
            Short('h') | Long("help") => return output::print(HELP),
            Value(path) if file.is_none() => file = Some(PathBuf::from(path)),
            other => return Err(other.unexpected().into()),
        }
    }
    let file = file.ok_or_else(|| Failure::new("name the target's main file"))?;
    let root = root_of(&file);
    let records = Loader::new().include_dir(&root).load(&file)?;
    if Metadata::is_in(&records) {
        Metadata::from_records(&records)?;
    } else {
        Target::from_records(&records, &root, &file)?;
    }
    Ok(())
}

fn root_of(file: &Path) -> PathBuf {
    let folder = file.parent().unwrap_or(file);
    if folder.file_name().is_some() { folder.with_file_name("") } else { folder.join("..") }
}
