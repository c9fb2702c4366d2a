//! A user's file that includes a shipped target and goes on from there.

mod edits;
mod identity;

use std::path::{Path, PathBuf};

pub use edits::apply_edits;
pub use identity::{Counterparts, Fingerprints};

use crate::diagnostic::Severity;
use crate::lang::{Folder, Loader, Record, Records};
use crate::{Diagnostic, Error, Metadata, Target};

pub const NVPTX: &str = "nvptx/nvptx.td";
pub const AMDGPU: &str = "amdgpu/amdgpu.td";
/// Defines `Remove`, `Replace` and the like. No older release has it.
pub const SCHEMA: &str = "schema/extension.td";
/// No two targets can be evaluated together, so a file that extends both tells them apart by this macro.
pub const AMDGPU_MACRO: &str = "AMDGPU";

/// Evaluates a target's main file, or a file that extends a shipped target.
pub struct TargetLoader {
    pub include_dirs: Vec<PathBuf>,
    pub shipped: Folder,
}

impl TargetLoader {
    pub fn for_file(&self, file: &Path) -> Loader {
        Loader::searching(self.folders_for(file))
    }

    /// The shipped files come before the folders that are only implied, where an old copy of them may lie.
    pub fn folders_for(&self, file: &Path) -> Vec<Folder> {
        let (own, root) = (file.parent().unwrap_or(file).to_owned(), root_of(file));
        let copy = Some(root.clone()).filter(|root| root.join("schema").is_dir() && is_main(file));
        let first = copy.into_iter().chain(self.include_dirs.iter().cloned()).map(Folder::OnDisk);
        let last = [own, root, PathBuf::new()].map(Folder::OnDisk);
        first.chain([self.shipped.clone()]).chain(last).collect()
    }

    /// The records of each target that `file` describes.
    pub fn load_all(&self, file: &Path) -> Result<Vec<Records>, Error> {
        let mut all = vec![self.for_file(file).load(file)?];
        if !Metadata::is_in(&all[0]) && all[0].has_tested(AMDGPU_MACRO) {
            all.extend(Some(self.for_file(file).define(AMDGPU_MACRO).load(file)?).filter(Metadata::is_in));
        }
        Ok(all)
    }
}

/// What a file describes, once it has passed the checks.
pub enum Checked {
    Rules(Box<Target>),
    Metadata(Metadata),
}

impl Checked {
    pub fn new(records: &Records, file: &Path) -> Result<Checked, Error> {
        let root = root_of(file);
        let outcome = match Metadata::is_in(records) {
            true => Metadata::from_records(records).map(Checked::Metadata),
            false => Target::from_records(records, &root, file).map(|target| Checked::Rules(target.into())),
        };
        outcome.map_err(|mut error| {
            if root.join("schema").is_dir() && !records.has_class("Replace") {
                let note = Diagnostic::new(Severity::Note, "this is a copy of the targets of an older release");
                error.0.extend(Error::unlocated(note.help(advice_to_migrate(&root))).0);
            }
            error
        })
    }
}

/// Whether it is named as a target's main file is, after its folder.
fn is_main(file: &Path) -> bool {
    let folder = std::path::absolute(file).ok().and_then(|file| Some(file.parent()?.file_name()?.to_owned()));
    folder.as_deref() == file.file_stem()
}

/// The folder above a file's own, which the includes of a target's main file are relative to.
pub fn root_of(file: &Path) -> PathBuf {
    let folder = file.parent().unwrap_or(file);
    if folder.file_name().is_some() { folder.with_file_name("") } else { folder.join("..") }
}

/// What a user with a whole copy of the target files should do.
pub fn advice_to_migrate(folder: &Path) -> String {
    format!("run `tdgen migrate {} -o FILE`, which writes your edits as one file that extends them", folder.display())
}

/// The shipped target that the records extend: the folder where it was found, and its name there.
pub fn base_of(records: &Records) -> Option<(&Folder, &str)> {
    records.includes().find(|(_, name)| is_base(name))
}

/// Whether it names a shipped target's main file.
pub fn is_base(name: impl AsRef<Path>) -> bool {
    [NVPTX, AMDGPU].iter().any(|main| name.as_ref().ends_with(main))
}

/// Whether a record comes from the target that a user's file includes.
pub fn is_shipped(record: Record) -> bool {
    record.included_through().any(is_base)
}
