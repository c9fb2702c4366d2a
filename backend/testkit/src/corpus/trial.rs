//! One launch of a kernel, with everything that it reads.

use std::collections::HashSet;
use std::ops::RangeBounds;

use fastrand::Rng;
use ptxrun::{Device, Error, Kernel, Launch, Module, Statistics};

use super::contents::{BUFFER_SIZE, Contents};
use super::signature::Layout;
use crate::reference::Scalar;

/// A kernel gets a pointer this far into its buffer, so that it may reach back a little.
const MARGIN: usize = 16 << 10;
const DYNAMIC_SHARED_BYTES: u32 = 96 << 10;
const INTEGERS: &[u64] = &[
    0, 0, 0, 0, 1, 1, 2, 3, 4, 7, 8, 8, 16, 16, 32, 32, 33, 64, 100, 128, 256, 1000, 1024, 4096, 5000, 9000, 9000,
    15_000, 25_000,
];
const BLOCKS: &[[u32; 2]] =
    &[[1, 1], [32, 1], [64, 1], [128, 1], [256, 1], [256, 1], [512, 1], [8, 8], [16, 8], [16, 16], [32, 8]];
const GRIDS: &[[u32; 2]] = &[[1, 1], [1, 1], [2, 1], [3, 1], [2, 2]];

#[derive(Clone, Copy, Debug)]
pub enum Argument {
    Number(u64),
    Buffer(Contents),
}

#[derive(Clone)]
pub struct Trial<'a> {
    pub kernel: &'a Kernel,
    layouts: &'a [Layout],
    variables: &'a [String],
    pub launch: Launch,
    /// One for each field of each parameter, and then for each variable.
    pub arguments: Vec<Argument>,
    /// Added to each pointer.
    misalignment: u64,
    /// A launch that comes first, whose buffers this one may inherit.
    before: Option<Box<Trial<'a>>>,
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
        let written: HashSet<_> = words.filter(|(first, last)| first != last).map(|(_, last)| last).collect();
        written.len() + self.printed.lines().count()
    }
}

fn pick<T: Copy>(choices: &[T], rng: &mut Rng) -> T {
    choices[rng.usize(..choices.len())]
}

fn random_argument(scalar: Scalar, rng: &mut Rng) -> Argument {
    match scalar {
        Scalar::Int(1) => Argument::Number(rng.u64(..2)),
        Scalar::Int(_) => Argument::Number(pick(INTEGERS, rng)),
        Scalar::Float(format) => {
            Argument::Number(format.nearest(pick(&[0.01, 0.3, 0.9, 1.7, -0.6], rng)).try_into().unwrap_or(0))
        }
        Scalar::Pointer(_) if rng.u32(..16) == 0 => Argument::Number(0),
        Scalar::Pointer(_) | Scalar::ShortPointer(_) => Argument::Buffer(Contents::random(rng)),
    }
}

impl<'a> Trial<'a> {
    pub fn new(kernel: &'a Kernel, layouts: &'a [Layout], variables: &'a [String]) -> Self {
        let launch = Launch { dynamic_shared_bytes: DYNAMIC_SHARED_BYTES, ..Launch::linear(1, 1) };
        Trial { kernel, layouts, variables, launch, arguments: Vec::new(), misalignment: 0, before: None }
    }

    fn scalars(&self) -> Vec<Scalar> {
        let fields = self.layouts.iter().flat_map(|layout| &layout.fields).map(|&(_, scalar)| scalar);
        fields.chain(self.variables.iter().map(|_| Scalar::Pointer(0))).collect()
    }

    pub fn takes_pointers(&self) -> bool {
        self.layouts.iter().flat_map(|layout| &layout.fields).any(|(_, scalar)| matches!(scalar, Scalar::Pointer(_)))
    }

    /// A fresh start. Sizes and strides tend to suit each other when they are equal, so most are.
    pub fn randomized(&self, before: Option<&Trial<'a>>, rng: &mut Rng) -> Self {
        let (number, contents, oddity) = (pick(INTEGERS, rng), Contents::random(rng), pick(&[0, 2, 5, 10], rng));
        let argument = |scalar| match scalar {
            Scalar::Int(2..) if rng.u32(..10) >= oddity => Argument::Number(number),
            Scalar::Pointer(_) if rng.u32(..10) >= oddity => Argument::Buffer(contents),
            _ => random_argument(scalar, rng),
        };
        let mut trial = Trial { arguments: self.scalars().into_iter().map(argument).collect(), ..self.clone() };
        trial.reshape(rng);
        trial.inherit(before, rng);
        trial
    }

    pub fn mutated(&self, before: Option<&Trial<'a>>, rng: &mut Rng) -> Self {
        let (mut trial, scalars) = (self.clone(), self.scalars());
        trial.inherit(before.filter(|_| self.before.is_none() || rng.bool()), rng);
        for _ in 0..rng.u32(1..4) {
            // Numbers steer a kernel more often than the contents of buffers do.
            let positions = [rng.usize(..scalars.len() + 2), rng.usize(..scalars.len() + 2)];
            let position = positions[usize::from(matches!(scalars.get(positions[0]), Some(Scalar::Pointer(_))))];
            match scalars.get(position) {
                Some(&scalar) => trial.arguments[position] = random_argument(scalar, rng),
                None => trial.reshape(rng),
            }
        }
        trial
    }

