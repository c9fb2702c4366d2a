//! The LLVM IR files beside a target, and the signatures of what they define.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::Result;
use crate::Diagnostic;
use crate::extension::base_of;
use crate::lang::{Folder, Records};

pub struct RoutineFile {
    pub path: PathBuf,
    pub is_on_disk: bool,
    pub text: String,
    pub routines: Vec<Routine>,
}

pub struct Routine {
    pub name: String,
    /// The result type and then the parameter types, as IR spells them.
    pub types: Vec<String>,
}

/// From the records, from beside the main file in `folder`, and from the target that it extends, in that order. The first
/// file of each name counts, and so does the first routine.
pub(super) fn read(records: &Records, folder: &Path) -> Result<Vec<RoutineFile>> {
    let mut files = Vec::new();
    for record in records.derived_from("RoutineFile") {
        files.push(RoutineFile::new(record.get::<&str>("Name")?.into(), false, record.get("Text")?));
    }
    files.extend(RoutineFile::beside(&Folder::OnDisk(folder.to_owned()), "main")?);
    if let Some((shipped, main)) = base_of(records) {
        files.extend(RoutineFile::beside(shipped, main)?);
    }
    let mut names = FxHashSet::default();
    files.retain(|file| names.insert(file.name()));
    Ok(files)
}

impl RoutineFile {
    fn new(path: PathBuf, is_on_disk: bool, text: &str) -> RoutineFile {
        let text = text.replace("\r\n", "\n");
        let routines = format!("\n{text}").split("\ndefine internal ").skip(1).filter_map(header).collect();
        RoutineFile { path, is_on_disk, text, routines }
    }

    /// Those in the folder `routines` beside the file `main` of `folder`.
    pub fn beside(folder: &Folder, main: &str) -> Result<Vec<RoutineFile>> {
        let file = |name: PathBuf| match folder.read(&name) {
            Ok(text) => Ok(RoutineFile::new(folder.path(name), folder.is_on_disk(), &text)),
            Err(why) => Err(Diagnostic::error(format!("cannot read {}: {why}", folder.path(name).display()))),
        };
        folder.list(&Self::folder_beside(main.as_ref()), "ll").into_iter().map(file).collect()
    }

    pub fn folder_beside(main: &Path) -> PathBuf {
        main.with_file_name("routines")
    }

    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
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
