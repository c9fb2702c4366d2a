//! One interface to the three ways of running PTX, so that a check is written once for all of them.

use crate::error::{Result, trap};
use crate::{Device, Launch, Module, Statistics};

const LARGEST_OUTPUT: usize = 1 << 31;

/// What runs a module.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Runner {
    /// The interpreter of PTX.
    #[default]
    Ptx,
    /// The interpreter of the machine code that ptxas makes.
    Sass,
    /// The first CUDA device.
    #[cfg(feature = "gpu")]
    Gpu,
}

impl Runner {
    pub fn load(self, ptx: &str) -> Result<Box<dyn Loaded>> {
        Ok(match self {
            Runner::Ptx => Box::new(Module::parse(ptx)?),
            Runner::Sass => Box::new(Module::assemble(ptx)?),
            #[cfg(feature = "gpu")]
            Runner::Gpu => Box::new(crate::gpu::GpuModule::load(ptx)?),
        })
    }
}

/// A module that is ready to run.
pub trait Loaded {
    /// In an interpreter, each driver has fresh copies of the module's variables. On a GPU, they all share one.
    fn driver(&self) -> Box<dyn Driver + '_>;
}

/// What a host does with a module. Its allocations last no longer than it does.
pub trait Driver {
    /// Copies bytes to new global memory aligned to 256, and gives its address, which is also generic.
    fn allocate(&mut self, bytes: &[u8]) -> Result<u64>;

    fn free(&mut self, address: u64) -> Result<()>;

    fn copy_out(&self, address: u64, size: usize) -> Result<Vec<u8>>;

    /// Gives a global or constant variable the bytes that `contents` makes for its size.
    fn fill_variable(&mut self, name: &str, contents: &dyn Fn(usize) -> Vec<u8>) -> Result<()>;

    /// An address as the bytes of a kernel's argument.
    fn pointer(&self, address: u64) -> Vec<u8>;

    /// Runs a kernel to its end. Each argument is the bytes of a parameter.
    fn launch(&mut self, kernel: &str, launch: &Launch, arguments: &[Vec<u8>]) -> Result<Statistics>;

    /// Takes what kernels have printed so far. A GPU prints to standard output instead.
    fn take_printed(&mut self) -> String;

    /// Runs `kernel(in, out)` on fresh buffers, of which the second starts as zeros, and gives the second.
    fn run(&mut self, kernel: &str, launch: &Launch, input: &[u8], output_size: usize) -> Result<Vec<u8>> {
        if output_size > LARGEST_OUTPUT {
            trap!("out of global memory for {output_size} bytes");
        }
        let (output, input) = (self.allocate(&vec![0; output_size])?, self.allocate(input)?);
        let outcome = self.launch(kernel, launch, &[self.pointer(input), self.pointer(output)]);
        let bytes = outcome.and_then(|_| self.copy_out(output, output_size));
        let freed = self.free(input).and(self.free(output));
        bytes.and_then(|bytes| freed.map(|()| bytes))
    }
}

impl Loaded for Module {
    fn driver(&self) -> Box<dyn Driver + '_> {
        Box::new(Device::new(self))
    }
}

impl Driver for Device<'_> {
    fn allocate(&mut self, bytes: &[u8]) -> Result<u64> {
        Device::allocate(self, bytes)
    }

    fn free(&mut self, address: u64) -> Result<()> {
        Device::free(self, address)
    }

    fn copy_out(&self, address: u64, size: usize) -> Result<Vec<u8>> {
        self.read(address, size).map(Vec::from)
    }

    fn fill_variable(&mut self, name: &str, contents: &dyn Fn(usize) -> Vec<u8>) -> Result<()> {
        self.variable(name).map(|bytes| bytes.copy_from_slice(&contents(bytes.len())))
    }

    fn pointer(&self, address: u64) -> Vec<u8> {
        Device::pointer(self, address)
    }

    fn launch(&mut self, kernel: &str, launch: &Launch, arguments: &[Vec<u8>]) -> Result<Statistics> {
        Device::launch(self, kernel, launch, arguments)
    }

    fn take_printed(&mut self) -> String {
        Device::take_printed(self)
    }
}
