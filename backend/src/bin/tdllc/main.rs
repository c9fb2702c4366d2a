//! The `tdllc` command.

mod arguments;
mod files;
mod heap;
mod metadata;
mod report;
mod toolkit;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use arguments::{FileType, Job, Request};
use files::{File, STANDARD};
use report::Reporter;
use tdgen_backend::{Compilation, Diagnostic, Input};

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let reporter = Reporter::for_arguments(&arguments);
    let outcome = arguments::parse(arguments.into_iter()).map_err(Diagnostic::new).and_then(|request| match request {
        Request::Compile(job) => run(*job, reporter),
        Request::Print(text) => files::write(STANDARD.as_ref(), text.as_bytes()).map_err(Diagnostic::new),
    });
    let Err(diagnostic) = outcome else { return ExitCode::SUCCESS };
    reporter.error(&diagnostic);
    ExitCode::FAILURE
}

fn run(mut job: Job, reporter: Reporter) -> Result<(), Diagnostic> {
    if job.inputs.is_empty() {
        job.inputs.push(STANDARD.into());
    }
    let (bytes, output) = match (job.metadata.view, job.metadata.form) {
        (Some(_), Some(_)) => return Err(Diagnostic::new("give either --show-metadata or --emit")),
        (Some(view), None) => (metadata::show(&job, view)?.into(), STANDARD.into()),
        (None, Some(form)) => (metadata::emit(&job, form, reporter)?, default_output(&job)),
        (None, None) => (compile(&job)?.into(), default_output(&job)),
    };
    if job.file_type == FileType::Null {
        return Ok(());
    }
    files::write(&job.output.unwrap_or(output), &bytes).map_err(Diagnostic::new)
}

fn read_all(paths: &[PathBuf]) -> Result<Vec<File>, Diagnostic> {
    paths.iter().map(|path| files::read(path)).collect::<Result<_, _>>().map_err(Diagnostic::new)
}

fn compile(job: &Job) -> Result<String, Diagnostic> {
    let (inputs, libraries, libdevice) = (read_all(&job.inputs)?, read_all(&job.libraries)?, OnceCell::new());
    heap::prepare_for(inputs.iter().chain(&libraries).map(|file| file.bytes.len()).sum());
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
    if job.file_type == FileType::Object {
        return Err(Diagnostic::new("PTX is text, which ptxas assembles; -filetype=obj is for AMDGPU metadata"));
    }
    Ok(ptx)
}

/// As llc names it.
fn default_output(job: &Job) -> PathBuf {
    let (input, extension) = (&job.inputs[0], if job.file_type == FileType::Object { "o" } else { "s" });
    match input.extension().and_then(|extension| extension.to_str()) {
        _ if input == Path::new(STANDARD) => input.into(),
        Some("ll" | "bc") => input.with_extension(extension),
        _ => PathBuf::from([input.as_os_str(), extension.as_ref()].join(".".as_ref())),
    }
}
