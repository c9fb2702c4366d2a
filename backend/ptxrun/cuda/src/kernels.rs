//! Libraries, which are modules of PTX, and their kernels.

use std::ffi::{CStr, c_char, c_int};
use std::io::{self, Write};
use std::slice;

use ptxrun::{ErrorKind, Kernel, Launch};

use crate::unified::with_memory;
use crate::{INVALID_VALUE, NOT_FOUND, SUCCESS, Status, context, functions, give, report};

const INVALID_PTX: Status = 218;
const LAUNCH_FAILED: Status = 719;
const LARGEST_BLOCK: u32 = 1024;
/// Some seconds of work, so that a kernel that waits for another block does not stop a test suite.
const STEP_LIMIT: u64 = 300_000_000;

/// Its handle is its address. A library's handle is one more than its number.
struct Function {
    module: usize,
    kernel: Kernel,
}

/// How `CUlaunchConfig` starts.
#[repr(C)]
struct Shape {
    grid: [u32; 3],
    block: [u32; 3],
    dynamic_shared_bytes: u32,
}

unsafe fn launch(shape: &Shape, Function { module, kernel }: &Function, arguments: *const *const u8) -> Status {
    let Shape { grid, block, dynamic_shared_bytes } = *shape;
    let launch = Launch { grid, block, dynamic_shared_bytes, step_limit: STEP_LIMIT, ..Launch::linear(1, 1) };
    let argument = |(index, &size)| unsafe { slice::from_raw_parts(*arguments.add(index), size) };
    let arguments: Vec<&[u8]> = kernel.parameters.iter().enumerate().map(argument).collect();
    match with_memory(|context| context.launch(*module, &kernel.name, &launch, &arguments)) {
        Ok(printed) => {
            _ = io::stdout().write_all(printed.as_bytes()).and_then(|()| io::stdout().flush());
            SUCCESS
        }
        Err(error) if error.kind == ErrorKind::Invalid => report(error, INVALID_VALUE),
        Err(error) => report(error, LAUNCH_FAILED),
    }
}

functions! {
    cuLibraryLoadData(library: *mut usize, image: *const c_char) {
        let loaded = context().load(&CStr::from_ptr(image).to_string_lossy());
        loaded.map_or_else(|error| report(error, INVALID_PTX), |module| give(library, module + 1))
    }
    cuLibraryGetGlobal(address: *mut u64, size: *mut u64, library: usize, name: *const c_char) {
        let found = context().variable(library - 1, &CStr::from_ptr(name).to_string_lossy());
        found.map_or(NOT_FOUND, |extent| give(address, extent.0) | give(size, extent.1))
    }
    cuLibraryGetKernel(function: *mut &Function, library: usize, name: *const c_char) {
        let found = context().kernel(library - 1, &CStr::from_ptr(name).to_string_lossy()).cloned();
        found.map_or(NOT_FOUND, |kernel| give(function, Box::leak(Box::new(Function { module: library - 1, kernel }))))
    }
    cuLibraryUnload | cuKernelSetAttribute | cuKernelSetCacheConfig() { SUCCESS }

    // The first attribute is the largest block. The others need machine code.
    cuKernelGetAttribute(value: *mut u32, attribute: c_int, function: &Function) {
        let threads = function.kernel.largest_block.map_or(LARGEST_BLOCK, |block| block.iter().product());
        give(value, if attribute == 0 { threads } else { 0 })
    }
    cuOccupancyMaxPotentialBlockSize(blocks: *mut u32, threads: *mut u32) { give(blocks, 1) | give(threads, 128) }
    cuOccupancyMaxActiveBlocksPerMultiprocessor | cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks: *mut u32) {
        give(blocks, 1)
    }

    cuLaunchKernelEx(shape: &Shape, function: &Function, arguments: *const *const u8) { launch(shape, function, arguments) }
}
