//! Reading inputs, and writing the output whole or not at all.

use std::fs;
use std::io::{self, Read, Write};
use std::ops::Deref;
use std::path::Path;

pub const STANDARD: &str = "-";

/// From this size on, mapping a file is faster than copying it.
const MAPPED_BYTES: u64 = 64 << 10;

pub type Bytes = Box<dyn Deref<Target = [u8]>>;

pub struct File {
    pub name: String,
    pub bytes: Bytes,
}

pub fn read(path: &Path) -> Result<File, String> {
    let name = if path == Path::new(STANDARD) { "<stdin>".into() } else { path.display().to_string() };
    let bytes =
        if path == Path::new(STANDARD) { read_all(io::stdin()) } else { fs::File::open(path).and_then(read_file) };
    Ok(File { bytes: bytes.map_err(|error| format!("cannot read {name}: {error}"))?, name })
}

fn read_all(mut source: impl Read) -> io::Result<Bytes> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    Ok(Box::new(bytes))
}

fn read_file(file: fs::File) -> io::Result<Bytes> {
    if file.metadata()?.len() < MAPPED_BYTES {
        return read_all(file);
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
    file.write_all(bytes)?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
