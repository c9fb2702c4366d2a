//! A launch with everything that it reads, in a form that can be stored and needs no module.

use ptxrun::{Driver, Error, Launch, Loaded, Statistics};
use serde::{Deserialize, Serialize};

use super::contents::{BUFFER_SIZE, Contents};

/// A kernel gets a pointer this far into its buffer, so that it may reach back a little.
const MARGIN: usize = 16 << 10;
const DYNAMIC_SHARED_BYTES: u32 = 96 << 10;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Argument {
    Number(u64),
    Buffer(Contents),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Field {
    pub parameter: usize,
    pub offset: usize,
    pub size: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Recipe {
    pub kernel: String,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub parameter_sizes: Vec<usize>,
    pub fields: Vec<Field>,
    /// Those that the host is meant to fill.
    pub variables: Vec<String>,
    /// One for each field, and then for each variable.
    pub arguments: Vec<Argument>,
    /// Added to each pointer.
    pub misalignment: u64,
    /// A launch that comes first, whose buffers this one may inherit.
    pub before: Option<Box<Recipe>>,
}

pub struct Outcome {
    /// The first and last contents of each buffer.
    pub buffers: Vec<[Vec<u8>; 2]>,
    pub printed: String,
    pub statistics: Statistics,
}

struct Buffer {
    address: u64,
    first_contents: Vec<u8>,
}

impl Outcome {
    /// How many different words were written, and lines printed. Few are when all results are zero or NaN.
    pub fn variety(&self) -> usize {
        let changed = self.buffers.iter().filter(|[first, last]| first != last);
        let words = changed.flat_map(|[first, last]| first.as_chunks::<4>().0.iter().zip(last.as_chunks::<4>().0));
        let mut written: Vec<u32> =
            words.filter(|(first, last)| first != last).map(|(_, &last)| u32::from_le_bytes(last)).collect();
        written.sort_unstable();
        written.dedup();
        written.len() + self.printed.lines().count()
    }
}

/// The options of a launch whose shape a recipe will give.
pub fn within(step_limit: u64) -> Launch {
    Launch { step_limit, dynamic_shared_bytes: DYNAMIC_SHARED_BYTES, ..Launch::linear(1, 1) }
}

impl Recipe {
    pub fn warps(&self) -> u64 {
        let [blocks, threads] = [self.grid, self.block].map(|shape| shape.map(u64::from).iter().product::<u64>());
        blocks * threads.div_ceil(32)
    }

    pub fn run(&self, module: &dyn Loaded, options: &Launch) -> Result<Outcome, Error> {
        let mut driver = module.driver();
        let (buffers, statistics) = self.run_on(&mut *driver, options)?;
        let buffers = buffers
            .into_iter()
            .map(|buffer| Ok([buffer.first_contents, driver.copy_out(buffer.address, MARGIN + BUFFER_SIZE)?]));
        Ok(Outcome { buffers: buffers.collect::<Result<_, Error>>()?, printed: driver.take_printed(), statistics })
    }

    fn run_on(&self, driver: &mut dyn Driver, options: &Launch) -> Result<(Vec<Buffer>, Statistics), Error> {
        let earlier = self.before.as_ref().map(|before| before.run_on(driver, options)).transpose()?;
        let (inheritable, earlier) = earlier.unwrap_or_default();
        let mut inheritable: Vec<_> = inheritable.iter().map(|buffer| Some(buffer.address)).collect();
        let mut parameters: Vec<_> = self.parameter_sizes.iter().map(|&size| vec![0; size]).collect();
        let (mut buffers, mut arguments) = (Vec::new(), self.arguments.iter().zip(0..));
        for (field, (argument, seed)) in self.fields.iter().zip(&mut arguments) {
            let value = match *argument {
                Argument::Number(number) => number,
                Argument::Buffer(contents) => {
                    // Each is inherited once, as parameters may promise not to alias.
                    let inherited = match contents {
                        Contents::Inherited(index) => inheritable.get_mut(index).and_then(Option::take),
                        _ => None,
                    };
                    let address = inherited
                        .map_or_else(|| driver.allocate(&with_margin(contents.bytes(BUFFER_SIZE, seed))), Ok)?;
                    buffers.push(Buffer { address, first_contents: driver.copy_out(address, MARGIN + BUFFER_SIZE)? });
                    address + MARGIN as u64 + self.misalignment
                }
            };
            let bytes = parameters.get_mut(field.parameter).into_iter().flatten().skip(field.offset).take(field.size);
            bytes.zip(value.to_le_bytes()).for_each(|(byte, value)| *byte = value);
        }
        for (name, (argument, seed)) in self.variables.iter().zip(arguments) {
            if let Argument::Buffer(contents) = argument {
                // A compiler may drop a variable that nothing uses.
                driver.fill_variable(name, &|size| contents.bytes(size, seed)).ok();
            }
        }
        let launch = Launch { grid: self.grid, block: self.block, ..*options };
        let statistics = driver.launch(&self.kernel, &launch, &parameters)?;
        Ok((buffers, Statistics { has_race: statistics.has_race || earlier.has_race, ..statistics }))
    }
}

fn with_margin(bytes: Vec<u8>) -> Vec<u8> {
    [&bytes[..MARGIN], &bytes].concat()
}
