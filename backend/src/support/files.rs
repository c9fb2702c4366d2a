//! Reading inputs, and writing the output whole or not at all.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub use tdgen_files::STANDARD;
use tdgen_files::Staged;

use crate::support::diagnostic::Diagnostic;

/// From this size on, mapping a file is faster than copying it.
const MAPPED_BYTES: u64 = 64 << 10;

type Bytes = Box<dyn AsRef<[u8]> + Send + Sync>;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// For a program that runs on, while the file may change.
    Copy,
    Map,
}

pub struct File {
    pub name: String,
    /// Unless it was given as bytes.
    pub path: Option<PathBuf>,
    pub bytes: Bytes,
}

impl File {
    pub fn read(path: &Path, access: Access) -> Result<File, String> {
        let (name, bytes) = if path == Path::new(STANDARD) {
            ("<stdin>".into(), copy(io::stdin()))
        } else {
            (path.display().to_string(), fs::File::open(path).and_then(|file| load(file, access)))
        };
        let bytes = bytes.map_err(|error| format!("cannot read {name}: {error}"))?;
        Ok(File { name, path: Some(path.to_owned()), bytes })
    }

    pub fn read_all(paths: &[PathBuf], access: Access) -> Result<Vec<File>, Diagnostic> {
        paths.iter().map(|path| File::read(path, access).map_err(Diagnostic::new)).collect()
    }

    pub fn as_input(&self) -> Input<'_> {
        Input { name: &self.name, bytes: (*self.bytes).as_ref() }
    }
}

fn copy(mut source: impl Read) -> io::Result<Bytes> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    Ok(Box::new(bytes))
}

fn load(file: fs::File, access: Access) -> io::Result<Bytes> {
    if access == Access::Copy || file.metadata()?.len() < MAPPED_BYTES {
        return copy(file);
    }
    // SAFETY: as for other compilers, an input must not change while it is compiled. Our output is no input.
    Ok(Box::new(unsafe { memmap2::Mmap::map(&file) }?))
}

/// Writes the output whole or not at all, unless it is one of `inputs`.
pub fn write<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a Path>, bytes: &[u8]) -> Result<(), String> {
    let outcome = tdgen_files::stage(path, inputs, |out| out.write_all(bytes)).and_then(Staged::commit);
    outcome.map_err(|error| format!("cannot write {}: {error}", path.display()))
}

/// A module, and the name that errors give it.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    /// Any name. No file is opened.
    pub name: &'a str,
    /// Text or bitcode.
    pub bytes: &'a [u8],
}
