//! Programs as NVIDIA's libNVVM has them, with its options, defaults and result codes. `libnvvm.so` and the plug-in for
//! Numba wrap this.
//!
//! ```
//! use tdgen_backend::nvvm::{Error, Program};
//!
//! let mut program = Program::default();
//! program.add_module("k.ll", b"define ptx_kernel void @k() { ret void }".to_vec());
//! program.compile(&["-arch=compute_90"])?;
//! assert!(program.ptx().contains(".target sm_90"));
//! assert_eq!(program.compile(&["-gen-lto"]), Err(Error::InvalidOption));
//! assert!(program.log().contains("LTO"));
//! # Ok::<(), Error>(())
//! ```

mod options;

use std::panic::{self, AssertUnwindSafe};

pub use options::is_architecture;

use super::Compilation;
use crate::driver::{self, Job};
use crate::support::diagnostic::Diagnostic;
use crate::support::files::Input;
use crate::support::options::Options;

/// The version of libNVVM that is stood in for.
pub const VERSION: [i32; 2] = [2, 0];
/// The newest versions that are read: major and minor of NVVM IR, and the same of its debug metadata.
pub const IR_VERSION: [i32; 4] = [2, 0, 3, 2];

/// Why a program was not verified or compiled, with libNVVM's number for it. The log says more.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Error {
    /// `!nvvmir.version` is newer than [`IR_VERSION`].
    IrVersionMismatch = 3,
    /// Verifying found a fault in a module.
    InvalidIr = 6,
    /// An option is unknown, repeated or refused.
    InvalidOption = 7,
    /// There are no modules, or only lazy ones.
    NoModuleInProgram = 8,
    /// Compiling found a fault in a module.
    Compilation = 9,
}

type Failure = (Error, Diagnostic);

struct Module {
    name: String,
    bytes: Vec<u8>,
}

/// Modules, and the outcome of the last attempt to verify or compile them.
#[derive(Default)]
pub struct Program {
    modules: Vec<Module>,
    lazy_modules: Vec<Module>,
    ptx: String,
    log: String,
    /// The options and the PTX of a verification that went on to compile.
    compiled_ahead: Option<(Vec<String>, String)>,
}

impl Program {
    /// Adds text or bitcode. Errors give it this name.
    pub fn add_module(&mut self, name: &str, bytes: Vec<u8>) {
        self.compiled_ahead = None;
        self.modules.push(Module::new(name, bytes));
    }

    /// Adds a library, of which only what the modules need is read and emitted.
    pub fn add_lazy_module(&mut self, name: &str, bytes: Vec<u8>) {
        self.compiled_ahead = None;
        self.lazy_modules.push(Module::new(name, bytes));
    }

    /// Checks the options, and that the modules are well formed and link.
    pub fn verify(&mut self, options: &[impl AsRef<str>]) -> Result<(), Error> {
        let words: Vec<String> = options.iter().map(|word| word.as_ref().into()).collect();
        // Libraries come last, so a program that has one is compiled next, and need not be read twice.
        let ptx = if self.lazy_modules.is_empty() { None } else { self.generate(&words).ok() };
        let outcome = if ptx.is_some() { Ok(()) } else { self.check(&words) };
        self.compiled_ahead = ptx.map(|ptx| (words, ptx));
        self.record(outcome)
    }

    /// Links the modules and compiles them to [`ptx`](Program::ptx).
    pub fn compile(&mut self, options: &[impl AsRef<str>]) -> Result<(), Error> {
        let words: Vec<String> = options.iter().map(|word| word.as_ref().into()).collect();
        self.ptx.clear();
        let outcome = match self.compiled_ahead.take() {
            Some((earlier, ptx)) if earlier == words => Ok(ptx),
            _ => self.generate(&words),
        };
        self.ptx = self.record(outcome)?;
        Ok(())
    }

    /// What the last compilation gave. It is empty after a failure.
    pub fn ptx(&self) -> &str {
        &self.ptx
    }

    /// Why the last attempt failed. It is empty after a success.
    pub fn log(&self) -> &str {
        &self.log
    }

    fn record<T>(&mut self, outcome: Result<T, Failure>) -> Result<T, Error> {
        self.log = outcome.as_ref().err().map_or(String::new(), |(_, diagnostic)| format!("{diagnostic}\n"));
        outcome.map_err(|(error, _)| error)
    }

    fn check(&self, words: &[String]) -> Result<(), Failure> {
        let options = options::parse(words)?;
        let version = guard(Error::InvalidIr, driver::verify, &self.job(&options)?)?;
        check_version(version)
    }

    fn generate(&self, words: &[String]) -> Result<String, Failure> {
        let options = options::parse(words)?;
        let output = guard(Error::Compilation, driver::compile, &self.job(&options)?)?;
        check_version(output.nvvm_ir_version).map(|()| output.ptx)
    }

    fn job<'a>(&'a self, options: &'a Options) -> Result<Job<'a>, Failure> {
        if self.modules.is_empty() {
            return Err((Error::NoModuleInProgram, Diagnostic::new("the program has no module, or only lazy ones")));
        }
        let [inputs, lazy_libraries] =
            [&self.modules, &self.lazy_modules].map(|modules| modules.iter().map(Module::as_input).collect());
        Ok(Job { inputs, lazy_libraries, ..Compilation::new(options).job })
    }
}

impl Module {
    fn new(name: &str, mut bytes: Vec<u8>) -> Module {
        // C programs often count the NUL that ends a text. Bitcode is whole words, and may end in zeros.
        if bytes.last() == Some(&0) && !bytes[..bytes.len() - 1].contains(&0) {
            bytes.pop();
        }
        Module { name: if name.is_empty() { "<unnamed>" } else { name }.into(), bytes }
    }

    fn as_input(&self) -> Input<'_> {
        Input { name: &self.name, bytes: &self.bytes }
    }
}

/// Callers of libNVVM expect a result code and a log even from a fault in the compiler.
fn guard<T>(error: Error, step: fn(&Job) -> Result<T, Diagnostic>, job: &Job) -> Result<T, Failure> {
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| step(job)));
    outcome.unwrap_or_else(|panic| Err(Diagnostic::from_panic(panic))).map_err(|problem| (error, problem))
}

/// Only a new major version breaks with the old ones.
fn check_version(major: u64) -> Result<(), Failure> {
    if major <= IR_VERSION[0] as u64 {
        return Ok(());
    }
    let message = format!("`!nvvmir.version` is {major}, but the newest that can be read is {}", IR_VERSION[0]);
    Err((Error::IrVersionMismatch, Diagnostic::new(message)))
}
