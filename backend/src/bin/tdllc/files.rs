//! Reading inputs, and writing the output whole or not at all.

use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

pub const STANDARD: &str = "-";

pub struct File {
    pub name: String,
    pub bytes: Vec<u8>,
}

pub fn read(path: &Path) -> Result<File, String> {
    let name = if path == STANDARD { "<stdin>".into() } else { path.display().to_string() };
    let mut bytes = Vec::new();
    let outcome = if path == STANDARD {
        io::stdin().read_to_end(&mut bytes)
    } else {
        fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes))
    };
    outcome.map_err(|error| format!("cannot read {name}: {error}"))?;
    Ok(File { name, bytes })
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), String> {
    let outcome = if path == STANDARD {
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
