//! The places where included files are sought.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs, io};

use super::syntax::read_file;

#[derive(Clone, Debug)]
pub enum Folder {
    /// The empty path is the working directory.
    OnDisk(PathBuf),
    InMemory(Arc<BTreeMap<PathBuf, Arc<String>>>),
}

impl Folder {
    pub fn of_files(files: impl IntoIterator<Item = (impl Into<PathBuf>, impl Into<String>)>) -> Folder {
        let files = files.into_iter().map(|(name, text)| (name.into(), Arc::new(text.into())));
        Folder::InMemory(Arc::new(files.collect()))
    }

    pub fn is_on_disk(&self) -> bool {
        matches!(self, Folder::OnDisk(_))
    }

    pub fn is_same_as(&self, other: &Folder) -> bool {
        match (self, other) {
            (Folder::OnDisk(own), Folder::OnDisk(other)) => own == other,
            (Folder::InMemory(own), Folder::InMemory(other)) => Arc::ptr_eq(own, other),
            _ => false,
        }
    }

    /// What messages call one of its files.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        match self {
            Folder::OnDisk(folder) => folder.join(name),
            Folder::InMemory(_) => name.as_ref().to_owned(),
        }
    }

    pub fn has(&self, name: impl AsRef<Path>) -> bool {
        match self {
            Folder::OnDisk(folder) => folder.join(name).is_file(),
            Folder::InMemory(files) => files.contains_key(name.as_ref()),
        }
    }

    pub fn read(&self, name: impl AsRef<Path>) -> io::Result<Arc<String>> {
        match self {
            Folder::OnDisk(folder) => read_file(&folder.join(name)).map(Arc::new),
            Folder::InMemory(files) => files.get(name.as_ref()).cloned().ok_or(io::ErrorKind::NotFound.into()),
        }
    }

    /// The sorted names of the files with this extension that are directly in `inner`.
    pub fn list(&self, inner: &Path, extension: &str) -> Vec<PathBuf> {
        let mut names: Vec<PathBuf> = match self {
            Folder::OnDisk(folder) => {
                let entries = fs::read_dir(Path::new(".").join(folder).join(inner)).into_iter().flatten().flatten();
                entries.map(|entry| inner.join(entry.file_name())).collect()
            }
            Folder::InMemory(files) => files.keys().filter(|name| name.parent() == Some(inner)).cloned().collect(),
        };
        names.retain(|name| name.extension() == Some(extension.as_ref()));
        names.sort();
        names
    }
}

impl fmt::Display for Folder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Folder::OnDisk(path) if path.as_os_str().is_empty() => f.write_str("the working directory"),
            Folder::OnDisk(path) => write!(f, "`{}`", path.display()),
            Folder::InMemory(_) => f.write_str("the shipped targets"),
        }
    }
}

/// The texts that an editor has open, by their canonical paths. They stand in for the files.
#[derive(Clone, Debug, Default)]
pub struct Unsaved(pub BTreeMap<PathBuf, Arc<String>>);

impl Unsaved {
    pub fn text_of(&self, path: &Path) -> Option<Arc<String>> {
        self.0.first_key_value().and_then(|_| self.0.get(&canonical(path))).cloned()
    }
}

/// One name for a file, however it was reached.
pub fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
