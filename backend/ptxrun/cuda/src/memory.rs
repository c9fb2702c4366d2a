//! Allocations and copies.

use std::ffi::c_int;
use std::slice;

use crate::unified::with_memory;
use crate::{INVALID_VALUE, NOT_FOUND, OUT_OF_MEMORY, SUCCESS, Status, context, functions, give, report};

const DEVICE_ORDINAL: c_int = 9;
/// What the interpreter can hold.
const MEMORY_BYTES: usize = 1 << 31;

fn with_bytes(address: u64, size: usize, work: impl FnOnce(&mut [u8])) -> Status {
    let done = with_memory(|context| if size == 0 { Ok(()) } else { context.bytes(address, size as u64).map(work) });
    done.map_or_else(|error| report(error, INVALID_VALUE), |()| SUCCESS)
}

functions! {
    cuMemAlloc(address: *mut u64, size: u64) {
        context().allocate(size).map_or(OUT_OF_MEMORY, |start| give(address, start))
    }
    cuMemGetAddressRange(start: *mut u64, size: *mut u64, address: u64) {
        context().extent(address).map_or(NOT_FOUND, |extent| give(start, extent.0) | give(size, extent.1))
    }
    cuPointerGetAttribute(value: *mut c_int, attribute: c_int, address: u64) {
        if attribute == DEVICE_ORDINAL && context().extent(address).is_some() { give(value, 0) } else { INVALID_VALUE }
    }
    cuMemGetInfo(unused: *mut usize, total: *mut usize) { give(unused, MEMORY_BYTES) | give(total, MEMORY_BYTES) }

    cuMemcpyHtoD | cuMemcpyHtoDAsync(target: u64, source: *const u8, size: usize) {
        with_bytes(target, size, |bytes| bytes.copy_from_slice(slice::from_raw_parts(source, size)))
    }
    cuMemcpyDtoH | cuMemcpyDtoHAsync(target: *mut u8, source: u64, size: usize) {
        with_bytes(source, size, |bytes| target.copy_from(bytes.as_ptr(), size))
    }
    cuMemcpyDtoD | cuMemcpyDtoDAsync(target: u64, source: u64, size: usize) {
        let mut copy = Vec::new();
        match with_bytes(source, size, |bytes| copy = bytes.to_vec()) {
            SUCCESS => with_bytes(target, size, |bytes| bytes.copy_from_slice(&copy)),
            failure => failure,
        }
    }
    cuMemsetD8 | cuMemsetD8Async(target: u64, byte: u8, size: usize) {
        with_bytes(target, size, |bytes| bytes.fill(byte))
    }
}
