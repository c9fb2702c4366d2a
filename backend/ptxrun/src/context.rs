//! Modules that share their global memory, as they do in a context of the CUDA driver.

use std::mem;

use crate::error::{Result, invalid};
use crate::load::{Image, Kernel, Module};
use crate::machine::BUFFER_ALIGNMENT;
use crate::memory::{Arena, Space};
use crate::{Device, Launch};

const ADDRESS_BITS: u32 = 64;

/// Global memory, and the modules that have been loaded into it. They are numbered from 0.
pub struct Context {
    global: Arena,
    /// Each with its other memory.
    modules: Vec<(Module, Image)>,
}

impl Default for Context {
    fn default() -> Context {
        Context { global: Arena::new(Space::Global, ADDRESS_BITS), modules: Vec::new() }
    }
}

impl Context {
    /// Gives the module's number.
    pub fn load(&mut self, text: &str) -> Result<usize> {
        let mut module = Module::parse_after(text, Some(&self.global))?;
        if module.image.address_bits != ADDRESS_BITS {
            invalid!("a context has addresses of {ADDRESS_BITS} bits");
        }
        self.global.append(mem::replace(&mut module.image.global, self.global.following()));
        let image = module.image.clone();
        self.modules.push((module, image));
        Ok(self.modules.len() - 1)
    }

    pub fn kernel(&self, module: usize, name: &str) -> Result<&Kernel> {
        self.modules[module].0.kernel(name)
    }

    /// The address and size of a variable in global memory.
    pub fn variable(&self, module: usize, name: &str) -> Result<(u64, u64)> {
        match self.modules[module].1.named.get(name) {
            Some(&(Space::Global, address, size)) => Ok((address, size)),
            _ => invalid!("the module has no global variable `{name}`"),
        }
    }

    /// Reserves bytes that hold junk, aligned to 256.
    pub fn allocate(&mut self, size: u64) -> Result<u64> {
        self.global.allocate(size, BUFFER_ALIGNMENT)
    }

    pub fn free(&mut self, address: u64) -> Result<()> {
        self.global.free(address).map(|()| self.global.compact())
    }

    pub fn bytes(&mut self, address: u64, size: u64) -> Result<&mut [u8]> {
        self.global.get_mut(address, size)
    }

    /// The address and size of the allocation that holds an address.
    pub fn extent(&self, address: u64) -> Option<(u64, u64)> {
        self.global.extent(address)
    }

    /// Runs a kernel to its end, and gives what it printed.
    pub fn launch(&mut self, module: usize, kernel: &str, launch: &Launch, arguments: &[&[u8]]) -> Result<String> {
        let (module, image) = &mut self.modules[module];
        let mut device = Device::new(module);
        // The device borrows the memory for the launch, whether or not that ends well.
        mem::swap(&mut device.image, image);
        mem::swap(&mut device.image.global, &mut self.global);
        let outcome = device.launch(kernel, launch, arguments);
        mem::swap(&mut device.image.global, &mut self.global);
        mem::swap(&mut device.image, image);
        outcome.map(|_| device.take_printed())
    }
}
