//! The LLVM IR files beside a target, and the signatures of what they define.

use std::fs;
use std::path::{Path, PathBuf};

use super::Result;
use crate::Diagnostic;

pub struct RoutineFile {
    pub path: PathBuf,
    pub text: String,
    pub routines: Vec<Routine>,
}

pub struct Routine {
    pub name: String,
    /// The result type and then the parameter types, as IR spells them.
    pub types: Vec<String>,
}

pub(super) fn read(folder: &Path) -> Result<Vec<RoutineFile>> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> =
        entries.map(|entry| entry.path()).filter(|path| path.extension() == Some("ll".as_ref())).collect();
    paths.sort();
    let file = |path: PathBuf| match fs::read_to_string(&path) {
        Ok(text) => Ok(RoutineFile {
            routines: text.split("\ndefine internal ").skip(1).filter_map(header).collect(),
            path,
            text,
        }),
        Err(error) => Err(Diagnostic::error(format!("cannot read {}: {error}", path.display()))),
    };
    paths.into_iter().map(file).collect()
}

/// Reads `i128 @name(i128 %a, ptr %b)`.
fn header(definition: &str) -> Option<Routine> {
    let (result, rest) = definition.split_once('@')?;
    let (name, rest) = rest.split_once('(')?;
    let parameters = rest.split_once(')')?.0.split(',').filter_map(|parameter| parameter.split_whitespace().next());
    Some(Routine {
        name: name.to_owned(),
        types: [result.trim()].into_iter().chain(parameters).map(str::to_owned).collect(),
    })
}
