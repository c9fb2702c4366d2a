//! NVIDIA's assembler, which turns PTX into a cubin.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::OnceLock;
use std::{fs, io, path};

use crate::support::diagnostic::{Diagnostic, Warning};
use crate::support::toolkit;

/// The names of its files, which its messages give.
const INPUT: &str = "tdllc.ptx";
const OUTPUT: &str = "tdllc.cubin";

/// The `ptxas` program, which is sought when it is first needed. Share one between all compilations and threads.
///
/// ```no_run
/// use tdgen_backend::{Compilation, Options, Ptxas};
///
/// let mut options = Options::default();
/// options.processor = Some("sm_80".into());
/// let ptx = Compilation::new(&options).input("k.ll", b"define ptx_kernel void @k() { ret void }").to_ptx()?;
/// let cubin = Ptxas::from_toolkit().argument("-maxrregcount=64").assemble(&ptx)?;
/// assert!(cubin.bytes.starts_with(b"\x7fELF"));
/// # Ok::<(), tdgen_backend::Diagnostic>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Ptxas {
    path: OnceLock<Option<PathBuf>>,
    pub(crate) site_packages: Vec<PathBuf>,
    arguments: Vec<OsString>,
}

/// What [`Ptxas`] gives.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Cubin {
    /// An ELF file, which the driver loads as it is.
    pub bytes: Vec<u8>,
    /// What ptxas printed, if anything.
    pub warnings: Vec<Warning>,
}

impl Ptxas {
    /// That of the installed CUDA toolkit or pip package. It is sought as the command seeks it.
    pub fn from_toolkit() -> Ptxas {
        Ptxas::default()
    }

    /// The one in a file.
    pub fn from_path(path: impl Into<PathBuf>) -> Ptxas {
        Ptxas { path: Some(path.into()).into(), ..Ptxas::default() }
    }

    /// Adds an argument to its command line.
    pub fn argument(mut self, argument: impl Into<OsString>) -> Ptxas {
        self.arguments.push(argument.into());
        self
    }

    /// Assembles for the processor that the text names, and keeps the debug information that it has.
    pub fn assemble(&self, ptx: &str) -> Result<Cubin, Diagnostic> {
        let Some(program) = self.path.get_or_init(|| toolkit::find_ptxas(&self.site_packages)) else {
            let remedy = "name it with --ptxas, or `pip install nvidia-cuda-nvcc`";
            return Err(Diagnostic::new(format!("a cubin needs ptxas, and none was found; {remedy}")));
        };
        let name = program.display();
        let (outcome, bytes) =
            self.run(program, ptx).map_err(|error| Diagnostic::new(format!("cannot run {name}: {error}")))?;
        let printed = [outcome.stdout, outcome.stderr].concat();
        let printed = String::from_utf8_lossy(printed.trim_ascii()).into_owned();
        match bytes {
            _ if !outcome.status.success() => {
                Err(Diagnostic::new(format!("{name} failed with {}\n{printed}", outcome.status).trim_end()))
            }
            Err(error) => Err(Diagnostic::new(format!("{name} wrote no cubin: {error}"))),
            Ok(bytes) => {
                let warning = (!printed.is_empty()).then(|| Warning(Diagnostic::new(printed)));
                Ok(Cubin { bytes, warnings: warning.into_iter().collect() })
            }
        }
    }

    /// The file that it was given, or has been found in.
    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.get()?.as_deref()
    }

    /// It runs in a new folder, as a cubin records the names of its files and should not differ from run to run.
    fn run(&self, program: &Path, ptx: &str) -> io::Result<(Output, io::Result<Vec<u8>>)> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join(INPUT), ptx)?;
        let is_bare_name = program.parent() == Some("".as_ref()) && !program.is_file();
        let mut command = Command::new(if is_bare_name { program.into() } else { path::absolute(program)? });
        command.args(arguments_for(ptx)).args(&self.arguments).args([INPUT, "-o", OUTPUT]);
        let outcome = command.current_dir(&folder).stdin(Stdio::null()).output()?;
        Ok((outcome, fs::read(folder.path().join(OUTPUT))))
    }
}

fn arguments_for(ptx: &str) -> Vec<String> {
    let directive = |name| ptx.lines().find_map(|line| line.trim_start().strip_prefix(name));
    let targets: Vec<&str> = directive(".target").into_iter().flat_map(|list| list.split(',')).map(str::trim).collect();
    let debugging = if targets.contains(&"debug") { Some("-g") } else { directive(".file").map(|_| "-lineinfo") };
    let processor = targets.first().map(|processor| format!("-arch={processor}"));
    processor.into_iter().chain(debugging.map(String::from)).collect()
}
