//! What the commands write: diagnostics, and output that appears whole or not at all.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tdgen_files::STANDARD;

use crate::Error;

/// Writes diagnostics to standard error: as text, in colour on a terminal, or as JSON.
#[derive(Clone, Copy, Default)]
pub struct Reporter {
    as_json: bool,
}

impl Reporter {
    /// Every command has the flag, and it also applies to a mistake in an earlier one.
    pub fn take_flag(&mut self, arguments: &mut Vec<OsString>) {
        let is_flag = |argument: &mut OsString| argument == "--json-diagnostics" || argument == "-json-diagnostics";
        self.as_json |= arguments.extract_if(.., is_flag).count() > 0;
    }

    pub fn report(self, diagnostics: &Error) {
        let text = if self.as_json { diagnostics.to_json_lines() } else { format!("{diagnostics:#}") };
        // If standard error is closed, the status is all that can be said.
        _ = writeln!(anstream::stderr(), "{text}");
    }
}

/// Output that is written, but not yet under its name.
#[must_use]
pub struct Staged<'p>(tdgen_files::Staged, &'p Path);

fn cannot_write(path: &Path, why: io::Error) -> Error {
    Error::new(format_args!("cannot write `{}`: {why}", path.display()))
}

/// Has `write` produce what `path` is to hold, unless that is one of `inputs`.
pub fn stage<'p>(
    path: &'p Path,
    inputs: &[PathBuf],
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<Staged<'p>, Error> {
    let staged = tdgen_files::stage(path, inputs.iter().map(PathBuf::as_path), write);
    staged.map(|staged| Staged(staged, path)).map_err(|why| cannot_write(path, why))
}

pub fn print(text: &str) -> Result<(), Error> {
    stage(Path::new(STANDARD), &[], |out| out.write_all(text.as_bytes()))?.commit()
}

impl Staged<'_> {
    pub fn commit(self) -> Result<(), Error> {
        self.0.commit().map_err(|why| cannot_write(self.1, why))
    }
}
