//! Floating-point arithmetic.
//!
//! Approximate instructions stay within the manual's error bounds but are not correctly rounded, so that one used in
//! place of an exact instruction shows.

use std::num::FpCategory;

use super::decoder::Decoder;
use crate::error::{Error, Result, invalid};
use crate::float::{self, Format, Rounding};
use crate::modifiers::Modifiers;
use crate::types::{Type, mask};

const ALL: &str = "f16 f16x2 bf16 bf16x2 f32 f64";

/// A format with what an instruction does to its values on their way in and out.
#[derive(Clone, Copy)]
pub struct Mode {
    pub format: Format,
    pub flushes: bool,
    /// To the range from 0 to 1.
    pub saturates: bool,
    /// Negative results become zero.
    pub rectifies: bool,
}

impl Mode {
    pub fn plain(format: Format) -> Mode {
        Mode { format, flushes: false, saturates: false, rectifies: false }
    }

    fn take(d: &mut Decoder, types: &str) -> Result<(Type, Mode)> {
        let ty = d.take_type(types)?;
        let format = ty.format().ok_or_else(|| Error::invalid("needs a floating-point type"))?;
        Ok((ty, Mode { flushes: d.take("ftz"), ..Mode::plain(format) }))
    }

    fn flushed(self, bits: u64) -> u64 {
        if self.flushes { self.format.flush(bits) } else { bits }
    }

    pub fn read(self, bits: u64) -> f64 {
        self.format.decode(self.flushed(bits))
    }

    pub fn finish(self, bits: u64) -> u64 {
        let bits = self.flushed(bits);
        if !self.saturates && !self.rectifies {
            return bits;
        }
        match self.format.decode(bits) {
            value if value.is_nan() && self.rectifies => bits,
            value if value > 1.0 && self.saturates => self.format.encode(1.0),
            value if value > 0.0 => bits,
            _ => 0,
        }
    }

    pub fn write(self, value: f64) -> u64 {
        self.finish(self.format.encode(value))
    }
}

pub fn arithmetic(d: &mut Decoder) -> Result<()> {
    let opcode = d.instruction.opcode;
    let (arity, types) = match opcode {
        "rcp" | "sqrt" => (1, "f32 f64"),
        "div" => (2, "f32 f64"),
        "mad" => (3, "f32 f64"),
        _ => (if opcode == "fma" { 3 } else { 2 }, "f16 f16x2 bf16 bf16x2 f32 f32x2 f64"),
    };
    let is_divisive = matches!(opcode, "div" | "rcp" | "sqrt");
    if is_divisive && d.modifiers.iter().any(|name| ["approx", "full"].contains(name)) {
        return approximation(d);
    }
    let (ty, mut mode) = Mode::take(d, types)?;
    mode.saturates = !is_divisive && d.take("sat");
    mode.rectifies = opcode == "fma" && d.take("relu");
    let rounding = match d.take_rounding("") {
        None if is_divisive || arity == 3 => invalid!("needs a rounding mode"),
        rounding => rounding.unwrap_or(Rounding::NearestEven),
    };
    if ty.lane_bits == 16 && rounding != Rounding::NearestEven {
        invalid!("half precision only rounds to nearest");
    }
    // In mixed precision, a second type is that of all operands but the last.
    let is_mixed = matches!(opcode, "add" | "sub" | "fma")
        && ty.lane_bits == 32
        && d.modifiers.iter().any(|name| name.ends_with("f16"));
    let leading = if is_mixed { Mode::take(d, "f16 bf16")? } else { (ty, mode) };
    let sources = [0, 1, 2].map(|index| if index + 1 < arity { leading } else { (ty, mode) });
    let (types, modes) = (sources.map(|(ty, _)| ty), sources.map(|(_, mode)| mode));
    let operation = rounded(opcode, mode, rounding);
    let lane = move |operands: [u64; 4]| operation([0, 1, 2].map(|index| modes[index].read(operands[index])));
    d.compute(ty, &types[..arity], move |operands| ty.each_lane(operands, lane))
}

/// The correctly rounded operation that PTX calls `opcode`.
pub fn rounded(opcode: &str, mode: Mode, rounding: Rounding) -> impl Fn([f64; 3]) -> u64 + Copy + use<> {
    type Exact = fn([f64; 3], Rounding) -> float::Unrounded;
    let (in_double, exact): (fn([f64; 3]) -> f64, Exact) = match opcode {
        "add" => (|[a, b, _]| a + b, |[a, b, _], rounding| float::multiply_add(a, 1.0, b, rounding)),
        "sub" => (|[a, b, _]| a - b, |[a, b, _], rounding| float::multiply_add(a, 1.0, -b, rounding)),
        "mul" => (|[a, b, _]| a * b, |[a, b, _], _| float::multiply(a, b)),
        "div" => (|[a, b, _]| a / b, |[a, b, _], _| float::divide(a, b)),
        "rcp" => (|[a, ..]| 1.0 / a, |[a, ..], _| float::divide(1.0, a)),
        "sqrt" => (|[a, ..]| a.sqrt(), |[a, ..], _| float::square_root(a)),
        _ => (|[a, b, c]| a.mul_add(b, c), |[a, b, c], rounding| float::multiply_add(a, b, c, rounding)),
    };
    // A double has over twice the digits of the others, so rounding through it is harmless for all but `fma`.
    let is_fused = matches!(opcode, "fma" | "mad");
    let goes_through_double = rounding == Rounding::NearestEven && (!is_fused || mode.format == Format::F64);
    move |values| {
        if goes_through_double {
            return mode.write(in_double(values));
        }
        mode.finish(mode.format.round(exact(values, rounding), rounding))
    }
}

