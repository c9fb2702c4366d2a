//! Operations on one lane of a float.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float as Arithmetic, FloatConvert, Round};

use super::integer::{Reading, signed, wrap};
use super::{Float, NoValue, Result, Scalar, Value};

/// Evaluates an expression in which `$F` names the arithmetic of a format.
macro_rules! in_format {
    ($format:expr, $F:ident => $body:expr) => {
        in_format!($format, $F, $body, Half BFloat Single Double Quad)
    };
    ($format:expr, $F:ident, $body:expr, $($name:ident)*) => {
        match $format {
            $(Float::$name => {
                type $F = $name;
                $body
            })*
        }
    };
}

fn decode<F: Arithmetic>(lane: &BigUint) -> F {
    F::from_bits(lane.to_u128().unwrap_or_default())
}

fn convert<From: FloatConvert<To>, To: Arithmetic>(value: From) -> To {
    value.convert(&mut false).value
}

impl Float {
    /// The bits of the significand, with the implicit one.
    pub fn precision(self) -> u32 {
        in_format!(self, F => F::PRECISION as u32)
    }

    pub fn is_nan(self, lane: &BigUint) -> bool {
        in_format!(self, F => decode::<F>(lane).is_nan())
    }

    pub fn is_infinite(self, lane: &BigUint) -> bool {
        in_format!(self, F => decode::<F>(lane).is_infinite())
    }

    pub fn is_subnormal(self, lane: &BigUint) -> bool {
        in_format!(self, F => decode::<F>(lane).is_denormal())
    }

    /// The bits of the nearest value of this format.
    pub fn nearest(self, value: f64) -> BigUint {
        self.narrow(convert(Double::from_bits(value.to_bits().into())))
    }

    pub fn to_f64(self, lane: &BigUint) -> f64 {
        f64::from_bits(convert::<_, Double>(self.widen(lane)).to_bits() as u64)
    }

    /// Exact, as `fp128` holds the values of every format.
    fn widen(self, lane: &BigUint) -> Quad {
        in_format!(self, F => convert(decode::<F>(lane)))
    }

    fn narrow(self, value: Quad) -> BigUint {
        in_format!(self, F => convert::<_, F>(value).to_bits().into())
    }

    /// The nearest value to `number * 2^exponent`, rounded once.
    fn round(self, number: &BigInt, exponent: i32) -> BigUint {
        let dropped = number.bits().saturating_sub(u64::from(self.precision()) + 8);
        let is_inexact = number.trailing_zeros().is_some_and(|zeros| zeros < dropped);
        let kept = (number.magnitude() >> dropped).to_u128().unwrap_or_default() | u128::from(is_inexact);
        let magnitude = Quad::from_u128(kept).value.scalbn(exponent + dropped as i32);
        self.narrow(if *number < BigInt::ZERO { -magnitude } else { magnitude })
    }
}

/// A finite value as `number * 2^exponent`.
fn split(value: Quad) -> (BigInt, i32) {
    let exponent = if value.is_zero() { 0 } else { value.ilogb() - (Quad::PRECISION as i32 - 1) };
    (value.scalbn(-exponent).to_i128(128).value.into(), exponent)
}

pub fn from_integer(name: &str, bits: u32, format: Float, lane: &BigUint) -> Result<BigUint> {
    match name {
        "sitofp" | "uitofp" => Ok(format.round(&Reading { bits, is_signed: name == "sitofp" }.number(lane), 0)),
        _ => Err(NoValue::UnknownOperation),
    }
}

pub fn scale(values: &Value, exponents: &Value) -> Result<Vec<BigUint>> {
    let (Some(Scalar::Float(format)), Some(Scalar::Int(bits))) = (values.ty.scalar(), exponents.ty.scalar()) else {
        return Err(NoValue::UnknownOperation);
    };
    let lane = |(lane, exponent)| {
        let exponent = Reading { bits: 20, is_signed: true }.clamp(signed(exponent, bits)).to_i32().unwrap_or_default();
        in_format!(format, F => decode::<F>(lane).scalbn(exponent).to_bits().into())
    };
    Ok(values.lanes.iter().zip(&exponents.lanes).map(lane).collect())
}

/// The lanes of both results of `frexp` or `modf`. An exponent that is left open is zero.
pub fn take_apart(name: &str, values: &Value) -> Result<Vec<BigUint>> {
    let Some(Scalar::Float(format)) = values.ty.scalar() else { return Err(NoValue::UnknownOperation) };
    let parts = |lane| {
        let value = format.widen(lane);
        if name == "llvm.frexp" {
            let exponent = if value.is_finite_non_zero() { value.ilogb() + 1 } else { 0 };
            return (format.narrow(value.scalbn(-exponent)), wrap(&exponent.into(), 32));
        }
        let integral = value.round_to_integral(Round::TowardZero).value;
        let fraction = if value.is_infinite() { Quad::ZERO } else { (value - integral).value };
        (format.narrow(fraction.copy_sign(value)), format.narrow(integral))
    };
    let (first, second): (Vec<_>, Vec<_>) = values.lanes.iter().map(parts).unzip();
    Ok([first, second].concat())
}

