//! What the commands write: diagnostics, and output that appears whole or not at all.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::Error;
use crate::lang::Records;

/// Writes diagnostics to standard error: as text, in colour on a terminal, or as JSON.
#[derive(Clone, Copy)]
pub struct Reporter {
    as_json: bool,
}

impl Reporter {
    /// Every command has the flag, and it also applies to a mistake in an earlier one.
    pub fn take_flag(arguments: &mut Vec<OsString>) -> Reporter {
        let is_flag = |argument: &mut OsString| argument == "--json-diagnostics" || argument == "-json-diagnostics";
        Reporter { as_json: arguments.extract_if(.., is_flag).count() > 0 }
    }

    pub fn report(self, diagnostics: &Error) {
        let text = if self.as_json { diagnostics.to_json_lines() } else { format!("{diagnostics:#}") };
        // If standard error is closed, the status is all that can be said.
        _ = writeln!(anstream::stderr(), "{text}");
    }

    pub fn warn(self, records: &Records) {
        records.rendered_warnings().iter().for_each(|warnings| self.report(warnings));
    }
}

/// Output that is written, but not yet under its name.
#[must_use]
pub struct Staged {
    replacement: Option<(NamedTempFile, PathBuf)>,
}

fn cannot_write(path: &Path, why: io::Error) -> Error {
    Error::new(format_args!("cannot write `{}`: {why}", path.display()))
}

/// Writes beside `path`, or to standard output for `-`.
pub fn stage(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Staged, Error> {
    try_stage(path, write).map(|replacement| Staged { replacement }).map_err(|why| cannot_write(path, why))
}

pub fn print(text: &str) -> Result<(), Error> {
    stage(Path::new("-"), |out| out.write_all(text.as_bytes()))?.commit()
}

fn try_stage(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    if path == Path::new("-") {
        let mut out = io::stdout().lock();
        return match write(&mut out).and_then(|()| out.flush()) {
            // The reader has seen all that it wants, as `head` does.
            Err(why) if why.kind() == io::ErrorKind::BrokenPipe => Ok(None),
            result => result.map(|()| None),
        };
    }
    let target = match fs::metadata(path) {
        // A device or pipe must be written to, not replaced.
        Ok(metadata) if !metadata.is_file() => return write(&mut File::create(path)?).map(|()| None),
        Ok(_) => path.canonicalize()?,
        Err(_) => std::path::absolute(path)?,
    };
    let mut file =
        tempfile::Builder::new().make_in(target.parent().unwrap_or(&target), |path| File::create_new(path))?;
    write(file.as_file_mut())?;
    Ok(Some((file, target)))
}

impl Staged {
    pub fn commit(self) -> Result<(), Error> {
        let Some((file, path)) = self.replacement else { return Ok(()) };
        file.persist(&path).map(drop).map_err(|failure| cannot_write(&path, failure.error))
    }
}
