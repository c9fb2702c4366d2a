//! Runs grids. Blocks run one after another, and within a block each thread runs until it must wait for others, so
//! that equivalent programs see the same interleaving.

mod access;
mod block;
mod calls;
mod services;
mod thread;

use crate::code::{Body, Definition};
use crate::error::{Result, invalid};
use crate::load::{Image, Kernel, Module};
use crate::memory::{Arena, Space};

const BUFFER_ALIGNMENT: u64 = 256;
const LARGEST_BLOCK: u64 = 1024;

/// The shape of a launch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_bytes: u32,
    /// About how many instructions all threads together may execute.
    pub step_limit: u64,
}

impl Launch {
    /// A one-dimensional launch.
    pub fn linear(blocks: u32, threads: u32) -> Launch {
        Launch { grid: [blocks, 1, 1], block: [threads, 1, 1], dynamic_shared_bytes: 0, step_limit: 1_000_000_000 }
    }

    fn check(&self, kernel: &Kernel) -> Result<()> {
        let (name, threads) = (&kernel.name, volume(self.block));
        if !(1..=LARGEST_BLOCK).contains(&threads) || volume(self.grid) == 0 {
            invalid!("a grid needs at least one block, of 1 to {LARGEST_BLOCK} threads");
        }
        match (kernel.required_block, kernel.largest_block) {
            // A job runs on one thread, whatever its kernel asks for.
            (Some(required), _) if required != self.block && threads > 1 => {
                invalid!("`{name}` needs a block of {required:?}")
            }
            (_, Some(largest)) if threads > volume(largest) => {
                invalid!("`{name}` needs a block of at most {largest:?}")
            }
            _ => Ok(()),
        }
    }
}

fn volume(dimensions: [u32; 3]) -> u64 {
    dimensions.into_iter().fold(1, |volume, length| u64::saturating_mul(volume, length.into()))
}

/// The coordinates of the `index`th point of a box, with x varying fastest.
fn coordinates(index: u64, dimensions: [u32; 3]) -> [u32; 3] {
    let [x, y, _] = dimensions.map(u64::from);
    [index % x, index / x % y, index / x / y].map(|coordinate| coordinate as u32)
}

/// What a launch did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    pub steps: u64,
    /// For each step of the kernel's own body, whether some thread executed it.
    pub reached: Vec<bool>,
    pub divided_by_zero: bool,
}

/// A module with its own global memory, which lasts from launch to launch.
pub struct Device<'m> {
    module: &'m Module,
    image: Image,
    printed: String,
}

/// What the threads of a launch share.
struct Grid<'d> {
    module: &'d Module,
    launch: &'d Launch,
    image: &'d mut Image,
    printed: &'d mut String,
    parameters: Arena,
    block_index: [u32; 3],
    shared: Arena,
    /// How each byte of global memory has been used, to catch a read-only load of memory that changes.
    global_uses: Vec<u8>,
    statistics: Statistics,
    clock: u64,
}

impl<'m> Device<'m> {
    pub fn new(module: &'m Module) -> Self {
        Device { module, image: module.image.clone(), printed: String::new() }
    }

    /// Copies bytes to new global memory aligned to 256, and gives its address, which is also generic.
    pub fn allocate(&mut self, bytes: &[u8]) -> Result<u64> {
        let address = self.image.global.allocate(bytes.len() as u64, BUFFER_ALIGNMENT)?;
        self.write(address, bytes)?;
        Ok(address)
    }

    pub fn free(&mut self, address: u64) -> Result<()> {
        self.image.global.free(address)
    }

    pub fn read(&self, address: u64, size: usize) -> Result<&[u8]> {
        self.image.global.get(address, size as u64)
    }

    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        self.image.global.write(address, bytes)
    }

    /// The bytes of one of the module's global or constant variables.
    pub fn variable(&mut self, name: &str) -> Result<&mut [u8]> {
        match self.image.named.get(name) {
            Some(&(space @ (Space::Global | Space::Const), address, size)) => {
                self.image.arena(space)?.get_mut(address, size)
            }
            _ => invalid!("the module has no global or constant variable `{name}`"),
        }
    }

    /// An address as the bytes of a kernel's argument.
    pub fn pointer(&self, address: u64) -> Vec<u8> {
        address.to_le_bytes()[..self.module.pointer_size()].to_vec()
    }

    /// Takes what kernels have printed so far.
    pub fn take_printed(&mut self) -> String {
        std::mem::take(&mut self.printed)
    }

    /// Runs a kernel to its end. Each argument is the bytes of a parameter.
    pub fn launch(&mut self, kernel: &str, launch: &Launch, arguments: &[impl AsRef<[u8]>]) -> Result<Statistics> {
        let kernel = self.module.kernel(kernel)?;
        let body = kernel_body(self.module, kernel)?;
        launch.check(kernel)?;
        let sizes: Vec<usize> = arguments.iter().map(|argument| argument.as_ref().len()).collect();
        if sizes != kernel.parameters {
            invalid!("`{}` takes parameters of {:?} bytes, not {sizes:?}", kernel.name, kernel.parameters);
        }
        let mut parameters = Arena::new(Space::Param, self.image.address_bits);
        let mut slots = body.initial_slots.clone();
        for (place, argument) in body.parameters.iter().zip(arguments) {
            let address = parameters.allocate(argument.as_ref().len() as u64, place.layout.align)?;
            parameters.write(address, argument.as_ref())?;
            slots[place.slot as usize] = address;
        }
        let fresh_shared = self.image.shared.with_dynamic_shared(launch.dynamic_shared_bytes.into())?;
        let mut grid = Grid {
            module: self.module,
            launch,
            global_uses: vec![0; self.image.global.bytes.len()],
            image: &mut self.image,
            printed: &mut self.printed,
            parameters,
            block_index: [0; 3],
            shared: fresh_shared.clone(),
            statistics: Statistics { reached: vec![false; body.steps.len()], ..Statistics::default() },
            clock: 0,
        };
        for index in 0..volume(launch.grid) {
            grid.block_index = coordinates(index, launch.grid);
            grid.shared.clone_from(&fresh_shared);
            block::run(&mut grid, body, &slots)?;
        }
        Ok(grid.statistics)
    }

    /// Runs `kernel(in, out)` on fresh buffers, of which the second starts as zeros, and gives the second.
    pub fn run(&mut self, kernel: &str, launch: &Launch, input: &[u8], output_size: usize) -> Result<Vec<u8>> {
        let output = self.image.global.allocate(output_size as u64, BUFFER_ALIGNMENT)?;
        self.image.global.get_mut(output, output_size as u64)?.fill(0);
        let input = self.allocate(input)?;
        let outcome = self.launch(kernel, launch, &[self.pointer(input), self.pointer(output)]);
        let bytes = self.read(output, output_size)?.to_vec();
        self.free(input)?;
        self.free(output)?;
        outcome.map(|_| bytes)
    }
}

fn kernel_body<'m>(module: &'m Module, kernel: &Kernel) -> Result<&'m Body> {
    match &module.functions[kernel.function].definition {
        Definition::Body(body) => body.as_ref().map_err(Clone::clone),
        Definition::External => invalid!("`{}` has no body", kernel.name),
    }
}
