//! Runs grids. Blocks run one after another, and within a block each thread runs until it must wait for others, so
//! that equivalent programs see the same interleaving.

mod access;
mod block;
mod calls;
mod races;
mod services;
mod thread;

use std::time::Duration;

pub(crate) use access::Use;
pub(crate) use block::Barriers;
use races::Races;
pub(crate) use thread::PATIENCE;

use crate::code::{Definition, Special, WARP_SIZE};
use crate::error::{Error, ErrorKind, Result, invalid};
use crate::load::{Image, Kernel, Module};
use crate::memory::{Arena, Space};
use crate::types::mask;
use crate::{Driver, sass};

pub(crate) const BUFFER_ALIGNMENT: u64 = 256;
const LARGEST_BLOCK: u64 = 1024;

/// The shape of a launch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_bytes: u32,
    /// About how many instructions all threads together may execute, or in machine code all warps.
    pub step_limit: u64,
    /// Whether the last block, warp and thread go first. Results that change with this depend on a race.
    pub is_reversed: bool,
    /// Whether the interpreter of PTX looks for data races, which is slow.
    pub seeks_races: bool,
    /// Whether shared memory, and in PTX registers and stack variables, start as zeros instead of junk.
    pub starts_as_zeros: bool,
}

impl Launch {
    /// A one-dimensional launch.
    pub fn linear(blocks: u32, threads: u32) -> Launch {
        Launch {
            grid: [blocks, 1, 1],
            block: [threads, 1, 1],
            dynamic_shared_bytes: 0,
            step_limit: 1_000_000_000,
            is_reversed: false,
            seeks_races: false,
            starts_as_zeros: false,
        }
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
    /// Steps of threads, or in machine code the instructions that warps issued.
    pub steps: u64,
    /// In machine code, the instructions of warps that touched global, shared and local memory.
    pub accesses: [u64; 3],
    /// For each step of the kernel's own body, how often it was executed.
    pub executions: Vec<u64>,
    /// The same for each function of a PTX module, or nothing if it was not called.
    pub callee_executions: Vec<Vec<u64>>,
    /// Only the interpreter of PTX notices this.
    pub divided_by_zero: bool,
    /// See [`Launch::seeks_races`].
    pub has_race: bool,
    /// All that a GPU tells.
    pub time: Option<Duration>,
}

/// A module with its own global memory, which lasts from launch to launch.
pub struct Device<'m> {
    module: &'m Module,
    pub(crate) image: Image,
    printed: String,
}

/// What the threads of a launch share.
pub(crate) struct Grid<'d> {
    pub module: &'d Module,
    /// The index of its function.
    pub kernel: usize,
    pub launch: &'d Launch,
    pub image: &'d mut Image,
    pub printed: &'d mut String,
    pub parameters: Arena,
    pub block_index: [u32; 3],
    pub shared: Arena,
    /// How each byte of global memory has been used, to catch a read-only load of memory that changes.
    pub global_uses: Vec<u8>,
    pub statistics: Statistics,
    pub clock: u64,
    races: Races,
}

impl Grid<'_> {
    /// Runs each block, with fresh shared memory: the image's variables, and this many bytes from address 0.
    pub fn each_block(&mut self, shared_bytes: u64, mut run: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let (mut fresh_shared, count) =
            (self.image.shared.with_dynamic_shared(shared_bytes)?, volume(self.launch.grid));
        if self.launch.starts_as_zeros {
            fresh_shared.bytes.fill(0);
        }
        for index in 0..count {
            let index = if self.launch.is_reversed { count - 1 - index } else { index };
            self.block_index = coordinates(index, self.launch.grid);
            self.shared.clone_from(&fresh_shared);
            run(self)?;
        }
        Ok(())
    }

    pub fn threads_per_block(&self) -> usize {
        volume(self.launch.block) as usize
    }

    /// The order in which this many warps or threads take their turns.
    pub fn turns(&self, count: usize) -> impl Iterator<Item = usize> + use<> {
        let is_reversed = self.launch.is_reversed;
        (0..count).map(move |turn| if is_reversed { count - 1 - turn } else { turn })
    }

    pub fn count_step(&mut self) -> Result<()> {
        if self.statistics.steps == self.launch.step_limit {
            return Err(Error::new(
                ErrorKind::StepLimit,
                format!("not finished after {} steps", self.statistics.steps),
            ));
        }
        self.statistics.steps += 1;
        Ok(())
    }

    /// A special register of the thread with this index in its block.
    pub fn special(&self, thread: usize, special: Special) -> u64 {
        let lane = (thread % WARP_SIZE) as u32;
        match special {
            Special::ThreadIndex(axis) => coordinates(thread as u64, self.launch.block)[axis].into(),
            Special::BlockSize(axis) => self.launch.block[axis].into(),
            Special::BlockIndex(axis) => self.block_index[axis].into(),
            Special::GridSize(axis) => self.launch.grid[axis].into(),
            Special::Lane => lane.into(),
            Special::Warp => (thread / WARP_SIZE) as u64,
            Special::LaneMask { below, own, above } => {
                let parts = [(below, mask(lane)), (own, 1 << lane), (above, mask(32) & !mask(lane + 1))];
                parts.into_iter().filter_map(|(is_included, lanes)| is_included.then_some(lanes)).sum()
            }
            Special::DynamicSharedSize => self.launch.dynamic_shared_bytes.into(),
        }
    }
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
        launch.check(kernel)?;
        let sizes: Vec<usize> = arguments.iter().map(|argument| argument.as_ref().len()).collect();
        if sizes != kernel.parameters {
            invalid!("`{}` takes parameters of {:?} bytes, not {sizes:?}", kernel.name, kernel.parameters);
        }
        let mut grid = Grid {
            module: self.module,
            kernel: kernel.function,
            launch,
            global_uses: vec![0; self.image.global.bytes.len()],
            parameters: Arena::new(Space::Param, self.image.address_bits),
            shared: Arena::new(Space::Shared, self.image.address_bits),
            image: &mut self.image,
            printed: &mut self.printed,
            block_index: [0; 3],
            statistics: Statistics::default(),
            clock: 0,
            races: Races::default(),
        };
        let arguments: Vec<&[u8]> = arguments.iter().map(AsRef::as_ref).collect();
        match &self.module.functions[kernel.function].definition {
            Definition::Body(body) => block::run_grid(&mut grid, body.as_ref().map_err(Clone::clone)?, &arguments)?,
            Definition::Machine(code) => sass::run_grid(&mut grid, code.as_ref().map_err(Clone::clone)?, &arguments)?,
            Definition::External => invalid!("`{}` has no body", kernel.name),
        }
        Ok(Statistics { has_race: grid.races.has_found, ..grid.statistics })
    }

    /// Runs `kernel(in, out)` on fresh buffers, of which the second starts as zeros, and gives the second.
    pub fn run(&mut self, kernel: &str, launch: &Launch, input: &[u8], output_size: usize) -> Result<Vec<u8>> {
        Driver::run(self, kernel, launch, input, output_size)
    }
}
