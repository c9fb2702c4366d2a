//! Reading inputs, and writing the output whole or not at all.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use crate::{Diagnostic, Input};

pub const STANDARD: &str = "-";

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
    pub bytes: Bytes,
}

impl File {
    pub fn read(path: &Path, access: Access) -> Result<File, String> {
        let (name, bytes) = if path == Path::new(STANDARD) {
            ("<stdin>".into(), copy(io::stdin()))
        } else {
            (path.display().to_string(), fs::File::open(path).and_then(|file| load(file, access)))
        };
        Ok(File { bytes: bytes.map_err(|error| format!("cannot read {name}: {error}"))?, name })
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
    // SAFETY: as for other compilers, an input must not change while it is compiled. Our output is a new file.
    Ok(Box::new(unsafe { memmap2::Mmap::map(&file) }?))
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), String> {
    let outcome = if path == Path::new(STANDARD) {
        io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())
    } else {
        replace(path, bytes)
    };
    match outcome {
        // The reader has all that it wants.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write {}: {error}", path.display()))
        }
        _ => Ok(()),
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(path, bytes);
    }
    // A link stays, and what it leads to is replaced.
    let path = if old.is_some() { &fs::canonicalize(path)? } else { path };
    let create = |name: &Path| fs::File::create_new(name);
    let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(path), create)?;
    old.map_or(Ok(()), |old| file.as_file().set_permissions(old.permissions()))?;
    // The wrapper would put the temporary name in an error.
    file.as_file_mut().write_all(bytes)?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
