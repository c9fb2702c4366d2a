//! Operations on one lane of an integer of any width.

use num_bigint::{BigInt, BigUint};
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::{NoValue, Result};

pub fn ones(bits: u32) -> BigUint {
    (BigUint::one() << bits) - 1u32
}

pub fn wrap(number: &BigInt, bits: u32) -> BigUint {
    (BigInt::from(ones(bits)) & number).into_parts().1
}

pub fn signed(lane: &BigUint, bits: u32) -> BigInt {
    let number = BigInt::from(lane.clone());
    if lane.bit(u64::from(bits) - 1) { number - (BigInt::one() << bits) } else { number }
}

/// A width, read as signed or unsigned.
#[derive(Clone, Copy)]
pub struct Reading {
    pub bits: u32,
    pub is_signed: bool,
}

impl Reading {
    pub fn number(self, lane: &BigUint) -> BigInt {
        if self.is_signed { signed(lane, self.bits) } else { lane.clone().into() }
    }

    pub fn clamp(self, number: BigInt) -> BigInt {
        let greatest = BigInt::from(ones(self.bits - u32::from(self.is_signed)));
        number.clamp(if self.is_signed { !&greatest } else { BigInt::ZERO }, greatest)
    }

    pub fn holds(self, number: &BigInt) -> bool {
        self.clamp(number.clone()) == *number
    }

    /// The result of a binary operation before it is cut to the width.
    fn exact(self, operation: &str, a: &BigUint, b: &BigUint) -> Result<BigInt> {
        let count = || b.to_u32().filter(|&count| count < self.bits).ok_or(NoValue::Undefined);
        let (a, b) = (self.number(a), self.number(b));
        Ok(match operation {
            "add" => a + b,
            "sub" => a - b,
            "mul" => a * b,
            "div" | "rem" if b.is_zero() || !self.holds(&(&a / &b)) => return Err(NoValue::Undefined),
            "div" => a / b,
            "rem" => a % b,
            "shl" => a << count()?,
            "shr" => a >> count()?,
            "and" => a & b,
            "or" => a | b,
            "xor" => a ^ b,
            "min" => a.min(b),
            "max" => a.max(b),
            "cmp" => (a.cmp(&b) as i8).into(),
            "eq" => (a == b).into(),
            "ne" => (a != b).into(),
            "lt" => (a < b).into(),
            "le" => (a <= b).into(),
            "gt" => (a > b).into(),
            "ge" => (a >= b).into(),
            _ => return Err(NoValue::UnknownOperation),
        })
    }
}

/// Splits a name such as `icmp slt` or `llvm.uadd.sat` into how it reads its operands and what it does to them.
fn parse(name: &str, bits: u32) -> (Reading, &str) {
    let word = name.trim_start_matches("icmp ").trim_start_matches("llvm.").split('.').next().unwrap_or_default();
    let (is_signed, operation) = match word {
        "sub" | "shl" => (false, word),
        "ashr" | "lshr" => (word == "ashr", "shr"),
        _ => (word.starts_with('s'), word.strip_prefix(['s', 'u']).unwrap_or(word)),
    };
    (Reading { bits, is_signed }, operation)
}

pub fn on_lane(name: &str, bits: u32, result_bits: u32, operands: &[&BigUint]) -> Result<BigUint> {
    let width = u64::from(bits);
    let number: BigInt = match (name, operands) {
        ("trunc" | "zext" | "ptrtoint" | "inttoptr", &[a]) => a.clone().into(),
        ("sext", [a]) => signed(a, bits),
        ("llvm.abs", [a, is_strict]) if is_strict.is_one() && a.trailing_zeros() == Some(width - 1) => {
            return Err(NoValue::Undefined);
        }
        ("llvm.abs", [a, _]) => signed(a, bits).abs(),
        ("llvm.ctlz" | "llvm.cttz", [a, is_strict]) if is_strict.is_one() && a.is_zero() => {
            return Err(NoValue::Undefined);
        }
        ("llvm.ctlz", [a, _]) => (width - a.bits()).into(),
        ("llvm.cttz", [a, _]) => a.trailing_zeros().unwrap_or(width).into(),
        ("llvm.ctpop", [a]) => a.count_ones().into(),
        ("llvm.bitreverse", [a]) => reverse(a, bits, 1).into(),
        ("llvm.bswap", [a]) => reverse(a, bits, 8).into(),
        ("llvm.fshl" | "llvm.fshr", &[high, low, count]) => {
            let count = (count % bits).to_u32().unwrap_or_default();
            (((high << bits) | low) >> if name == "llvm.fshl" { bits - count } else { count }).into()
        }
        ("llvm.ptrmask", &[pointer, mask]) => (pointer & mask).into(),
        (_, [a, b, scale]) if name.contains(".fix") => fixed_point(name, bits, a, b, scale)?,
        (_, [a, b]) => {
            let (reading, operation) = parse(name, bits);
            let exact = reading.exact(operation, a, b)?;
            if name.ends_with(".sat") { reading.clamp(exact) } else { exact }
        }
        _ => return Err(NoValue::UnknownOperation),
    };
    Ok(wrap(&number, result_bits))
}

/// Either direction of rounding is allowed. Here a product rounds down, and a quotient toward zero.
fn fixed_point(name: &str, bits: u32, a: &BigUint, b: &BigUint, scale: &BigUint) -> Result<BigInt> {
    let (reading, operation) = parse(name, bits);
    let scale = scale.to_u32().filter(|&scale| scale <= bits - u32::from(reading.is_signed));
    let (a, b, scale) = (reading.number(a), reading.number(b), scale.ok_or(NoValue::Undefined)?);
    let exact = match operation {
        "mul" => (a * b) >> scale,
        "div" => (a << scale).checked_div(&b).ok_or(NoValue::Undefined)?,
        _ => return Err(NoValue::UnknownOperation),
    };
    if name.ends_with(".sat") || reading.holds(&exact) { Ok(reading.clamp(exact)) } else { Err(NoValue::Undefined) }
}

fn reverse(lane: &BigUint, bits: u32, group: u32) -> BigUint {
    (0..bits / group)
        .fold(BigUint::ZERO, |reversed, index| (reversed << group) | ((lane >> (index * group)) & ones(group)))
}

pub fn with_overflow(name: &str, bits: u32, a: &BigUint, b: &BigUint) -> Result<(BigUint, BigUint)> {
    let (reading, operation) = parse(name, bits);
    let exact = reading.exact(operation, a, b)?;
    Ok((wrap(&exact, bits), (!reading.holds(&exact)).into()))
}

pub fn flag_holds(flag: &str, name: &str, [bits, result_bits]: [u32; 2], a: &BigUint, b: &BigUint) -> bool {
    let is_negative = |lane: &BigUint| signed(lane, bits).is_negative();
    let (named, operation) = parse(name, bits);
    let flagged = Reading { bits, is_signed: flag == "nsw" };
    match flag {
        "nsw" | "nuw" if name == "trunc" => Reading { bits: result_bits, ..flagged }.holds(&flagged.number(a)),
        "nsw" | "nuw" => flagged.exact(operation, a, b).is_ok_and(|exact| flagged.holds(&exact)),
        "exact" if operation == "div" => named.exact("rem", a, b).is_ok_and(|rest| rest.is_zero()),
        "exact" => a.trailing_zeros().is_none_or(|zeros| BigUint::from(zeros) >= *b),
        "disjoint" => (a & b).is_zero(),
        "nneg" => !is_negative(a),
        "samesign" => is_negative(a) == is_negative(b),
        _ => false,
    }
}
