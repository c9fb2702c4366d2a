//! Chooses types and operands, and sends values to the output.

use super::Generator;
use super::emit::{BOOL, I32, constant};
use crate::random::Feature;
use crate::random::program::*;
use crate::reference::{BigInt, Float, Scalar, Type, Value};

const WIDEST_VECTOR_BITS: u32 = 384;

pub fn is_pointer(ty: &Type) -> bool {
    matches!(ty, Type::Scalar(Scalar::Pointer(_)))
}

fn is_native_width(bits: u32) -> bool {
    matches!(bits, 8 | 16 | 32 | 64)
}

impl Generator<'_> {
    pub fn choose_palette(&mut self) {
        self.palette = vec![self.choose(&[I32, Type::int(64)])];
        for _ in 0..self.rng.u32(1..4) {
            let scalar =
                if self.one_in(3) { Scalar::Float(self.float_format()) } else { Scalar::Int(self.integer_width()) };
            let length = self.choose(&[1, 2, 2, 2, 3, 4, 4, 4, 5, 8]).min(WIDEST_VECTOR_BITS / scalar.bits());
            let is_vector = self.one_in(3) && self.has(Feature::Vectors);
            self.palette.push(if is_vector { Type::Vector(length, scalar) } else { Type::Scalar(scalar) });
        }
    }

    pub fn integer_width(&mut self) -> u32 {
        let bits = match self.rng.u32(..10) {
            0 => self.rng.u32(1..=64),
            1 => self.choose(&[1, 2, 4, 7, 24, 33, 48, 63]),
            2 => self.choose(&[65, 96, 128, 128, 128, 129, 200, 256]),
            _ => self.choose(&[8, 16, 32, 64]),
        };
        let is_odd = !bits.is_power_of_two() || bits == 2 || bits == 4;
        if (is_odd && !self.has(Feature::OddIntegers)) || (bits > 64 && !self.has(Feature::WideIntegers)) {
            32
        } else {
            bits
        }
    }

    pub fn float_format(&mut self) -> Float {
        match self.rng.u32(..12) {
            0..2 if self.has(Feature::Half) => Float::Half,
            2..4 if self.has(Feature::Bfloat) => Float::BFloat,
            4 if self.has(Feature::Fp128) => Float::Quad,
            5..8 => Float::Double,
            _ => Float::Single,
        }
    }

    /// A scalar or vector of numbers.
    pub fn number_type(&mut self) -> Type {
        let index = self.rng.usize(..self.palette.len());
        self.palette[index].clone()
    }

    /// Whether a type's bits may be laid out in memory or in a call.
    pub fn may_pack(&self, ty: &Type) -> bool {
        !matches!(ty, Type::Vector(_, scalar) if !is_native_width(scalar.bits())) || self.has(Feature::PackedVectors)
    }

    /// A type for a parameter or a variable, which may be an aggregate but holds no pointer.
    pub fn data_type(&mut self, depth: u32) -> Type {
        if depth == 0 || !self.one_in(3) || !self.has(Feature::Aggregates) {
            return Some(self.number_type()).filter(|ty| self.may_pack(ty)).unwrap_or(I32);
        }
        if self.one_in(3) {
            return Type::Array(self.rng.u32(1..4), Box::new(self.data_type(depth - 1)));
        }
        Type::Struct {
            fields: (0..self.rng.u32(1..4)).map(|_| self.data_type(depth - 1)).collect(),
            is_packed: self.one_in(4),
        }
    }

    pub fn define(&mut self, value: Operand) {
        self.scope.values.push(value);
    }

    /// A value in scope whose type passes a test. Later ones are likelier.
    pub fn existing(&mut self, suits: impl Fn(&Type) -> bool) -> Option<Operand> {
        let candidates: Vec<&Operand> = self.scope.values.iter().filter(|value| suits(value.ty())).collect();
        let last = candidates.len().checked_sub(1)?;
        let chosen = candidates[self.rng.usize(..=last).max(self.rng.usize(..=last))].clone();
        if let Operand::Local(local) = &chosen {
            self.is_used[local.id] = true;
        }
        Some(chosen)
    }

    /// Some value of a type, which may be a constant.
    pub fn operand(&mut self, ty: &Type) -> Operand {
        if !is_pointer(ty) && self.one_in(4) {
            Operand::Constant(Value::random(ty, &mut self.rng))
        } else {
            self.variable(ty)
        }
    }

    /// Some value of a type that the compiler cannot easily know.
    pub fn variable(&mut self, ty: &Type) -> Operand {
        if let Type::Scalar(Scalar::Pointer(space)) = *ty {
            return self.window_in(space);
        }
        if !self.one_in(5)
            && let Some(value) = self.existing(|other| other == ty)
        {
            return value;
        }
        let value = match ty.scalar() {
            None => self.assemble(ty),
            Some(Scalar::Int(1)) if *ty == BOOL => self.condition(),
            Some(_) => {
                let value = Value::random(ty, &mut self.rng);
                let loaded = self.hidden(&value);
                self.vary_by_thread(loaded)
            }
        };
        if let Operand::Local(local) = &value {
            self.is_used[local.id] = true;
        }
        self.define(value.clone());
        value
    }

    /// Builds a vector or an aggregate from its members.
    pub fn assemble(&mut self, ty: &Type) -> Operand {
        let name = if ty.scalar().is_some() { "insertelement" } else { "insertvalue" };
        ty.members().iter().enumerate().fold(Operand::Poison(ty.clone()), |whole, (index, member)| {
            let member = self.operand(member);
            self.apply(name, &[&whole, &member, &constant(&I32, index)])
        })
    }

    /// The type with lanes of whole bytes in which a scalar or vector travels through memory.
    fn carrier(&self, ty: &Type) -> Type {
        match ty.scalar() {
            Some(Scalar::Int(bits)) if !self.may_pack(ty) => {
                ty.with_scalar(Scalar::Int(bits.next_power_of_two().max(8)))
            }
            Some(Scalar::Int(bits)) => ty.with_scalar(Scalar::Int(bits.next_multiple_of(8))),
            _ => ty.clone(),
        }
    }

    /// A known value that is loaded from the input, and so is the same in all threads.
    pub fn hidden(&mut self, value: &Value) -> Operand {
        let carrier = self.carrier(&value.ty);
        let align = carrier.bytes().next_power_of_two().min(16);
        let start = self.program.input.len().next_multiple_of(align as usize);
        self.program.input.resize(start, 0);
        self.program.input.extend(Value { ty: carrier.clone(), lanes: value.lanes.clone() }.to_bytes());
        let pointer = self.offset(&self.input.clone(), start as u32);
        let loaded = self.load(&pointer, &carrier, align);
        self.resize(&loaded, "zext", &value.ty)
    }

    pub fn maybe_hidden(&mut self, ty: &Type, number: impl Into<BigInt>) -> Operand {
        if self.one_in(3) { constant(ty, number) } else { self.hidden(&Value::splat(ty, number)) }
    }

    /// An integer of a type from zero up to a limit, which the type must be able to hold.
    pub fn below(&mut self, ty: &Type, limit: u32) -> Operand {
        let value = self.variable(ty);
        match limit {
            _ if limit.is_power_of_two() => self.with_constant("and", &value, limit - 1),
            _ if ty.bits() <= 64 && self.rng.bool() => self.with_constant("urem", &value, limit),
            _ => {
                let masked = self.with_constant("and", &value, limit.next_power_of_two() - 1);
                self.with_constant("llvm.umin", &masked, limit - 1)
            }
        }
    }

    /// Replaces NaNs, whose bits are not specified.
    pub fn settled(&mut self, value: &Operand) -> Operand {
        let Some(Scalar::Float(format)) = value.ty().scalar() else { return value.clone() };
        let is_nan = self.compare("fcmp uno", value, value);
        self.select(&is_nan, &constant(value.ty(), format.nearest(-77.0)), value)
    }

    pub fn reserve_output(&mut self, size: u32, name: String) -> u32 {
        let start = self.program.output_size.next_multiple_of(size.next_power_of_two().min(16));
        self.program.output_size = start + size;
        self.program.observations.push((start, name));
        start
    }

    /// A new place in the output, with its alignment.
    pub fn output_for(&mut self, observed: &Operand, size: u32) -> (Operand, u32) {
        let name = match observed {
            Operand::Local(local) => format!("%v{}", local.id),
            Operand::Global(index, _) => format!("g{index}"),
            _ => "constant".into(),
        };
        let is_kernel = self.function.linkage.contains("kernel");
        let function = if is_kernel { "the kernel".into() } else { format!("f{}", self.program.functions.len()) };
        let start = self.reserve_output(size, format!("{} {name} of {function}", observed.ty()));
        (self.offset(&self.output.clone(), start), size.next_power_of_two().min(16))
    }

    pub fn observe(&mut self, value: &Operand) {
        if is_pointer(value.ty()) {
            let loaded = self.load(value, &I32, 4);
            return self.observe(&loaded);
        }
        if value.ty().scalar().is_none() {
            return (0..value.ty().members().len()).for_each(|index| {
                let member = self.member(value, index);
                self.observe(&member);
            });
        }
        let (settled, carrier) = (self.settled(value), self.carrier(value.ty()));
        let extension = self.word("zext sext");
        let carried = self.resize(&settled, extension, &carrier);
        let (pointer, align) = self.output_for(value, carrier.bytes());
        self.store(&carried, &pointer, align);
    }

    /// Observes the values in scope from a position on that nothing uses, and some that something does.
    pub fn observe_unused(&mut self, first: usize) {
        for value in self.scope.values.clone().into_iter().skip(first) {
            if matches!(&value, Operand::Local(local) if !self.is_used[local.id] || self.one_in(10)) {
                self.observe(&value);
            }
        }
    }
}
