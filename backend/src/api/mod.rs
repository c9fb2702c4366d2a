//! The Rust interface for PTX. It alone chooses the tables that everything else is given.

#[cfg(test)]
mod endless_rules;
pub mod nvvm;
mod rules;

pub(crate) use rules::Failure;
pub use rules::Rules;

use crate::driver::{self, Job};
use crate::support::diagnostic::Diagnostic;
use crate::support::files::Input;
use crate::support::libdevice::Libdevice;
use crate::support::options::Options;
use crate::target::NVPTX;

/// The release of LLVM whose IR is read. That of earlier ones is too.
pub const LLVM_VERSION: u32 = 22;

/// The inputs and options of one compilation.
#[derive(Clone)]
pub struct Compilation<'a> {
    pub(crate) job: Job<'a>,
}

impl<'a> Compilation<'a> {
    /// A compilation that has no inputs yet.
    pub fn new(options: &'a Options) -> Self {
        let (inputs, libraries, lazy_libraries) = Default::default();
        Compilation { job: Job { target: &NVPTX, options, inputs, libraries, lazy_libraries, libdevice: None } }
    }

    /// Adds a module to compile. The first one gives the target triple, unless the options do.
    pub fn input(mut self, name: &'a str, bytes: &'a [u8]) -> Self {
        self.job.inputs.push(Input { name, bytes });
        self
    }

    /// Adds a module of which only what the inputs use is read and emitted.
    pub fn library(mut self, name: &'a str, bytes: &'a [u8]) -> Self {
        self.job.libraries.push(Input { name, bytes });
        self
    }

    /// Links what the inputs use of libdevice, which is read only if they use some.
    pub fn libdevice(self, libdevice: &'a Libdevice) -> Self {
        Compilation { job: Job { libdevice: Some(libdevice), ..self.job } }
    }

    /// Uses these in the place of the tables that the compiler was built with.
    pub fn rules(self, rules: &Rules) -> Self {
        Compilation { job: Job { target: rules.nvptx, ..self.job } }
    }

    /// Compiles, and gives the PTX or the first error.
    pub fn to_ptx(&self) -> Result<String, Diagnostic> {
        driver::compile(&self.job).map(|output| output.ptx)
    }

    /// Also gives the IR and the times that [`Options::print_after`] and [`Options::time_passes`] ask for.
    pub fn to_ptx_and_report(&self) -> Result<(String, String), Diagnostic> {
        driver::compile(&self.job).map(|output| (output.ptx, output.report))
    }

    /// Also gives the rules of [`TABLES`](crate::TABLES) that were applied to operations. Those that hold and declare values follow
    /// from a type alone, and are not among them.
    pub fn to_ptx_and_rules(&self) -> Result<(String, impl Iterator<Item = tdgen_rules::RuleId> + use<>), Diagnostic> {
        driver::compile(&self.job).map(|output| (output.ptx, output.rules.into_rules()))
    }
}

/// The names that `-mcpu` takes.
pub fn processors() -> impl Iterator<Item = &'static str> {
    Rules::default().processors()
}

/// The names of the PTX versions that `-mattr` takes.
pub fn versions() -> impl Iterator<Item = &'static str> {
    Rules::default().versions()
}

/// The names that `--passes` and `--print-after` take, in the order in which each first runs.
pub fn passes() -> impl Iterator<Item = &'static str> {
    driver::pass_names()
}
