//! The `tdllc` command as a function, and the [`Compiler`] within it, on which the C and Python libraries stand.

mod arguments;
mod compiler;
mod metadata;
mod report;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use arguments::{FileType, Job, Request};
pub use compiler::{Compiler, Output};
use report::Reporter;

use crate::files::{self, Access, File, STANDARD};
use crate::{Diagnostic, heap};

/// Runs the command with the arguments that follow its name, and gives its exit status. It tunes the process's heap
/// and leaves memory unfreed, so a program that does anything else should use [`Compiler`].
pub fn main(arguments: Vec<OsString>) -> u8 {
    let reporter = Reporter::for_arguments(&arguments);
    let outcome = arguments::parse(arguments.into_iter()).map_err(Diagnostic::new).and_then(|request| match request {
        Request::Compile(job) => run(*job, reporter),
        Request::Print(text) => files::write(STANDARD.as_ref(), text.as_bytes()).map_err(Diagnostic::new),
    });
    let Err(diagnostic) = outcome else { return 0 };
    reporter.error(&diagnostic);
    1
}

fn run(mut job: Job, reporter: Reporter) -> Result<(), Diagnostic> {
    if job.inputs.is_empty() {
        job.inputs.push(STANDARD.into());
    }
    let path = (job.file_type != FileType::Null).then(|| job.output.clone().unwrap_or_else(|| default_output(&job)));
    heap::use_huge_pages();
    job.options.owns_process = true;
    let inputs = std::mem::take(&mut job.inputs);
    let (compiler, inputs) = (Compiler::for_job(job, Access::Map)?, File::read_all(&inputs, Access::Map)?);
    let inputs: Vec<_> = inputs.iter().map(File::as_input).collect();
    let output = compiler.compile(&inputs)?;
    output.warnings.iter().for_each(|warning| reporter.warning(warning));
    path.map_or(Ok(()), |path| files::write(&path, &output.bytes)).map_err(Diagnostic::new)
}

/// As llc names it.
fn default_output(job: &Job) -> PathBuf {
    let (input, extension) = (&job.inputs[0], if job.file_type == FileType::Object { "o" } else { "s" });
    match input.extension().and_then(|extension| extension.to_str()) {
        _ if input == Path::new(STANDARD) || job.metadata.view.is_some() => STANDARD.into(),
        Some("ll" | "bc") => input.with_extension(extension),
        _ => PathBuf::from([input.as_os_str(), extension.as_ref()].join(".".as_ref())),
    }
}
