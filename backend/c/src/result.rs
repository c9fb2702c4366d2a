//! The outcome of a compilation, laid out for C.

use std::ffi::c_char;
use std::ptr;

use tdgen_backend::Diagnostic;
use tdgen_backend::command::Output;

pub(crate) type Failure = (TdllcStatus, Diagnostic);

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum TdllcStatus {
    Ok,
    /// The flags or the inputs are at fault.
    Error,
    /// The compiler is at fault. It is safe to go on using it.
    InternalError,
}

/// An error or a warning. The strings are UTF-8.
#[repr(C)]
pub struct TdllcDiagnostic {
    /// All of it, as the command prints it, without a final newline.
    pub text: *const c_char,
    /// The cause alone.
    pub message: *const c_char,
    /// The name of the input concerned, or null.
    pub file: *const c_char,
    /// Counted from 1, or 0 if unknown.
    pub line: usize,
    /// Counted from 1 in characters, or 0 if unknown.
    pub column: usize,
}

#[repr(C)]
pub struct TdllcResult {
    pub status: TdllcStatus,
    /// What the command would write, followed by a NUL. It is empty after an error.
    pub output: *const c_char,
    /// Without the NUL.
    pub output_size: usize,
    /// Warnings if the status is `TDLLC_STATUS_OK`, and otherwise the one error.
    pub diagnostics: *const TdllcDiagnostic,
    pub diagnostic_count: usize,
}

/// A result, followed by what it points to.
#[repr(C)]
struct Allocation(TdllcResult, Vec<TdllcDiagnostic>, Strings);

#[derive(Default)]
struct Strings(Vec<Vec<u8>>);

impl Strings {
    fn keep(&mut self, bytes: impl Into<Vec<u8>>) -> *const c_char {
        let mut bytes = bytes.into();
        bytes.push(0);
        let start = bytes.as_ptr().cast();
        self.0.push(bytes);
        start
    }

    fn diagnostic(&mut self, text: String, diagnostic: Diagnostic) -> TdllcDiagnostic {
        let (line, column) = diagnostic.location.map_or((0, 0), |location| (location.line, location.column));
        let file = diagnostic.file.map_or(ptr::null(), |file| self.keep(file));
        TdllcDiagnostic { text: self.keep(text), message: self.keep(diagnostic.message), file, line, column }
    }
}

impl TdllcResult {
    pub(crate) fn allocate(outcome: Result<Output, Failure>) -> *const TdllcResult {
        let mut strings = Strings::default();
        let (status, bytes, diagnostics) = match outcome {
            Ok(Output { bytes, warnings }) => {
                let warnings = warnings.into_iter().map(|warning| strings.diagnostic(warning.to_string(), warning.0));
                (TdllcStatus::Ok, bytes, warnings.collect())
            }
            Err((status, error)) => (status, Vec::new(), vec![strings.diagnostic(error.to_string(), error)]),
        };
        let result = TdllcResult {
            status,
            output_size: bytes.len(),
            output: strings.keep(bytes),
            diagnostics: diagnostics.as_ptr(),
            diagnostic_count: diagnostics.len(),
        };
        Box::into_raw(Box::new(Allocation(result, diagnostics, strings))).cast()
    }

    pub(crate) unsafe fn release(result: *const TdllcResult) {
        // SAFETY: `allocate` made it, as the first field of an allocation.
        drop(unsafe { Box::from_raw(result.cast::<Allocation>().cast_mut()) });
    }
}
