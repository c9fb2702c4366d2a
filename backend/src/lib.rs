//! Compiles LLVM IR to PTX without LLVM.
//!
//! ```
//! use tdgen_backend::{Compilation, Libdevice, Options};
//!
//! let ir = b"define ptx_kernel void @clear(ptr %p) { store i32 0, ptr %p  ret void }";
//! let libdevice = Libdevice::from_toolkit(); // Or from_path, or from_bytes. Keep it for every compilation.
//! let mut options = Options::default();
//! options.processor = Some("sm_80".into());
//! let ptx = Compilation::new(&options).input("clear.ll", ir).libdevice(&libdevice).to_ptx()?;
//! assert!(ptx.contains(".entry clear("));
//! # Ok::<(), tdgen_backend::Diagnostic>(())
//! ```
//!
//! There is no global state, so compilations can run on any number of threads at once. Only [`Libdevice`] and
//! [`command`] touch files. [`amdgpu`] writes and reads AMDGPU kernel metadata.

mod abi;
pub mod amdgpu;
mod analysis;
mod annotations;
mod coalesce;
pub mod command;
mod diagnostic;
mod driver;
mod files;
mod heap;
mod ir;
mod layouts;
mod libdevice;
mod limits;
mod optimize;
mod options;
mod pipeline;
mod print;
mod read;
mod reflection;
mod rewrite;
mod search;
mod select;
mod shared_memory;
mod structors;
mod target;
mod unit;

pub use diagnostic::{Diagnostic, Location, Warning};
pub use libdevice::Libdevice;
pub use options::{Division, Options};
/// The generated tables, for tools and tests that are driven by them.
pub use target::TABLES;

/// The names and plain facts that go with [`TABLES`]. They change with the target files.
pub mod rows {
    pub use crate::target::{Ordering, Processor, SpelledFlag, StateSpace, SyncScope, Version, op, traits, ty};
}

/// A module, and the name that errors give it.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    /// Any name. No file is opened.
    pub name: &'a str,
    /// Text or bitcode.
    pub bytes: &'a [u8],
}

/// The inputs and options of one compilation.
#[derive(Clone)]
pub struct Compilation<'a> {
    options: &'a Options,
    inputs: Vec<Input<'a>>,
    libraries: Vec<Input<'a>>,
    libdevice: Option<&'a Libdevice>,
}

struct Output {
    ptx: Vec<u8>,
    rules: unit::RuleSet,
}

impl<'a> Compilation<'a> {
    /// A compilation that has no inputs yet.
    pub fn new(options: &'a Options) -> Self {
        Compilation { options, inputs: Vec::new(), libraries: Vec::new(), libdevice: None }
    }

    /// Adds a module to compile. The first one gives the target triple, unless the options do.
    pub fn input(mut self, name: &'a str, bytes: &'a [u8]) -> Self {
        self.inputs.push(Input { name, bytes });
        self
    }

    /// Adds a module of which only what the inputs use is read and emitted.
    pub fn library(mut self, name: &'a str, bytes: &'a [u8]) -> Self {
        self.libraries.push(Input { name, bytes });
        self
    }

    /// Links what the inputs use of libdevice, which is read only if they use some.
    pub fn libdevice(self, libdevice: &'a Libdevice) -> Self {
        Compilation { libdevice: Some(libdevice), ..self }
    }

    /// Compiles, and gives the PTX or the first error.
    pub fn to_ptx(&self) -> Result<String, Diagnostic> {
        self.to_ptx_and_rules().map(|(ptx, _)| ptx)
    }

    /// Also gives the rules of [`TABLES`] that were applied to operations. Those that hold and declare values follow
    /// from a type alone, and are not among them.
    pub fn to_ptx_and_rules(&self) -> Result<(String, impl Iterator<Item = tdgen_rules::RuleId> + use<>), Diagnostic> {
        let Output { ptx, rules } = driver::compile(self)?;
        Ok((String::from_utf8(ptx).expect("the printer writes ASCII"), rules.into_rules()))
    }
}

/// The names that `-mcpu` takes.
pub fn processors() -> impl Iterator<Item = &'static str> {
    target::Processor::ALL.iter().map(|processor| processor.name)
}

/// The names of the PTX versions that `-mattr` takes.
pub fn versions() -> impl Iterator<Item = &'static str> {
    target::Version::ALL.iter().map(|version| version.name)
}
