//! The `tdllc` command.

mod arguments;
mod files;
mod toolkit;

use std::cell::OnceCell;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use arguments::{Job, Request};
use files::{File, STANDARD};
use tdgen_backend::{Compilation, Diagnostic, Input};

fn main() -> ExitCode {
    let outcome =
        arguments::parse(std::env::args_os().skip(1)).map_err(Diagnostic::new).and_then(|request| match request {
            Request::Compile(job) => compile(*job),
            Request::Print(text) => files::write(STANDARD.as_ref(), text.as_bytes()).map_err(Diagnostic::new),
        });
    let Err(diagnostic) = outcome else { return ExitCode::SUCCESS };
    // If standard error is closed, the status is all that can be said.
    _ = writeln!(std::io::stderr(), "{}{diagnostic}", if diagnostic.file.is_none() { "tdllc: " } else { "" });
    ExitCode::FAILURE
}

fn compile(mut job: Job) -> Result<(), Diagnostic> {
    if job.inputs.is_empty() {
        job.inputs.push(STANDARD.into());
    }
    let read_all = |paths: &[PathBuf]| {
        paths.iter().map(|path| files::read(path)).collect::<Result<Vec<File>, _>>().map_err(Diagnostic::new)
    };
    let (inputs, libraries, libdevice) = (read_all(&job.inputs)?, read_all(&job.libraries)?, OnceCell::new());
    let find_libdevice = || {
        let file = libdevice.get_or_init(|| {
            job.libdevice.clone().or_else(toolkit::find_libdevice).as_deref().map(files::read).transpose()
        });
        Ok(file.as_ref().map_err(String::clone)?.as_ref().map(|file| Input { name: &file.name, bytes: &file.bytes }))
    };
    let compilation = Compilation::new(&job.options).libdevice(&find_libdevice);
    let compilation = inputs.iter().fold(compilation, |compilation, file| compilation.input(&file.name, &file.bytes));
    let ptx = libraries
        .iter()
        .fold(compilation, |compilation, file| compilation.library(&file.name, &file.bytes))
        .to_ptx()?;
    if job.writes_nothing {
        return Ok(());
    }
    files::write(&job.output.clone().unwrap_or_else(|| default_output(&job.inputs[0])), ptx.as_bytes())
        .map_err(Diagnostic::new)
}

/// As llc names it.
fn default_output(input: &Path) -> PathBuf {
    match input.extension().and_then(|extension| extension.to_str()) {
        _ if input == STANDARD => input.into(),
        Some("ll" | "bc") => input.with_extension("s"),
        _ => PathBuf::from([input.as_os_str(), ".s".as_ref()].join("".as_ref())),
    }
}