pub fn on_lane(name: &str, format: Float, to: Scalar, operands: &[&BigUint]) -> Result<BigUint> {
    let first = format.widen(operands[0]);
    match (name, to, operands) {
        ("fpext" | "fptrunc", Scalar::Float(to), [_]) => Ok(to.narrow(first)),
        ("llvm.sqrt", _, [_]) => Ok(square_root(format, first)),
        ("llvm.is.fpclass", _, [a, classes]) => Ok(classes.bit(in_format!(format, F => class(decode::<F>(a)))).into()),
        (_, Scalar::Int(bits), [_]) => to_integer(name, first, bits),
        (_, Scalar::Int(_), [_, b]) => compare(name, first.partial_cmp(&format.widen(b))).map(BigUint::from),
        _ => in_format!(format, F => {
            let operands: Vec<F> = operands.iter().map(|lane| decode(lane)).collect();
            arithmetic(name, &operands).map(|result| result.to_bits().into())
        }),
    }
}

fn arithmetic<F: Arithmetic>(name: &str, operands: &[F]) -> Result<F> {
    Ok(match (name.trim_start_matches("llvm."), operands) {
        ("fneg", &[a]) => -a,
        ("fabs", &[a]) => a.abs(),
        ("canonicalize" | "arithmetic.fence", &[a]) => a,
        ("copysign", &[a, b]) => a.copy_sign(b),
        ("fadd", &[a, b]) => (a + b).value,
        ("fsub", &[a, b]) => (a - b).value,
        ("fmul", &[a, b]) => (a * b).value,
        ("fdiv", &[a, b]) => (a / b).value,
        ("frem", &[a, b]) => a.c_fmod(b).value.copy_sign(a),
        // The second need not be fused, but may.
        ("fma" | "fmuladd", &[a, b, c]) => a.mul_add(b, c).value,
        ("floor", &[a]) => a.round_to_integral(Round::TowardNegative).value,
        ("ceil", &[a]) => a.round_to_integral(Round::TowardPositive).value,
        ("trunc", &[a]) => a.round_to_integral(Round::TowardZero).value,
        ("round", &[a]) => a.round_to_integral(Round::NearestTiesToAway).value,
        ("rint" | "nearbyint" | "roundeven", &[a]) => a.round_to_integral(Round::NearestTiesToEven).value,
        ("minnum" | "maxnum" | "minimumnum" | "maximumnum", &[nan, other] | &[other, nan]) if nan.is_nan() => other,
        ("minimum" | "minnum" | "minimumnum", &[a, b]) => a.minimum(b),
        ("maximum" | "maxnum" | "maximumnum", &[a, b]) => a.maximum(b),
        _ => return Err(NoValue::UnknownOperation),
    })
}

fn square_root(format: Float, value: Quad) -> BigUint {
    if !value.is_finite_non_zero() || value.is_negative() {
        return format.narrow(if value < Quad::ZERO { Quad::NAN } else { value });
    }
    let (number, exponent) = split(value);
    let shift = 160 + (exponent & 1);
    let square = number << shift;
    let root = square.sqrt();
    format.round(&(&root * 2 + u8::from(&root * &root != square)), (exponent - shift) / 2 - 1)
}

/// The value's bit in the mask of `llvm.is.fpclass`.
fn class<F: Arithmetic>(value: F) -> u64 {
    let from_zero = match value {
        _ if value.is_nan() => return (!value.is_signaling()).into(),
        _ if value.is_zero() => 0,
        _ if value.is_denormal() => 1,
        _ if value.is_finite() => 2,
        _ => 3,
    };
    if value.is_negative() { 5 - from_zero } else { 6 + from_zero }
}

fn compare(name: &str, order: Option<Ordering>) -> Result<bool> {
    // A predicate's position has a bit for each of equal, greater, less and unordered.
    let predicates = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true";
    let accepted = predicates.split(' ').position(|predicate| name.strip_prefix("fcmp ") == Some(predicate));
    let outcome = match order {
        Some(Ordering::Equal) => 1,
        Some(Ordering::Greater) => 2,
        Some(Ordering::Less) => 4,
        None => 8,
    };
    Ok(accepted.ok_or(NoValue::UnknownOperation)? & outcome != 0)
}

fn to_integer(name: &str, value: Quad, bits: u32) -> Result<BigUint> {
    let rounding = match name {
        "fptosi" | "fptoui" | "llvm.fptosi.sat" | "llvm.fptoui.sat" => Round::TowardZero,
        "llvm.lround" | "llvm.llround" => Round::NearestTiesToAway,
        "llvm.lrint" | "llvm.llrint" => Round::NearestTiesToEven,
        _ => return Err(NoValue::UnknownOperation),
    };
    let number = if value.is_finite() {
        let (number, exponent) = split(value.round_to_integral(rounding).value);
        if exponent < 0 { number >> -exponent } else { number << exponent }
    } else {
        BigInt::from(if value.is_nan() {
            0
        } else if value.is_negative() {
            -1
        } else {
            1
        }) << bits
    };
    let reading = Reading { bits, is_signed: !name.contains("fptoui") };
    if !name.ends_with(".sat") && (value.is_nan() || !reading.holds(&number)) {
        return Err(NoValue::Undefined);
    }
    Ok(wrap(&reading.clamp(number), bits))
}
