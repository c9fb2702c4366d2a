//! A stand-in for the CUDA driver, so that the test suites of front ends can run without a GPU. It has one device, on
//! which each call is over when it returns. Modules must be PTX.
//!
//! cuda-python asks `cuGetProcAddress` for every function, so nothing else is exported. Each `unsafe` block rests on the
//! caller's promise that pointers are what the driver's manual says.

#![cfg(target_os = "linux")]

mod device;
mod kernels;
mod memory;
mod unified;

use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use ptxrun::Context;

type Status = c_int;
const SUCCESS: Status = 0;
const INVALID_VALUE: Status = 1;
const OUT_OF_MEMORY: Status = 2;
const NOT_FOUND: Status = 500;
const NOT_SUPPORTED: Status = 801;

fn context() -> MutexGuard<'static, Context> {
    static CONTEXT: LazyLock<Mutex<Context>> = LazyLock::new(Mutex::default);
    CONTEXT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Stores a result, unless the caller does not want it.
unsafe fn give<T>(place: *mut T, value: T) -> Status {
    if !place.is_null() {
        unsafe { place.write(value) };
    }
    SUCCESS
}

/// A status cannot hold the interpreter's message, so that is printed.
fn report(error: ptxrun::Error, status: Status) -> Status {
    eprintln!("ptxrun: {error}");
    status
}

/// Defines `find`, which gives each function by its name. Trailing parameters that a function ignores are left out, as
/// the caller removes the arguments in each 64-bit ABI.
macro_rules! functions {
    ($($($name:ident)|+ ($($parameter:tt: $type:ty),*) $body:block)*) => {
        pub fn find(name: &str) -> Option<*const std::ffi::c_void> {
            match name {
                $($(stringify!($name))|+ => {
                    #[allow(unused_unsafe)]
                    unsafe extern "C" fn function($($parameter: $type),*) -> $crate::Status {
                        unsafe { $body }
                    }
                    Some(function as *const std::ffi::c_void)
                })*
                _ => None,
            }
        }
    };
}
pub(crate) use functions;

/// cuda.core refuses a driver that lacks any function of its version, so this stands for all the rest.
extern "C" fn unsupported() -> Status {
    NOT_SUPPORTED
}

#[unsafe(export_name = "cuGetProcAddress_v2")]
unsafe extern "C" fn get_address(
    name: *const c_char,
    function: *mut *const c_void,
    _version: c_int,
    _flags: u64,
    is_missing: *mut c_int,
) -> Status {
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    let found = [device::find, memory::find, unified::find, kernels::find].iter().find_map(|find| find(&name));
    unsafe { give(is_missing, 0) | give(function, found.unwrap_or(unsupported as *const c_void)) }
}
