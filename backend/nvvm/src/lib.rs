//! libNVVM's C interface, over [`Program`]. `include/nvvm.h` says what each function does. Each `unsafe` block rests on
//! the caller's promise that a pointer is null, or leads to what the header says.

#![allow(non_snake_case, clippy::missing_safety_doc)]

#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_int};
use std::sync::{Mutex, PoisonError};
use std::{ptr, slice};

use tdgen_backend::LLVM_VERSION;
use tdgen_backend::nvvm::{self, Error, Program};

/// Calls on one program take turns.
type Handle = *mut Mutex<Program>;

const SUCCESS: c_int = 0;
const OUT_OF_MEMORY: c_int = 1;
const INVALID_INPUT: c_int = 4;
const INVALID_PROGRAM: c_int = 5;

const RESULT_NAMES: [&CStr; 11] = [
    c"NVVM_SUCCESS",
    c"NVVM_ERROR_OUT_OF_MEMORY",
    c"NVVM_ERROR_PROGRAM_CREATION_FAILURE",
    c"NVVM_ERROR_IR_VERSION_MISMATCH",
    c"NVVM_ERROR_INVALID_INPUT",
    c"NVVM_ERROR_INVALID_PROGRAM",
    c"NVVM_ERROR_INVALID_IR",
    c"NVVM_ERROR_INVALID_OPTION",
    c"NVVM_ERROR_NO_MODULE_IN_PROGRAM",
    c"NVVM_ERROR_COMPILATION",
    c"NVVM_ERROR_CANCELLED",
];

#[unsafe(no_mangle)]
pub extern "C" fn nvvmGetErrorString(result: c_int) -> *const c_char {
    let name = usize::try_from(result).ok().and_then(|index| RESULT_NAMES.get(index).copied());
    name.unwrap_or(c"not a result of libNVVM").as_ptr()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvvmVersion(major: *mut c_int, minor: *mut c_int) -> c_int {
    unsafe { give_numbers([major, minor], nvvm::VERSION) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvvmIRVersion(
    ir_major: *mut c_int,
    ir_minor: *mut c_int,
    debug_major: *mut c_int,
    debug_minor: *mut c_int,
) -> c_int {
    unsafe { give_numbers([ir_major, ir_minor, debug_major, debug_minor], nvvm::IR_VERSION) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvvmLLVMVersion(architecture: *const c_char, major: *mut c_int) -> c_int {
    match nvvm::is_architecture(&unsafe { string(architecture) }) {
        true => unsafe { give_numbers([major], [LLVM_VERSION as c_int]) },
        false => INVALID_INPUT,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvvmCreateProgram(program: *mut Handle) -> c_int {
    if program.is_null() {
        return INVALID_PROGRAM;
    }
    unsafe { program.write(Box::into_raw(Box::default())) };
    SUCCESS
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvvmDestroyProgram(program: *mut Handle) -> c_int {
    let Some(program) = unsafe { program.as_mut() }.filter(|program| !program.is_null()) else {
        return INVALID_PROGRAM;
    };
    drop(unsafe { Box::from_raw(std::mem::replace(program, ptr::null_mut())) });
    SUCCESS
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvvmAddModuleToProgram(
    program: Handle,
    module: *const c_char,
    size: usize,
    name: *const c_char,
) -> c_int {
    unsafe { add(program, module, size, name, Program::add_module) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvvmLazyAddModuleToProgram(
    program: Handle,
    module: *const c_char,
    size: usize,
    name: *const c_char,
) -> c_int {
    unsafe { add(program, module, size, name, Program::add_lazy_module) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvvmVerifyProgram(program: Handle, count: c_int, options: *const *const c_char) -> c_int {
    unsafe { run(program, count, options, |program, options| program.verify(options)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvvmCompileProgram(program: Handle, count: c_int, options: *const *const c_char) -> c_int {
    unsafe { run(program, count, options, |program, options| program.compile(options)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvvmGetCompiledResultSize(program: Handle, size: *mut usize) -> c_int {
    unsafe { with(program, |program| give_size(program.ptx(), size)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvvmGetCompiledResult(program: Handle, buffer: *mut c_char) -> c_int {
    unsafe { with(program, |program| give_text(program.ptx(), buffer)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvvmGetProgramLogSize(program: Handle, size: *mut usize) -> c_int {
    unsafe { with(program, |program| give_size(program.log(), size)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvvmGetProgramLog(program: Handle, buffer: *mut c_char) -> c_int {
    unsafe { with(program, |program| give_text(program.log(), buffer)) }
}

unsafe fn with(program: Handle, work: impl FnOnce(&mut Program) -> c_int) -> c_int {
    let Some(program) = (unsafe { program.as_ref() }) else { return INVALID_PROGRAM };
    work(&mut program.lock().unwrap_or_else(PoisonError::into_inner))
}

unsafe fn add(
    program: Handle,
    module: *const c_char,
    size: usize,
    name: *const c_char,
    keep: fn(&mut Program, &str, Vec<u8>),
) -> c_int {
    let copy_in = |program: &mut Program| {
        let mut bytes = Vec::new();
        if module.is_null() || size == 0 {
            return INVALID_INPUT;
        }
        if bytes.try_reserve_exact(size).is_err() {
            return OUT_OF_MEMORY;
        }
        bytes.extend_from_slice(unsafe { slice::from_raw_parts(module.cast(), size) });
        keep(program, &unsafe { string(name) }, bytes);
        SUCCESS
    };
    unsafe { with(program, copy_in) }
}

/// A null option, or a null list of some, reads as empty and so is refused with a log.
unsafe fn run(
    program: Handle,
    count: c_int,
    options: *const *const c_char,
    step: fn(&mut Program, &[Cow<str>]) -> Result<(), Error>,
) -> c_int {
    let words: Vec<_> = match usize::try_from(count) {
        Ok(0) => Vec::new(),
        Ok(count) if !options.is_null() => (0..count).map(|index| unsafe { string(*options.add(index)) }).collect(),
        _ => vec!["".into()],
    };
    unsafe { with(program, |program| step(program, &words).map_or_else(|error| error as c_int, |()| SUCCESS)) }
}

unsafe fn give_numbers<const N: usize>(places: [*mut c_int; N], numbers: [c_int; N]) -> c_int {
    for (place, number) in places.into_iter().zip(numbers).filter(|(place, _)| !place.is_null()) {
        unsafe { place.write(number) };
    }
    SUCCESS
}

unsafe fn give_size(text: &str, size: *mut usize) -> c_int {
    if size.is_null() {
        return INVALID_INPUT;
    }
    unsafe { size.write(text.len() + 1) };
    SUCCESS
}

unsafe fn give_text(text: &str, buffer: *mut c_char) -> c_int {
    if buffer.is_null() {
        return INVALID_INPUT;
    }
    unsafe {
        buffer.copy_from_nonoverlapping(text.as_ptr().cast(), text.len());
        buffer.add(text.len()).write(0);
    }
    SUCCESS
}

unsafe fn string<'a>(start: *const c_char) -> Cow<'a, str> {
    if start.is_null() { "".into() } else { unsafe { CStr::from_ptr(start) }.to_string_lossy() }
}
