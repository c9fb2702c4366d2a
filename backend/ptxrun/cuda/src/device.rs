//! The device, its one context, and streams and events, which have nothing to wait for.

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{INVALID_VALUE, NOT_SUPPORTED, SUCCESS, Status, functions, give};

const DRIVER_VERSION: c_int = 13_050;
const CONTEXT: usize = 0x100;
const INVALID_DEVICE: Status = 101;
const INVALID_CONTEXT: Status = 201;

thread_local! {
    static CONTEXTS: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

fn current() -> usize {
    CONTEXTS.with_borrow(|stack| stack.last().copied().unwrap_or(0))
}

/// Those of an A100, by their numbers in `CUdevice_attribute`. The rest are zero.
fn attribute(number: c_int) -> c_int {
    match number {
        1..=3 => 1024,      // Threads of a block, in all and along x and y
        4 => 64,            // and along z
        5 => c_int::MAX,    // Blocks of a grid, along x
        6 | 7 => 65_535,    // and along y and z
        8 => 48 << 10,      // Shared memory of a block
        9 | 12 => 64 << 10, // Constant memory, and registers of a block
        10 => 32,           // Threads of a warp
        16 => 1,            // Multiprocessors
        39 => 2048,         // Threads of a multiprocessor
        19 | 41 => 1,       // Host memory can be mapped, and addresses are unified
        83 => 1,            // Memory can be managed
        75 => 8,            // The major number of the compute capability
        _ => 0,
    }
}

fn error_name(status: Status) -> &'static CStr {
    match status {
        SUCCESS => c"CUDA_SUCCESS",
        INVALID_VALUE => c"CUDA_ERROR_INVALID_VALUE",
        NOT_SUPPORTED => c"CUDA_ERROR_NOT_SUPPORTED",
        _ => c"CUDA_ERROR_UNKNOWN",
    }
}

functions! {
    cuInit | cuCtxSynchronize | cuDevicePrimaryCtxRelease | cuDevicePrimaryCtxReset | cuProfilerStart | cuProfilerStop
    | cuStreamSynchronize | cuStreamWaitEvent | cuStreamDestroy | cuStreamQuery
    | cuEventRecord | cuEventSynchronize | cuEventQuery | cuEventDestroy () { SUCCESS }

    cuDriverGetVersion(version: *mut c_int) { give(version, DRIVER_VERSION) }
    cuGetErrorName | cuGetErrorString(status: Status, name: *mut *const c_char) {
        give(name, error_name(status).as_ptr())
    }

    cuDeviceGetCount(count: *mut c_int) { give(count, 1) }
    cuDeviceGet(device: *mut c_int, number: c_int) { if number == 0 { give(device, 0) } else { INVALID_DEVICE } }
    cuDeviceGetAttribute(value: *mut c_int, number: c_int) { give(value, attribute(number)) }
    cuDeviceGetName(name: *mut [u8; 7], size: c_int) { if size < 7 { INVALID_VALUE } else { give(name, *b"ptxrun\0") } }
    cuDeviceGetUuid(uuid: *mut [u8; 16]) { give(uuid, [0x11; 16]) }

    cuDevicePrimaryCtxRetain(context: *mut usize) { give(context, CONTEXT) }
    cuCtxGetCurrent(context: *mut usize) { give(context, current()) }
    cuCtxGetDevice(device: *mut c_int) { if current() == 0 { INVALID_CONTEXT } else { give(device, 0) } }
    cuCtxPushCurrent(context: usize) {
        CONTEXTS.with_borrow_mut(|stack| stack.push(context));
        SUCCESS
    }
    cuCtxPopCurrent(context: *mut usize) {
        CONTEXTS.with_borrow_mut(Vec::pop).map_or(INVALID_CONTEXT, |popped| give(context, popped))
    }
    cuCtxSetCurrent(context: usize) {
        CONTEXTS.with_borrow_mut(|stack| {
            stack.pop();
            stack.extend((context != 0).then_some(context));
        });
        SUCCESS
    }

    cuStreamCreate | cuStreamCreateWithPriority | cuEventCreate(handle: *mut usize) {
        static NEXT: AtomicUsize = AtomicUsize::new(0x1000);
        give(handle, NEXT.fetch_add(16, Ordering::Relaxed))
    }
    cuStreamGetDevice(_: usize, device: *mut c_int) { give(device, 0) }
    cuStreamGetGreenCtx(_: usize, context: *mut usize) { give(context, 0) }
    cuStreamGetCtx(_: usize, context: *mut usize) { give(context, CONTEXT) }
    cuStreamAddCallback(stream: usize, callback: extern "C" fn(usize, Status, *mut c_void), data: *mut c_void) {
        callback(stream, SUCCESS, data);
        SUCCESS
    }
    cuEventElapsedTime(milliseconds: *mut f32) { give(milliseconds, 0.0) }
}