pub fn approximation(d: &mut Decoder) -> Result<()> {
    let opcode = d.instruction.opcode;
    let accuracy = d.require(if opcode == "div" { &["approx", "full"] } else { &["approx"] })?;
    let (ty, mode) = Mode::take(
        d,
        match opcode {
            "rcp" | "rsqrt" => "f32 f64",
            "ex2" | "tanh" => "f16 f16x2 bf16 bf16x2 f32",
            _ => "f32",
        },
    )?;
    if opcode == "div" {
        let flushes_reciprocal = accuracy == "approx";
        return d.compute(ty, &[ty, ty], move |[a, b, ..]| {
            let reciprocal = f64::from_bits((1.0 / mode.read(b)).to_bits() & !mask(29));
            let is_lost = flushes_reciprocal && reciprocal.abs() < f32::MIN_POSITIVE.into();
            mode.write(mode.read(a) * if is_lost { reciprocal * 0.0 } else { reciprocal })
        });
    }
    let function: fn(f64) -> f64 = match opcode {
        "rcp" => f64::recip,
        "sqrt" => f64::sqrt,
        "rsqrt" => |a| a.sqrt().recip(),
        "sin" => f64::sin,
        "cos" => f64::cos,
        "lg2" => f64::log2,
        "ex2" => f64::exp2,
        _ => f64::tanh,
    };
    // The fast double-precision forms read and write only the upper word.
    let used = if mode.format == Format::F64 && mode.flushes { !mask(32) } else { u64::MAX };
    let truncates = matches!(opcode, "rcp" | "sqrt");
    d.compute_lanes(ty, 1, move |[a, ..]| {
        let value = function(mode.read(a & used));
        let nearest = mode.format.encode(value);
        let overshoots = mode.format.decode(nearest).is_finite() && mode.format.decode(nearest).abs() > value.abs();
        mode.finish(nearest - u64::from(truncates && overshoots)) & used
    })
}

/// The lesser or greater, where -0 is below +0 and a NaN loses unless `keeps_nan`.
pub fn pick(a: f64, b: f64, is_max: bool, keeps_nan: bool) -> f64 {
    match (a.is_nan(), b.is_nan()) {
        (false, false) if a.total_cmp(&b).is_gt() == is_max => a,
        (false, false) => b,
        _ if keeps_nan => f64::NAN,
        (true, _) => b,
        (false, true) => a,
    }
}

pub fn extremum(d: &mut Decoder) -> Result<()> {
    let arity = if d.instruction.operands.len() == 4 { 3 } else { 2 };
    let (ty, mode) = Mode::take(d, if arity == 3 { "f32" } else { ALL })?;
    let (is_max, keeps_nan) = (d.instruction.opcode == "max", mode.format != Format::F64 && d.take("NaN"));
    let (xors_signs, ignores_signs) = (arity == 2 && d.take("xorsign"), d.take("abs"));
    let sign_bit = mode.format.sign_bit();
    d.compute_lanes(ty, arity, move |operands| {
        let values = operands.map(|bits| mode.read(if ignores_signs { bits & !sign_bit } else { bits }));
        let best = values[1..arity].iter().fold(values[0], |best, &value| pick(best, value, is_max, keeps_nan));
        mode.write(if xors_signs && (operands[0] ^ operands[1]) & sign_bit != 0 { -best } else { best })
    })
}

pub fn sign(d: &mut Decoder) -> Result<()> {
    let opcode = d.instruction.opcode;
    let (ty, mode) = Mode::take(d, if opcode == "copysign" { "f32 f64" } else { ALL })?;
    let sign_bit = mode.format.sign_bit();
    match opcode {
        "copysign" => d.compute(ty, &[ty, ty], move |[sign, size, ..]| (sign & sign_bit) | (size & !sign_bit)),
        "neg" => d.compute_lanes(ty, 1, move |[a, ..]| mode.write(-mode.read(a))),
        _ => d.compute_lanes(ty, 1, move |[a, ..]| match mode.read(a) {
            // The manual has `abs.f64` pass a NaN through, sign and all.
            value if value.is_nan() && mode.format == Format::F64 => a,
            value => mode.write(value.abs()),
        }),
    }
}

pub fn classify(d: &mut Decoder) -> Result<()> {
    use FpCategory::{Infinite, Nan, Normal, Subnormal, Zero};
    let accepted: &[FpCategory] =
        match d.require(&["finite", "infinite", "number", "notanumber", "normal", "subnormal"])? {
            "finite" => &[Zero, Subnormal, Normal],
            "infinite" => &[Infinite],
            "number" => &[Zero, Subnormal, Normal, Infinite],
            "notanumber" => &[Nan],
            // The manual counts zeros as normal.
            "normal" => &[Zero, Normal],
            _ => &[Subnormal],
        };
    let ty = d.take_type("f32 f64")?;
    d.compute(Type::PRED, &[ty], move |[a, ..]| {
        let category = if ty.bits() == 32 { f32::from_bits(a as u32).classify() } else { f64::from_bits(a).classify() };
        accepted.contains(&category).into()
    })
}
