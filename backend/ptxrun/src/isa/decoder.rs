//! Takes an instruction's modifiers, and emits its computations.

use crate::code::{Slot, Step, ZERO};
use crate::error::{Error, Result, invalid};
use crate::float::Rounding;
use crate::load::Builder;
use crate::memory::Space;
use crate::modifiers::Modifiers;
use crate::syntax::{Instruction, Operand};
use crate::types::{Type, mask};

/// A function of up to four operands.
pub trait Operation: Fn([u64; 4]) -> u64 + Send + Sync + 'static {}
impl<F: Fn([u64; 4]) -> u64 + Send + Sync + 'static> Operation for F {}

pub struct Decoder<'a, 'b, 'm> {
    pub builder: &'b mut Builder<'a, 'm>,
    pub instruction: &'a Instruction<'a>,
    /// Those not yet taken.
    pub modifiers: Vec<&'a str>,
}

impl<'a> Modifiers<'a> for Decoder<'a, '_, '_> {
    fn modifiers(&mut self) -> &mut Vec<&'a str> {
        &mut self.modifiers
    }
}

impl<'a, 'b, 'm> Decoder<'a, 'b, 'm> {
    pub fn new(builder: &'b mut Builder<'a, 'm>, instruction: &'a Instruction<'a>) -> Self {
        Decoder { builder, instruction, modifiers: instruction.modifiers.clone() }
    }

    pub fn mnemonic(&self) -> String {
        [&[self.instruction.opcode], &self.instruction.modifiers[..]].concat().join(".")
    }

    /// Takes a type among `allowed`, which has spaces between its names.
    pub fn take_type(&mut self, allowed: &str) -> Result<Type> {
        match self.take_with(|name| Some((name, Type::from_name(name)?))) {
            Some((name, ty)) if allowed.split(' ').any(|allowed| allowed == name) => Ok(ty),
            _ => invalid!("needs one of the types {allowed}"),
        }
    }

    pub fn take_space(&mut self) -> Option<Space> {
        self.take_with(Space::from_name)
    }

    /// Takes `.rn` and its like, or with the suffix `i`, `.rni` and its like.
    pub fn take_rounding(&mut self, suffix: &str) -> Option<Rounding> {
        self.take_with(|name| match name.strip_suffix(suffix)? {
            "rn" => Some(Rounding::NearestEven),
            "rz" => Some(Rounding::Zero),
            "rm" => Some(Rounding::Down),
            "rp" => Some(Rounding::Up),
            _ => None,
        })
    }

    pub fn operands<const N: usize>(&self) -> Result<&'a [Operand<'a>; N]> {
        let operands = &self.instruction.operands[..];
        operands.try_into().map_err(|_| Error::invalid(format!("needs {N} operands, has {}", operands.len())))
    }

    /// The first operand, and the slots of the rest, which have these types.
    pub fn result_and_sources(&mut self, types: &[Type]) -> Result<(&'a Operand<'a>, Vec<Slot>)> {
        match self.instruction.operands.split_first() {
            Some((result, sources)) if sources.len() == types.len() => Ok((
                result,
                sources.iter().zip(types).map(|(source, &ty)| self.source(source, ty)).collect::<Result<_>>()?,
            )),
            _ => invalid!("needs {} operands, has {}", types.len() + 1, self.instruction.operands.len()),
        }
    }

    /// The whole of an instruction whose first operand is a function of the others.
    pub fn compute(&mut self, result: Type, sources: &[Type], operation: impl Operation) -> Result<()> {
        let (destination, sources) = self.result_and_sources(sources)?;
        let destination = self.destination(destination, result)?;
        self.emit_compute(destination, result.bits(), &sources, operation);
        Ok(())
    }

    /// As `compute`, with `arity` sources of the result's type, lane by lane.
    pub fn compute_lanes(&mut self, ty: Type, arity: usize, operation: impl Operation) -> Result<()> {
        self.compute(ty, &[ty; 4][..arity], move |operands| ty.each_lane(operands, &operation))
    }

    pub fn emit_compute(&mut self, destination: Slot, bits: u32, sources: &[Slot], operation: impl Operation) {
        let (sources, result_mask) = (padded(sources), mask(bits));
        let operation = Box::new(move |a, b, c, d| operation([a, b, c, d]) & result_mask);
        self.builder.emit(Step::Compute { destination, sources, operation });
    }

    pub fn emit_copy(&mut self, destination: Slot, bits: u32, source: Slot) {
        self.emit_compute(destination, bits, &[source], |[value, ..]| value);
    }

    /// A new slot with an intermediate result, which later writes of the instruction cannot disturb.
    pub fn temporary(&mut self, sources: &[Slot], operation: impl Operation) -> Slot {
        let slot = self.builder.new_slot(0);
        self.emit_compute(slot, 64, sources, operation);
        slot
    }
}

pub fn padded<const N: usize>(slots: &[Slot]) -> [Slot; N] {
    std::array::from_fn(|index| slots.get(index).copied().unwrap_or(ZERO))
}
