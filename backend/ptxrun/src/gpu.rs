//! Runs modules on the first CUDA device. The driver is loaded at run time, so building needs no CUDA.

use std::ffi::{CString, c_void};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use cudarc::driver::sys::{self, CUevent_flags, CUfunction_attribute, CUlimit};
use cudarc::driver::{CudaContext, DriverError, result};

use crate::error::{Error, ErrorKind, Result, invalid};
use crate::{Driver, Launch, Loaded, Statistics};

/// The driver's default of 1 KiB is too little for tests of recursion and `alloca`.
const STACK_BYTES: usize = 8 << 10;

impl From<DriverError> for Error {
    fn from(error: DriverError) -> Error {
        Error::invalid(format!("the driver gives {:?}", error.0))
    }
}

/// Makes the device's context current on this thread.
fn context() -> Result<&'static Arc<CudaContext>> {
    static CONTEXT: OnceLock<Result<Arc<CudaContext>>> = OnceLock::new();
    let open = || {
        // SAFETY: this only tries to open the driver's library, without which cudarc would panic.
        if !unsafe { sys::is_culib_present() } {
            invalid!("a GPU needs NVIDIA's driver, which is not installed");
        }
        let context = CudaContext::new(0)?;
        result::ctx::set_limit(CUlimit::CU_LIMIT_STACK_SIZE, STACK_BYTES)?;
        Ok(context)
    };
    let context = CONTEXT.get_or_init(open).as_ref().map_err(Clone::clone)?;
    context.bind_to_thread()?;
    Ok(context)
}

/// The name of the device. It fails if there is none, and for the rest of the process once a kernel has faulted.
pub fn gpu_name() -> Result<String> {
    let context = context()?;
    context.synchronize()?;
    Ok(context.name()?)
}

fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::invalid("the text contains a NUL byte"))
}

pub struct GpuModule(sys::CUmodule);

impl GpuModule {
    pub fn load(ptx: &str) -> Result<GpuModule> {
        let (_, text) = (context()?, c_string(&crate::sass::without_debugging(ptx))?);
        // SAFETY: the text ends in a NUL, and outlives the call.
        Ok(GpuModule(unsafe { result::module::load_data(text.as_ptr().cast()) }?))
    }
}

impl Drop for GpuModule {
    fn drop(&mut self) {
        // SAFETY: no driver borrows the module any more. After a fault there is nothing to unload.
        unsafe { result::module::unload(self.0) }.ok();
    }
}

impl Loaded for GpuModule {
    fn driver(&self) -> Box<dyn Driver + '_> {
        Box::new(Gpu { module: self, allocations: Vec::new() })
    }
}

struct Gpu<'m> {
    module: &'m GpuModule,
    allocations: Vec<u64>,
}

impl Drop for Gpu<'_> {
    fn drop(&mut self) {
        while let Some(&address) = self.allocations.last() {
            self.free(address).ok();
        }
    }
}

impl Driver for Gpu<'_> {
    fn allocate(&mut self, bytes: &[u8]) -> Result<u64> {
        // SAFETY: the copy fits the allocation, which is never empty, as the driver refuses that.
        unsafe {
            let address = result::malloc_sync(bytes.len().max(1))?;
            self.allocations.push(address);
            if !bytes.is_empty() {
                result::memcpy_htod_sync(address, bytes)?;
            }
            Ok(address)
        }
    }

    fn free(&mut self, address: u64) -> Result<()> {
        let Some(position) = self.allocations.iter().rposition(|&live| live == address) else {
            invalid!("{address:#x} is freed, but is not the start of an allocation");
        };
        // SAFETY: the allocation is live, and every launch has ended.
        Ok(unsafe { result::free_sync(self.allocations.remove(position)) }?)
    }

    fn copy_out(&self, address: u64, size: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; size];
        if size != 0 {
            // SAFETY: the driver checks the device's side, and the host's has this size.
            unsafe { result::memcpy_dtoh_sync(&mut bytes, address) }?;
        }
        Ok(bytes)
    }

    fn fill_variable(&mut self, name: &str, contents: &dyn Fn(usize) -> Vec<u8>) -> Result<()> {
        // SAFETY: the module is loaded, and the copy has the variable's size.
        unsafe {
            let (address, size) = result::module::get_global(self.module.0, c_string(name)?)?;
            Ok(result::memcpy_htod_sync(address, &contents(size)[..size])?)
        }
    }

    fn pointer(&self, address: u64) -> Vec<u8> {
        address.to_le_bytes().into()
    }

    fn launch(&mut self, kernel: &str, launch: &Launch, arguments: &[Vec<u8>]) -> Result<Statistics> {
        let (stream, shared_bytes) = (context()?.default_stream(), launch.dynamic_shared_bytes);
        let mark = || stream.record_event(Some(CUevent_flags::CU_EVENT_DEFAULT));
        // Parameters packed as one buffer would need their alignments, which only the module knows.
        let mut pointers: Vec<*mut c_void> = arguments.iter().map(|bytes| bytes.as_ptr().cast_mut().cast()).collect();
        // SAFETY: the module is loaded. The driver only reads the arguments, which the caller makes to suit the kernel.
        let [start, end] = unsafe {
            let function = result::module::get_function(self.module.0, c_string(kernel)?)?;
            let limit = CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            result::function::set_function_attribute(function, limit, shared_bytes as i32)?;
            let (start, [grid, block]) = (mark()?, [launch.grid, launch.block].map(Into::into));
            result::launch_kernel(function, grid, block, shared_bytes, stream.cu_stream(), &mut pointers)?;
            [start, mark()?]
        };
        stream.synchronize().map_err(|error| Error { kind: ErrorKind::Trap, ..error.into() })?;
        let time = Duration::from_secs_f32(start.elapsed_ms(&end)? / 1e3);
        Ok(Statistics { time: Some(time), ..Statistics::default() })
    }

    fn take_printed(&mut self) -> String {
        String::new()
    }
}
