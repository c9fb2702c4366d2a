//! Chooses types.

use super::Generator;
use super::emit::I32;
use crate::random::Feature;
use crate::reference::{Float, Scalar, Type};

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

    /// The type with lanes of whole bytes in which a scalar or vector travels through memory.
    pub fn carrier(&self, ty: &Type) -> Type {
        match ty.scalar() {
            Some(Scalar::Int(bits)) if !self.may_pack(ty) => {
                ty.with_scalar(Scalar::Int(bits.next_power_of_two().max(8)))
            }
            Some(Scalar::Int(bits)) => ty.with_scalar(Scalar::Int(bits.next_multiple_of(8))),
            _ => ty.clone(),
        }
    }
}
