//! Constants: their bytes, their literals, and random ones.

use std::fmt;

use fastrand::Rng;
use num_bigint::{BigInt, BigUint};
use num_traits::{One, ToPrimitive};

use super::integer::{ones, signed, wrap};
use super::{Float, Scalar, Type};

/// A constant: the bits of each scalar in it, in order. It displays as a literal of the IR, without its type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    pub ty: Type,
    pub lanes: Vec<BigUint>,
}

impl Value {
    /// Each lane holds the low bits of the number.
    pub fn splat(ty: &Type, number: impl Into<BigInt>) -> Value {
        let number = number.into();
        Value { ty: ty.clone(), lanes: ty.scalars().into_iter().map(|scalar| wrap(&number, scalar.bits())).collect() }
    }

    /// A random value, in which the edge cases of each type are common.
    pub fn random(ty: &Type, rng: &mut Rng) -> Value {
        let lane = |scalar| match scalar {
            Scalar::Int(bits) => random_integer(bits, rng),
            Scalar::Float(format) => random_float(format, rng),
            Scalar::Pointer(_) | Scalar::ShortPointer(_) => BigUint::ZERO,
        };
        Value { ty: ty.clone(), lanes: ty.scalars().into_iter().map(lane).collect() }
    }

    /// The lanes packed from the lowest bit up, which is how memory holds a scalar or a vector.
    pub fn to_bytes(&self) -> Vec<u8> {
        let lanes = self.lanes.iter().zip(self.ty.scalars());
        let mut bytes =
            lanes.rfold(BigUint::ZERO, |higher, (lane, scalar)| (higher << scalar.bits()) | lane).to_bytes_le();
        bytes.resize(self.ty.bytes() as usize, 0);
        bytes
    }

    pub fn from_bytes(ty: &Type, bytes: &[u8]) -> Value {
        let mut rest = BigUint::from_bytes_le(bytes);
        let lane = |scalar: Scalar| {
            let lane = ones(scalar.bits()) & &rest;
            rest >>= scalar.bits();
            lane
        };
        Value { ty: ty.clone(), lanes: ty.scalars().into_iter().map(lane).collect() }
    }

    /// The low 64 bits of the first lane.
    pub fn to_u64(&self) -> u64 {
        self.lanes[0].iter_u64_digits().next().unwrap_or(0)
    }

    /// The first lane as a signed number.
    pub fn to_signed(&self) -> BigInt {
        signed(&self.lanes[0], self.ty.scalars()[0].bits())
    }

    /// Whether the values are the same, where any NaN stands for any other.
    pub fn agrees_with(&self, other: &Value) -> bool {
        let agrees = |((a, b), scalar): ((&BigUint, &BigUint), Scalar)| {
            a == b || matches!(scalar, Scalar::Float(format) if format.is_nan(a) && format.is_nan(b))
        };
        self.ty == other.ty && self.lanes.iter().zip(&other.lanes).zip(self.ty.scalars()).all(agrees)
    }
}

fn random_bits(bits: u32, rng: &mut Rng) -> BigUint {
    BigUint::new((0..bits.div_ceil(32)).map(|_| rng.u32(..)).collect()) & ones(bits)
}

fn random_integer(bits: u32, rng: &mut Rng) -> BigUint {
    let number: BigInt = match rng.u32(..8) {
        0 => rng.i32(-2..=2).into(),
        1 => (BigInt::one() << (bits - 1)) + rng.i32(-2..=1),
        2 => (BigInt::one() << rng.u32(..bits)) - rng.i32(0..=1),
        3 => rng.u32(..=bits).into(),
        4 => BigInt::from(random_bits(rng.u32(1..=bits), rng)) * if rng.bool() { 1 } else { -1 },
        _ => random_bits(bits, rng).into(),
    };
    wrap(&number, bits)
}

fn random_float(format: Float, rng: &mut Rng) -> BigUint {
    let sign = BigUint::from(rng.bool()) << (format.bits() - 1);
    let magnitude = match rng.u32(..16) {
        0 => format.nearest([0.0, 0.0, f64::INFINITY, f64::NAN][rng.usize(..4)]),
        1 => random_bits(format.precision(), rng),
        2 | 3 => random_bits(format.bits() - 1, rng),
        4..8 => format.nearest(f64::from(rng.u32(..80)) / 2.0),
        _ => format.nearest(2f64.powi(rng.i32(-6..14))) | random_bits(format.precision() - 1, rng),
    };
    if format.is_nan(&magnitude) { format.nearest(f64::NAN) } else { sign | magnitude }
}

fn literal(ty: &Type, lanes: &mut std::slice::Iter<BigUint>) -> String {
    let &Type::Scalar(scalar) = ty else {
        return ty.enclose(ty.members().iter().map(|member| format!("{member} {}", literal(member, lanes))));
    };
    let lane = lanes.next().expect("a value has a lane for each scalar");
    let bits = lane.to_u128().unwrap_or_default();
    match scalar {
        Scalar::Int(1) => lane.is_one().to_string(),
        Scalar::Int(width) => signed(lane, width).to_string(),
        Scalar::Pointer(_) | Scalar::ShortPointer(_) if bits == 0 => "null".into(),
        Scalar::Pointer(_) | Scalar::ShortPointer(_) => format!("inttoptr (i64 {bits} to {scalar})"),
        Scalar::Float(Float::Half) => format!("0xH{bits:04X}"),
        Scalar::Float(Float::BFloat) => format!("0xR{bits:04X}"),
        Scalar::Float(Float::Single) => format!("0x{:016X}", f64::from(f32::from_bits(bits as u32)).to_bits()),
        Scalar::Float(Float::Double) => format!("0x{bits:016X}"),
        Scalar::Float(Float::Quad) => format!("0xL{:032X}", bits.rotate_left(64)),
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&literal(&self.ty, &mut self.lanes.iter()))
    }
}
