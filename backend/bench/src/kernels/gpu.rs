//! Runs and times work on the first CUDA device. The driver is loaded at run time, so building needs no CUDA.

use std::sync::Arc;

use cudarc::driver::sys::{self, CUevent_flags, CUresult};
use cudarc::driver::{CudaContext, CudaFunction, CudaSlice, CudaStream, DriverError, LaunchConfig, PushKernelArg};
use cudarc::nvrtc::Ptx;

use super::work::{Argument, Work};
use crate::Result;

/// Launches between two events, so that the events' resolution and the first launch's delay count for little.
const BATCH: u16 = 10;
const WARM_UP_ROUNDS: u32 = 3;

pub struct Gpu {
    stream: Arc<CudaStream>,
}

/// An [`Argument`] on the device.
enum Parameter {
    Buffer(CudaSlice<u8>),
    Word(u32),
}

struct Uploaded {
    config: LaunchConfig,
    output: CudaSlice<u8>,
    parameters: Vec<Parameter>,
}

impl Gpu {
    /// Nothing if there is no driver or no device.
    pub fn open() -> Result<Option<Gpu>> {
        // SAFETY: this only tries to open the driver's library, without which cudarc would panic.
        if !unsafe { sys::is_culib_present() } {
            return Ok(None);
        }
        match CudaContext::new(0) {
            Err(DriverError(CUresult::CUDA_ERROR_NO_DEVICE | CUresult::CUDA_ERROR_STUB_LIBRARY)) => Ok(None),
            context => Ok(Some(Gpu { stream: context?.default_stream() })),
        }
    }

    pub fn name(&self) -> Result<String> {
        Ok(self.stream.context().name()?)
    }

    pub fn load(&self, ptx: &str, kernel: &str) -> Result<CudaFunction> {
        Ok(self.stream.context().load_module(Ptx::from_src(ptx))?.load_function(kernel)?)
    }

    /// The output of one launch on fresh buffers.
    pub fn output(&self, function: &CudaFunction, work: &Work) -> Result<Vec<u8>> {
        let mut uploaded = self.upload(work)?;
        self.launch(function, &mut uploaded)?;
        let bytes = self.stream.clone_dtoh(&uploaded.output)?;
        self.stream.synchronize()?;
        Ok(bytes)
    }

    /// Milliseconds for a launch. The two take turns on the same buffers, so that clocks and placement favour neither.
    pub fn best_times(&self, functions: &[CudaFunction; 2], work: &Work, rounds: u32) -> Result<[f32; 2]> {
        let (mut uploaded, mut best) = (self.upload(work)?, [f32::INFINITY; 2]);
        let mark = || self.stream.record_event(Some(CUevent_flags::CU_EVENT_DEFAULT));
        for round in 0..WARM_UP_ROUNDS.saturating_add(rounds) {
            for (function, best) in functions.iter().zip(&mut best) {
                let start = mark()?;
                (0..BATCH).try_for_each(|_| self.launch(function, &mut uploaded))?;
                let time = start.elapsed_ms(&mark()?)? / f32::from(BATCH);
                if round >= WARM_UP_ROUNDS {
                    *best = best.min(time);
                }
            }
        }
        Ok(best)
    }

    fn upload(&self, work: &Work) -> Result<Uploaded> {
        let (grid_dim, block_dim) = (work.launch.grid.into(), work.launch.block.into());
        let parameters = work.arguments.iter().map(|argument| match argument {
            Argument::Buffer(bytes) => Ok(Parameter::Buffer(self.stream.clone_htod(bytes)?)),
            Argument::Word(word) => Ok(Parameter::Word(*word)),
        });
        Ok(Uploaded {
            config: LaunchConfig { grid_dim, block_dim, shared_mem_bytes: work.launch.dynamic_shared_bytes },
            output: self.stream.clone_htod(&work.output)?,
            parameters: parameters.collect::<Result<_>>()?,
        })
    }

    fn launch(&self, function: &CudaFunction, uploaded: &mut Uploaded) -> Result<()> {
        let mut builder = self.stream.launch_builder(function);
        builder.arg(&mut uploaded.output);
        for parameter in &uploaded.parameters {
            match parameter {
                Parameter::Buffer(buffer) => builder.arg(buffer),
                Parameter::Word(word) => builder.arg(word),
            };
        }
        // SAFETY: these are the kernel's parameters, as the interpreter checks, and it can touch only device memory.
        unsafe { builder.launch(uploaded.config) }?;
        Ok(())
    }
}