    pub fn is_buffer(&self, position: usize) -> bool {
        matches!(self.arguments[position], Argument::Buffer(_))
    }

    /// Changes the buffers among some of the arguments.
    pub fn with_contents(&self, positions: impl RangeBounds<usize>, contents: Contents) -> Self {
        let mut trial = self.clone();
        for position in
            (0..self.arguments.len()).filter(|position| positions.contains(position) && self.is_buffer(*position))
        {
            trial.arguments[position] = Argument::Buffer(contents);
        }
        trial
    }

    pub fn misaligned(&self) -> Self {
        Trial { misalignment: 8, ..self.clone() }
    }

    /// Takes over a buffer of a launch that then comes first.
    fn inherit(&mut self, before: Option<&Trial<'a>>, rng: &mut Rng) {
        let Some(before) = before else { return };
        let heirs = self.arguments.iter_mut().filter(|argument| matches!(argument, Argument::Buffer(_)));
        if let (Some(heir), Some(index)) = (rng.choice(heirs.collect::<Vec<_>>()), rng.choice(0..before.buffer_count()))
        {
            *heir = Argument::Buffer(Contents::Inherited(index));
            self.before = Some(Box::new(before.clone()));
        }
    }

    fn reshape(&mut self, rng: &mut Rng) {
        let [[block_x, block_y], [grid_x, grid_y]] = [pick(BLOCKS, rng), pick(GRIDS, rng)];
        // Kernels mostly assume the largest size that they declare, though not its shape.
        let largest = self.kernel.largest_block.filter(|&[x, y, z]| [x.saturating_mul(y), z] != [block_x * block_y, 1]);
        self.launch.block = self.kernel.required_block.or(largest).unwrap_or([block_x, block_y, 1]);
        self.launch.grid = [grid_x, grid_y, 1];
    }

    fn buffer_count(&self) -> usize {
        let parameters = &self.arguments[..self.arguments.len() - self.variables.len()];
        parameters.iter().filter(|argument| matches!(argument, Argument::Buffer(_))).count()
    }

    pub fn run(&self, module: &Module, step_limit: u64) -> Result<Outcome, Error> {
        let mut device = Device::new(module);
        let (buffers, statistics) = self.run_on(&mut device, step_limit)?;
        let buffers = buffers
            .into_iter()
            .map(|buffer| Ok([buffer.first_contents, device.read(buffer.address, MARGIN + BUFFER_SIZE)?.to_vec()]));
        Ok(Outcome { buffers: buffers.collect::<Result<_, Error>>()?, printed: device.take_printed(), statistics })
    }

    fn run_on(&self, device: &mut Device, step_limit: u64) -> Result<(Vec<Buffer>, Statistics), Error> {
        let mut inheritable = match &self.before {
            Some(before) => before.run_on(device, step_limit)?.0.iter().map(|buffer| Some(buffer.address)).collect(),
            None => Vec::new(),
        };
        let (mut buffers, mut parameters) = (Vec::new(), Vec::new());
        let mut arguments = self.arguments.iter().zip(0..);
        for (layout, &size) in self.layouts.iter().zip(&self.kernel.parameters) {
            let mut bytes = vec![0; size];
            for (&(offset, scalar), (argument, seed)) in layout.fields.iter().zip(&mut arguments) {
                let value = match *argument {
                    Argument::Number(number) => number,
                    Argument::Buffer(contents) => {
                        // Each is inherited once, as parameters may promise not to alias.
                        let inherited = if let Contents::Inherited(index) = contents {
                            inheritable.get_mut(index).and_then(Option::take)
                        } else {
                            None
                        };
                        let address = inherited
                            .map_or_else(|| device.allocate(&with_margin(contents.bytes(BUFFER_SIZE, seed))), Ok)?;
                        buffers.push(Buffer {
                            address,
                            first_contents: device.read(address, MARGIN + BUFFER_SIZE)?.to_vec(),
                        });
                        address + MARGIN as u64 + self.misalignment
                    }
                };
                let field = bytes.iter_mut().skip(offset).take(scalar.bits().div_ceil(8) as usize);
                field.zip(value.to_le_bytes()).for_each(|(byte, value)| *byte = value);
            }
            parameters.push(bytes);
        }
        for (name, (argument, seed)) in self.variables.iter().zip(arguments) {
            if let (Argument::Buffer(contents), Ok(bytes)) = (argument, device.variable(name)) {
                bytes.copy_from_slice(&contents.bytes(bytes.len(), seed));
            }
        }
        let statistics = device.launch(&self.kernel.name, &Launch { step_limit, ..self.launch }, &parameters)?;
        Ok((buffers, statistics))
    }
}

fn with_margin(bytes: Vec<u8>) -> Vec<u8> {
    [&bytes[..MARGIN], &bytes].concat()
}
