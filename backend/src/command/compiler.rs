//! What the command does between reading its inputs and writing its output.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use tdgen_files::expand_response_files;

use super::arguments::{self, FileType, Job, Request};
use super::metadata;
use crate::api::{Compilation, Failure, Rules};
use crate::support::diagnostic::{Diagnostic, Warning};
use crate::support::files::{Access, File, Input};
use crate::support::libdevice::Libdevice;
use crate::support::ptxas::Ptxas;

/// A compiler that is set up with the command's flags. Any number of threads may use one at once.
///
/// ```
/// use tdgen_backend::{Input, command::Compiler};
///
/// let compiler = Compiler::new(["-mcpu=sm_90", "-O0"])?;
/// let output = compiler.compile(&[Input { name: "k.ll", bytes: b"define ptx_kernel void @k() { ret void }" }])?;
/// assert!(String::from_utf8_lossy(&output.bytes).contains(".target sm_90"));
/// # Ok::<(), tdgen_backend::Diagnostic>(())
/// ```
pub struct Compiler {
    job: Job,
    rules: Rules,
    libraries: Vec<File>,
    libdevice: Libdevice,
    ptxas: Ptxas,
    metadata_options: crate::amdgpu::Options,
}

/// What a [`Compiler`] gives.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Output {
    /// What the command would write: text, unless the flags ask for an object.
    pub bytes: Vec<u8>,
    /// What it would print on standard error.
    pub warnings: Vec<Warning>,
}

impl Compiler {
    /// Takes the command's flags, without inputs and `-o`, and reads the files that they name. libdevice is read when
    /// it is first needed.
    pub fn new(flags: impl IntoIterator<Item: Into<OsString>>) -> Result<Compiler, Diagnostic> {
        let (flags, _) = expand_response_files(flags.into_iter().map(Into::into).collect()).map_err(Diagnostic::new)?;
        let problem = match arguments::parse(flags.into_iter()).map_err(Diagnostic::new)? {
            Request::Compile(job) if !job.asks_for_processors() => match (job.inputs.first(), &job.output) {
                (Some(input), _) => format!("`{}` is not a flag; give inputs to each compilation", input.display()),
                (None, Some(_)) => "-o is only for the command; a compilation returns its output".into(),
                _ if job.options.print_after.is_some() || job.options.time_passes || job.options.remarks => {
                    "--print-after, --remarks and --time-passes are only for the command".into()
                }
                (None, None) => {
                    let rules = job.load_rules().map_err(Failure::into_diagnostic)?;
                    return Compiler::for_job(*job, rules, Access::Copy);
                }
            },
            _ => "help and the version come only from the command".into(),
        };
        Err(Diagnostic::new(problem))
    }

    pub(super) fn for_job(job: Job, rules: Rules, access: Access) -> Result<Compiler, Diagnostic> {
        let mut libdevice = Libdevice::lazy(job.libdevice.clone(), access);
        let ptxas = job.ptxas.as_ref().map_or_else(Ptxas::from_toolkit, Ptxas::from_path);
        let mut ptxas = job.ptxas_arguments.iter().fold(ptxas, Ptxas::argument);
        (libdevice.site_packages, ptxas.site_packages) = (job.site_packages.clone(), job.site_packages.clone());
        match (job.metadata.view, job.metadata.form) {
            (Some(_), Some(_)) => Err(Diagnostic::new("give either --show-metadata or --emit")),
            (_, Some(_)) if !job.libraries.is_empty() => {
                Err(Diagnostic::new("--library is for PTX; give the file as an input"))
            }
            _ => Ok(Compiler {
                libraries: File::read_all(&job.libraries, access)?,
                libdevice,
                ptxas,
                metadata_options: metadata::options(&job, rules.amdgpu)?,
                rules,
                job,
            }),
        }
    }

    /// Links and compiles the inputs, or describes or shows their metadata, as the flags say.
    pub fn compile(&self, inputs: &[Input]) -> Result<Output, Diagnostic> {
        let (mut output, _) = self.compile_and_report(inputs)?;
        output.warnings.splice(..0, self.rules.warnings());
        Ok(output)
    }

    /// Also gives what `--print-after`, `--remarks` and `--time-passes` ask for.
    pub(super) fn compile_and_report(&self, inputs: &[Input]) -> Result<(Output, String), Diagnostic> {
        let mut report = String::new();
        let (mut bytes, warnings) = match (self.job.metadata.view, self.job.metadata.form) {
            (Some(view), _) => (metadata::show(&self.rules.amdgpu, inputs, view)?.into(), Vec::new()),
            (None, Some(form)) => metadata::emit(inputs, form, &self.metadata_options, self.job.file_type)?,
            (None, None) => {
                let ptx;
                (ptx, report) = self.compilation(inputs).to_ptx_and_report()?;
                match self.job.file_type {
                    FileType::Object => self.ptxas.assemble(&ptx).map(|cubin| (cubin.bytes, cubin.warnings))?,
                    _ => (ptx.into(), Vec::new()),
                }
            }
        };
        if self.job.file_type == FileType::Null {
            bytes.clear();
        }
        Ok((Output { bytes, warnings }, report))
    }

    /// The files that it reads besides a compilation's inputs.
    pub(super) fn files(&self) -> impl Iterator<Item = &Path> {
        let named = self.job.libraries.iter().chain(&self.job.metadata.resource_files).chain(&self.rules.files);
        named.map(PathBuf::as_path).chain(self.libdevice.path()).chain(self.ptxas.path())
    }

    fn compilation<'c>(&'c self, inputs: &[Input<'c>]) -> Compilation<'c> {
        let mut compilation = Compilation::new(&self.job.options).rules(&self.rules).libdevice(&self.libdevice);
        compilation.job.inputs.extend(inputs);
        compilation.job.libraries.extend(self.libraries.iter().map(File::as_input));
        compilation
    }
}
