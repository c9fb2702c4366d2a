//! The module `tdgen._native`, which `tdgen/__init__.py` wraps.

#![cfg(feature = "extension")]

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;
    use pyo3::pybacked::PyBackedBytes;
    use tdgen_backend::{Diagnostic, Input, command, nvvm};

    pyo3::import_exception!(tdgen, CompileError);

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const NVVM_VERSION: [i32; 2] = nvvm::VERSION;
    #[pymodule_export]
    const NVVM_IR_VERSION: [i32; 4] = nvvm::IR_VERSION;

    /// The arguments of `tdgen.Diagnostic`.
    type Fields = (String, String, Option<String>, Option<usize>, Option<usize>);

    fn fields(text: String, diagnostic: Diagnostic) -> Fields {
        let (line, column) = diagnostic.location.map(|location| (location.line, location.column)).unzip();
        (text, diagnostic.message, diagnostic.file, line, column)
    }

    fn exception(error: Diagnostic) -> PyErr {
        CompileError::new_err(fields(error.to_string(), error))
    }

    #[pyclass(frozen)]
    struct Compiler(command::Compiler);

    #[pymethods]
    impl Compiler {
        #[new]
        fn new(python: Python, flags: Vec<OsString>) -> PyResult<Self> {
            python.detach(|| command::Compiler::new(flags).map(Compiler).map_err(exception))
        }

        fn compile(&self, python: Python, inputs: Vec<(String, PyBackedBytes)>) -> PyResult<(Vec<u8>, Vec<Fields>)> {
            let inputs: Vec<Input> = inputs.iter().map(|(name, bytes)| Input { name, bytes }).collect();
            let output = python.detach(|| self.0.compile(&inputs).map_err(exception))?;
            let warnings = output.warnings.into_iter().map(|warning| fields(warning.to_string(), warning.0));
            Ok((output.bytes, warnings.collect()))
        }
    }

    /// `verify` and `compile` give libNVVM's result code.
    #[pyclass]
    struct NvvmProgram(nvvm::Program);

    #[pymethods]
    impl NvvmProgram {
        #[new]
        fn new() -> Self {
            NvvmProgram(nvvm::Program::default())
        }

        fn add_module(&mut self, name: &str, module: PyBackedBytes) {
            self.0.add_module(name, module.to_vec());
        }

        fn add_lazy_module(&mut self, name: &str, module: PyBackedBytes) {
            self.0.add_lazy_module(name, module.to_vec());
        }

        fn verify(&mut self, python: Python, options: Vec<String>) -> i32 {
            python.detach(|| self.0.verify(&options)).err().map_or(0, |error| error as i32)
        }

        fn compile(&mut self, python: Python, options: Vec<String>) -> i32 {
            python.detach(|| self.0.compile(&options)).err().map_or(0, |error| error as i32)
        }

        #[getter]
        fn ptx(&self) -> &[u8] {
            self.0.ptx().as_bytes()
        }

        #[getter]
        fn log(&self) -> &[u8] {
            self.0.log().as_bytes()
        }
    }

    /// The names that `-mattr` takes.
    #[pyfunction]
    fn ptx_versions() -> Vec<&'static str> {
        tdgen_backend::versions().collect()
    }

    #[pyfunction]
    fn run_tdllc(python: Python, arguments: Vec<OsString>) -> u8 {
        python.detach(|| command::main(arguments))
    }

    #[pyfunction]
    fn run_tdgen(python: Python, arguments: Vec<OsString>) -> u8 {
        python.detach(|| tdgen::cli::main(arguments, &tdgen_targets::files!()))
    }
}
