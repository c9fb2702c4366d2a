//! The C interface. cbindgen turns the public items and their comments into `tdllc.h`.

mod result;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_void};
use std::panic::{self, AssertUnwindSafe};
use std::slice;

use result::Failure;
pub use result::{TdllcDiagnostic, TdllcResult, TdllcStatus};
use tdgen_backend::command::Compiler;
use tdgen_backend::{Diagnostic, Input};

/// Flags, libraries and libdevice, which any number of threads may compile with at once.
pub struct TdllcCompiler(Result<Compiler, Failure>);

/// A module, as text or bitcode.
#[repr(C)]
pub struct TdllcInput {
    /// What diagnostics call it, or null.
    pub name: *const c_char,
    /// It needs no final NUL.
    pub data: *const c_void,
    pub size: usize,
}

/// The version of the library, such as "0.2.0".
#[unsafe(no_mangle)]
pub extern "C" fn tdllc_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Makes a compiler from the flags of the `tdllc` command, without inputs and `-o`. It never returns null: if a flag
/// is wrong, each compilation says so.
///
/// # Safety
/// `flags` points to `count` strings. They need not outlive the call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tdllc_compiler_new(flags: *const *const c_char, count: usize) -> *mut TdllcCompiler {
    let compiler = guard(|| {
        // SAFETY: the caller's promise, here and for each string.
        let flags = unsafe { array(flags, count, "flags") }?.iter().map(|&flag| match unsafe { string(flag) } {
            Some(Cow::Borrowed(flag)) => Ok(flag),
            _ => Err(Diagnostic::new("a flag is null or not UTF-8")),
        });
        Compiler::new(flags.collect::<Result<Vec<_>, _>>()?)
    });
    Box::into_raw(Box::new(TdllcCompiler(compiler)))
}

/// Links and compiles the inputs. It never returns null. Release the result with `tdllc_result_free`.
///
/// # Safety
/// `compiler` comes from `tdllc_compiler_new`, and `inputs` points to `count` inputs. Neither need outlive the call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tdllc_compile(
    compiler: *const TdllcCompiler,
    inputs: *const TdllcInput,
    count: usize,
) -> *const TdllcResult {
    let compile = |compiler: &Compiler| {
        // SAFETY: the caller's promise, here and for the fields of each input.
        let inputs = unsafe { array(inputs, count, "inputs") }?;
        let names: Vec<_> = inputs.iter().map(|input| unsafe { string(input.name) }).collect();
        let inputs = inputs.iter().zip(&names).map(|(input, name)| {
            let bytes = unsafe { array(input.data.cast(), input.size, "data") }?;
            Ok(Input { name: name.as_deref().unwrap_or("<input>"), bytes })
        });
        compiler.compile(&inputs.collect::<Result<Vec<_>, Diagnostic>>()?)
    };
    // SAFETY: the caller's promise.
    TdllcResult::allocate(match unsafe { compiler.as_ref() } {
        Some(TdllcCompiler(Ok(compiler))) => guard(|| compile(compiler)),
        Some(TdllcCompiler(Err(failure))) => Err(failure.clone()),
        None => Err((TdllcStatus::Error, Diagnostic::new("`compiler` is null"))),
    })
}

/// Releases a result and all that it points to.
///
/// # Safety
/// `result` is null, or comes from `tdllc_compile` and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tdllc_result_free(result: *const TdllcResult) {
    if !result.is_null() {
        // SAFETY: the caller's promise.
        unsafe { TdllcResult::release(result) }
    }
}

/// Releases a compiler. Its results stay valid.
///
/// # Safety
/// `compiler` is null, or comes from `tdllc_compiler_new` and is no longer in use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tdllc_compiler_free(compiler: *mut TdllcCompiler) {
    if !compiler.is_null() {
        // SAFETY: the caller's promise.
        drop(unsafe { Box::from_raw(compiler) });
    }
}

/// Keeps a panic out of the caller's frames. A compilation changes nothing shared, so the compiler stays usable.
fn guard<T>(work: impl FnOnce() -> Result<T, Diagnostic>) -> Result<T, Failure> {
    match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(outcome) => outcome.map_err(|error| (TdllcStatus::Error, error)),
        Err(panic) => Err((TdllcStatus::InternalError, Diagnostic::from_panic(panic))),
    }
}

/// C may pass null for an empty array, which a slice forbids.
unsafe fn array<'a, T>(start: *const T, count: usize, name: &str) -> Result<&'a [T], Diagnostic> {
    match count {
        0 => Ok(&[]),
        _ if start.is_null() => Err(Diagnostic::new(format!("`{name}` is null"))),
        // SAFETY: the caller's promise.
        _ => Ok(unsafe { slice::from_raw_parts(start, count) }),
    }
}

/// Borrowed if it is UTF-8.
unsafe fn string<'a>(start: *const c_char) -> Option<Cow<'a, str>> {
    // SAFETY: the caller's promise.
    (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) }.to_string_lossy())
}
