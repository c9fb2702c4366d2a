//! Memory that both the host and kernels reach. Each side has its own bytes, which are copied across around each use.

use std::ffi::c_void;
use std::slice;
use std::sync::{Mutex, MutexGuard, PoisonError};

use ptxrun::Context;

use crate::{INVALID_VALUE, OUT_OF_MEMORY, SUCCESS, Status, context, functions, give};

/// It has the same address on both sides.
struct Mirror {
    address: u64,
    size: usize,
}

fn mirrors() -> MutexGuard<'static, Vec<Mirror>> {
    static MIRRORS: Mutex<Vec<Mirror>> = Mutex::new(Vec::new());
    MIRRORS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Works on device memory that has what the host wrote, and then shows the host what changed.
pub fn with_memory<T>(work: impl FnOnce(&mut Context) -> T) -> T {
    let (mut context, mirrors) = (context(), mirrors());
    let each = |context: &mut Context, copy: fn(&mut [u8], &mut [u8])| {
        for mirror in mirrors.iter() {
            let device = context.bytes(mirror.address, mirror.size as u64).expect("a mirror is allocated");
            copy(unsafe { slice::from_raw_parts_mut(mirror.address as *mut u8, mirror.size) }, device);
        }
    };
    each(&mut context, |host, device| device.copy_from_slice(host));
    let outcome = work(&mut context);
    each(&mut context, |host, device| host.copy_from_slice(device));
    outcome
}

/// The first address and the length of the pages that hold a mirror. No two allocations share a page.
fn pages(mirror: &Mirror) -> (*mut c_void, usize) {
    let offset = mirror.address % 4096;
    ((mirror.address - offset) as *mut c_void, offset as usize + mirror.size)
}

/// Maps host memory at the device's address, which is in a range that Linux leaves unused.
unsafe fn allocate(address: *mut u64, size: usize) -> Status {
    let size = size.max(1);
    let Ok(device) = context().allocate(size as u64) else { return OUT_OF_MEMORY };
    let mirror = Mirror { address: device, size };
    let (start, length) = pages(&mirror);
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED_NOREPLACE;
    if unsafe { libc::mmap(start, length, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) } != start {
        return OUT_OF_MEMORY;
    }
    mirrors().push(mirror);
    unsafe { give(address, device) }
}

/// Frees device memory, and the host's side of it if it has one.
unsafe fn free(address: u64) -> Status {
    let mirror = mirrors().extract_if(.., |mirror| mirror.address == address).next();
    if let Some((start, length)) = mirror.as_ref().map(pages) {
        unsafe { libc::munmap(start, length) };
    }
    context().free(address).map_or(INVALID_VALUE, |()| SUCCESS)
}

functions! {
    cuMemAllocManaged | cuMemHostAlloc(address: *mut u64, size: usize) { allocate(address, size) }
    cuMemFree | cuMemFreeHost(address: u64) { free(address) }

    // Memory that the host had before can be pinned, but not mapped.
    cuMemHostRegister | cuMemHostUnregister() { SUCCESS }
    cuMemHostGetDevicePointer(device: *mut u64, host: u64) {
        if context().extent(host).is_some() { give(device, host) } else { INVALID_VALUE }
    }
}
