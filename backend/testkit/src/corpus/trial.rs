//! A launch that the search draws and changes.

use std::collections::BTreeMap;
use std::ops::RangeBounds;

use fastrand::Rng;
use ptxrun::Kernel;

use super::contents::Contents;
use super::recipe::{Argument, Field, Recipe};
use super::signature::Layout;
use crate::reference::Scalar;

const INTEGERS: &[u64] = &[
    0, 0, 0, 0, 1, 1, 2, 3, 4, 7, 8, 8, 16, 16, 32, 32, 33, 64, 100, 128, 256, 1000, 1024, 4096, 5000, 9000, 9000,
    15_000, 25_000,
];
const BLOCKS: &[[u32; 2]] =
    &[[1, 1], [32, 1], [64, 1], [128, 1], [256, 1], [256, 1], [512, 1], [8, 8], [16, 8], [16, 16], [32, 8]];
const GRIDS: &[[u32; 2]] = &[[1, 1], [1, 1], [2, 1], [3, 1], [2, 2]];

#[derive(Clone)]
pub struct Trial<'a> {
    pub kernel: &'a Kernel,
    layouts: &'a [Layout],
    variables: &'a [String],
    grid: [u32; 3],
    block: [u32; 3],
    /// One for each field of each parameter, and then for each variable.
    pub arguments: Vec<Argument>,
    /// Added to each pointer.
    misalignment: u64,
    /// A launch that comes first, whose buffers this one may inherit.
    before: Option<Box<Trial<'a>>>,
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
        Trial {
            kernel,
            layouts,
            variables,
            grid: [1; 3],
            block: [1; 3],
            arguments: Vec::new(),
            misalignment: 0,
            before: None,
        }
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

    /// The positions of integers that are equal, as those tend to be sizes that must match, and then of each alone.
    pub fn sets_of_integers(&self) -> Vec<Vec<usize>> {
        let mut by_value = BTreeMap::<u64, Vec<usize>>::new();
        for (position, pair) in self.arguments.iter().zip(self.scalars()).enumerate() {
            if let (&Argument::Number(number), Scalar::Int(16..)) = pair {
                by_value.entry(number).or_default().push(position);
            }
        }
        let alone = by_value.values().flatten().map(|&position| vec![position]);
        by_value.values().filter(|equal| equal.len() > 1).cloned().chain(alone).collect()
    }

    /// None unless each of these integers grows.
    pub fn with_larger(&self, positions: &[usize], size: u64) -> Option<Self> {
        let mut trial = self.clone();
        for &position in positions {
            match &mut trial.arguments[position] {
                Argument::Number(number) if *number < size => *number = size,
                _ => return None,
            }
        }
        Some(trial)
    }

    /// None if it has just one already.
    pub fn with_one_block(&self) -> Option<Self> {
        (self.grid != [1; 3]).then(|| Trial { grid: [1; 3], ..self.clone() })
    }

    /// None unless the kernel allows the block, and it is another.
    pub fn with_block(&self, block: [u32; 3]) -> Option<Self> {
        let is_free = self.kernel.required_block.or(self.kernel.largest_block).is_none();
        (is_free && block != self.block).then(|| Trial { block, ..self.clone() })
    }

    pub fn warps(&self) -> u64 {
        self.recipe().warps()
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
        // Some have a row for each warp.
        let in_rows =
            |[x, y, z]: [u32; 3]| if block_x == 32 && y == 1 && x % 32 == 0 { [32, x / 32, z] } else { [x, y, z] };
        let largest = largest.map(in_rows);
        self.block = self.kernel.required_block.or(largest).unwrap_or([block_x, block_y, 1]);
        self.grid = [grid_x, grid_y, 1];
    }

    fn buffer_count(&self) -> usize {
        let parameters = &self.arguments[..self.arguments.len() - self.variables.len()];
        parameters.iter().filter(|argument| matches!(argument, Argument::Buffer(_))).count()
    }

    pub fn recipe(&self) -> Recipe {
        let fields = self.layouts.iter().enumerate().flat_map(|(parameter, layout)| {
            let field = move |&(offset, scalar): &(usize, Scalar)| Field {
                parameter,
                offset,
                size: scalar.bits().div_ceil(8) as usize,
            };
            layout.fields.iter().map(field)
        });
        Recipe {
            kernel: self.kernel.name.clone(),
            grid: self.grid,
            block: self.block,
            parameter_sizes: self.kernel.parameters.clone(),
            fields: fields.collect(),
            variables: self.variables.into(),
            arguments: self.arguments.clone(),
            misalignment: self.misalignment,
            before: self.before.as_ref().map(|before| Box::new(before.recipe())),
        }
    }
}
