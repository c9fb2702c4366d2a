//! The module `tdgen._native`, which `tdgen/__init__.py` wraps.

#![cfg(feature = "extension")]

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;
    use pyo3::pybacked::PyBackedBytes;
    use tdgen_backend::{Diagnostic, Input, command};

    pyo3::import_exception!(tdgen, CompileError);

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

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

    #[pyfunction]
    fn run_tdllc(python: Python, arguments: Vec<OsString>) -> u8 {
        python.detach(|| command::main(arguments))
    }

    #[pyfunction]
    fn run_tdgen(python: Python, arguments: Vec<OsString>) -> u8 {
        python.detach(|| tdgen::cli::main(arguments, &tdgen_targets::files!()))
    }
}
