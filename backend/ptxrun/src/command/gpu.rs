//! Runs jobs on a real device. The driver is loaded at run time, so building needs no CUDA.

use std::sync::Arc;

use cudarc::driver::{CudaContext, CudaModule, CudaStream, LaunchConfig, PushKernelArg};
use cudarc::nvrtc::Ptx;

use crate::{Job, Result};

pub struct Gpu {
    stream: Arc<CudaStream>,
    module: Arc<CudaModule>,
}

impl Gpu {
    pub fn load(ptx: &str) -> Result<Gpu> {
        // SAFETY: this only tries to open the driver's library, without which cudarc would panic.
        if !unsafe { cudarc::driver::sys::is_culib_present() } {
            return Err("--gpu needs NVIDIA's driver, which is not installed".into());
        }
        if ptx.contains('\0') {
            return Err("the text contains a NUL byte".into());
        }
        let context = CudaContext::new(0)?;
        Ok(Gpu { stream: context.default_stream(), module: context.load_module(Ptx::from_src(ptx))? })
    }

    pub fn run(&self, job: &Job) -> Result<Vec<u8>> {
        if job.kernel.contains('\0') {
            return Err("the kernel's name contains a NUL byte".into());
        }
        let function = self.module.load_function(job.kernel)?;
        // The driver refuses an empty allocation.
        let input = self.stream.clone_htod(if job.input.is_empty() { &[0][..] } else { &job.input })?;
        let mut output = self.stream.alloc_zeros::<u8>(job.output_size.max(1))?;
        let one_thread = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (1, 1, 1), shared_mem_bytes: 0 };
        // SAFETY: a job's kernel takes two pointers, and can touch only the device's memory.
        unsafe { self.stream.launch_builder(&function).arg(&input).arg(&mut output).launch(one_thread) }?;
        let mut bytes = self.stream.clone_dtoh(&output)?;
        self.stream.synchronize()?;
        bytes.truncate(job.output_size);
        Ok(bytes)
    }
}
