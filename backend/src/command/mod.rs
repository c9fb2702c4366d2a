//! The `tdllc` command as a function, and the [`Compiler`] within it, on which the C and Python libraries stand.

mod arguments;
mod compiler;
mod metadata;
mod report;

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};

use arguments::{FileType, Job, Request};
pub use compiler::{Compiler, Output};
use report::Reporter;
use tdgen_files::expand_response_files;

use crate::api::Failure;
use crate::support::diagnostic::Diagnostic;
use crate::support::files;
use crate::support::files::{Access, File, STANDARD};

/// Runs the command with the arguments that follow its name, and gives its exit status. It tunes the process's heap
/// and leaves memory unfreed, so a program that does anything else should use [`Compiler`].
pub fn main(arguments: Vec<OsString>) -> u8 {
    let mut reporter = Reporter::for_arguments(&arguments);
    let expanded = expand_response_files(arguments).map_err(|problem| Diagnostic::new(problem).into());
    let outcome = expanded.and_then(|(arguments, response_files)| {
        reporter = Reporter::for_arguments(&arguments);
        let text = match arguments::parse(arguments.into_iter()).map_err(Diagnostic::new)? {
            Request::Compile(job) if job.asks_for_processors() => arguments::list_processors(&job.load_rules()?),
            Request::Compile(job) => return run(*job, &response_files, reporter),
            Request::Print(text) => text,
        };
        Ok(files::write(STANDARD.as_ref(), [], text.as_bytes()).map_err(Diagnostic::new)?)
    });
    match outcome {
        Ok(()) => return 0,
        Err(Failure::Check(errors)) => reporter.of_rules(&errors),
        Err(Failure::Other(diagnostic)) => reporter.error(&diagnostic),
    }
    1
}

fn run(mut job: Job, response_files: &[PathBuf], reporter: Reporter) -> Result<(), Failure> {
    if job.inputs.is_empty() {
        job.inputs.push(STANDARD.into());
    }
    let path = (job.file_type != FileType::Null).then(|| job.output.clone().unwrap_or_else(|| default_output(&job)));
    tdgen_files::use_huge_pages();
    job.options.owns_process = true;
    let rules = job.load_rules()?;
    rules.warnings.iter().for_each(|warnings| reporter.of_rules(warnings));
    let paths = std::mem::take(&mut job.inputs);
    let (compiler, inputs) = (Compiler::for_job(job, rules, Access::Map)?, File::read_all(&paths, Access::Map)?);
    let inputs: Vec<_> = inputs.iter().map(File::as_input).collect();
    let (output, report) = compiler.compile_and_report(&inputs)?;
    output.warnings.iter().for_each(|warning| reporter.warning(warning));
    _ = std::io::stderr().write_all(report.as_bytes());
    let read = paths.iter().chain(response_files).map(PathBuf::as_path).chain(compiler.files());
    Ok(path.map_or(Ok(()), |path| files::write(&path, read, &output.bytes)).map_err(Diagnostic::new)?)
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
