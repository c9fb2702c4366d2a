//! PTX's types, and helpers for values held in the low bits of a `u64`.

use crate::float::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Bits,
    Unsigned,
    Signed,
    Float(Format),
    Predicate,
}

/// One lane, or several packed in a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub class: Class,
    pub lane_bits: u32,
    pub lanes: u32,
}

impl Type {
    pub const PRED: Type = Type::scalar(Class::Predicate, 1);
    pub const U32: Type = Type::scalar(Class::Unsigned, 32);
    pub const S32: Type = Type::scalar(Class::Signed, 32);
    pub const B32: Type = Type::untyped(32);

    pub const fn scalar(class: Class, lane_bits: u32) -> Type {
        Type { class, lane_bits, lanes: 1 }
    }

    pub const fn untyped(bits: u32) -> Type {
        Type::scalar(Class::Bits, bits)
    }

    pub fn from_name(name: &str) -> Option<Type> {
        let (lane, lanes) = name.strip_suffix("x2").map_or((name, 1), |lane| (lane, 2));
        let (class, lane_bits) = match lane {
            "pred" if lanes == 1 => (Class::Predicate, 1),
            "f16" => (Class::Float(Format::F16), 16),
            "bf16" => (Class::Float(Format::BF16), 16),
            "f32" => (Class::Float(Format::F32), 32),
            "tf32" if lanes == 1 => (Class::Float(Format::TF32), 32),
            "f64" if lanes == 1 => (Class::Float(Format::F64), 64),
            "e4m3" => (Class::Float(Format::E4M3), 8),
            "e5m2" => (Class::Float(Format::E5M2), 8),
            "e2m3" => (Class::Float(Format::E2M3), 8),
            "e3m2" => (Class::Float(Format::E3M2), 8),
            "e2m1" => (Class::Float(Format::E2M1), 4),
            "u16" => (Class::Unsigned, 16),
            "s16" => (Class::Signed, 16),
            _ if lanes == 2 => return None,
            "b8" | "b16" | "b32" | "b64" | "b128" => (Class::Bits, lane[1..].parse().ok()?),
            "u8" | "u32" | "u64" => (Class::Unsigned, lane[1..].parse().ok()?),
            "s8" | "s32" | "s64" => (Class::Signed, lane[1..].parse().ok()?),
            _ => return None,
        };
        Some(Type { class, lane_bits, lanes })
    }

    pub fn bits(self) -> u32 {
        self.lane_bits * self.lanes
    }

    pub fn bytes(self) -> u64 {
        u64::from(self.bits().div_ceil(8))
    }

    pub fn is_signed(self) -> bool {
        self.class == Class::Signed
    }

    pub fn is_integer(self) -> bool {
        matches!(self.class, Class::Signed | Class::Unsigned)
    }

    pub fn format(self) -> Option<Format> {
        match self.class {
            Class::Float(format) => Some(format),
            _ => None,
        }
    }

    /// The number that an integer lane stands for.
    pub fn number(self, lane: u64) -> i128 {
        if self.is_signed() { sign_extend(lane, self.lane_bits).into() } else { (lane & mask(self.lane_bits)).into() }
    }

    /// The nearest number that an integer lane can hold.
    pub fn saturate(self, number: i128) -> u64 {
        let least = if self.is_signed() { -1 << (self.lane_bits - 1) } else { 0 };
        number.clamp(least, least + i128::from(mask(self.lane_bits))) as u64
    }

    /// Applies an operation to each lane of its operands.
    pub fn each_lane(self, operands: [u64; 4], operation: impl Fn([u64; 4]) -> u64) -> u64 {
        if self.lanes == 1 {
            return operation(operands);
        }
        let lane_mask = mask(self.lane_bits);
        let lane =
            |shift: u32| (operation(operands.map(|operand| (operand >> shift) & lane_mask)) & lane_mask) << shift;
        lane(0) | lane(self.lane_bits)
    }
}

/// Ones in the low `bits` bits.
pub fn mask(bits: u32) -> u64 {
    !u64::MAX.unbounded_shl(bits)
}

pub fn sign_extend(value: u64, bits: u32) -> i64 {
    ((value << (64 - bits)) as i64) >> (64 - bits)
}
