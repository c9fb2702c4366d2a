#![no_std]
#![feature(abi_ptx, stdarch_nvptx)]

use core::arch::nvptx::{_block_dim_x, _block_idx_x, _thread_idx_x, trap};

unsafe extern "C" {
    safe fn __nv_sinf(x: f32) -> f32;
}

#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn sample(times: *const f32, heights: *mut f32, count: usize) {
    let index = unsafe { _block_idx_x() * _block_dim_x() + _thread_idx_x() } as usize;
    if let Some(&time) = unsafe { core::slice::from_raw_parts(times, count) }.get(index) {
        unsafe { heights.add(index).write(__nv_sinf(time)) }
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe { trap() }
}
