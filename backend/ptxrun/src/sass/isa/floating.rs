//! Floating-point arithmetic and conversions.

use std::f64::consts::TAU;

use super::decoder::{Decoder, value};
use super::integer::take_integer_type;
use crate::error::{Result, invalid};
use crate::float::{self, Format, Rounding};
use crate::isa::{Mode, pick, rounded};
use crate::modifiers::Modifiers;
use crate::sass::code::{Action, Source};
use crate::types::{Class, Type, mask};

const FORMATS: &[(&str, Format)] = &[
    ("F16", Format::F16),
    ("BF16", Format::BF16),
    ("TF32", Format::TF32),
    ("F32", Format::F32),
    ("F64", Format::F64),
    ("E4M3", Format::E4M3),
    ("E5M2", Format::E5M2),
];

fn take_rounding(d: &mut Decoder) -> Rounding {
    d.choose(&[("RZ", Rounding::Zero), ("RM", Rounding::Down), ("RP", Rounding::Up)]).unwrap_or(Rounding::NearestEven)
}

fn take_integer_rounding(d: &mut Decoder) -> Rounding {
    let modes = [("TRUNC", Rounding::Zero), ("FLOOR", Rounding::Down), ("CEIL", Rounding::Up)];
    d.choose(&modes).unwrap_or(Rounding::NearestEven)
}

fn take_mode(d: &mut Decoder, format: Format) -> Mode {
    Mode { flushes: d.take("FTZ"), saturates: d.take("SAT"), ..Mode::plain(format) }
}

/// Takes `.BF16_V2`, without which a register holds two halves.
pub fn take_pair(d: &mut Decoder) -> (Type, Format) {
    let format = if d.take("BF16_V2") { Format::BF16 } else { Format::F16 };
    (Type { class: Class::Float(format), lane_bits: 16, lanes: 2 }, format)
}

/// PTX's name for what an opcode such as `FADD` or `HFMA2` does, and how many operands it has.
fn operation_of(opcode: &str) -> (&'static str, usize) {
    match &opcode[1..4] {
        "ADD" => ("add", 2),
        "MUL" => ("mul", 2),
        _ => ("fma", 3),
    }
}

pub fn arithmetic(d: &mut Decoder) -> Result<Action> {
    let format = if d.opcode.starts_with('D') { Format::F64 } else { Format::F32 };
    let (mode, (name, arity)) = (take_mode(d, format), operation_of(d.opcode));
    let scales = [("D8", 0.125), ("D4", 0.25), ("D2", 0.5), ("M2", 2.0), ("M4", 4.0), ("M8", 8.0)];
    let scale = if d.opcode == "FMUL" { d.choose(&scales).unwrap_or(1.0) } else { 1.0 };
    let (rounding, result) = (take_rounding(d), d.destination(format.bits())?);
    let sources: Vec<_> = (0..arity).map(|_| d.float(format)).collect::<Result<_>>()?;
    if d.opcode == "FFMA" && rounding == Rounding::NearestEven && !mode.flushes {
        // The commonest instruction of all, which the host does many times faster.
        let single = |bits: u64| f32::from_bits(bits as u32);
        return value(result, &sources, move |[a, b, c, ..]| {
            mode.write(single(a).mul_add(single(b), single(c)).into())
        });
    }
    let operation = rounded(name, mode, rounding);
    value(result, &sources, move |[a, b, c, ..]| operation([mode.read(a) * scale, mode.read(b), mode.read(c)]))
}

pub fn half_arithmetic(d: &mut Decoder) -> Result<Action> {
    // This picks the pipeline.
    d.take("MMA");
    let ((ty, format), (name, arity), widens) =
        (take_pair(d), operation_of(d.opcode), d.opcode == "HADD2" && d.take("F32"));
    let (mode, result) = (Mode { rectifies: d.take("RELU"), ..take_mode(d, format) }, d.destination(32)?);
    let sources: Vec<_> = (0..arity).map(|_| d.halves(format)).collect::<Result<_>>()?;
    let operation =
        rounded(name, if widens { Mode { format: Format::F32, ..mode } } else { mode }, Rounding::NearestEven);
    let lane = move |[a, b, c, _]: [u64; 4]| operation([a, b, c].map(|bits| mode.read(bits & mask(16))));
    value(
        result,
        &sources,
        move |[a, b, c, ..]| if widens { lane([a, b, c, 0]) } else { ty.each_lane([a, b, c, 0], lane) },
    )
}

/// The lesser if the predicate is true, and otherwise the greater.
pub fn extremum(d: &mut Decoder) -> Result<Action> {
    let result = d.destination(32)?;
    let (ty, format) = if d.opcode == "FMNMX" { (Type::B32, Format::F32) } else { take_pair(d) };
    let (mode, keeps_nan) = (Mode { flushes: d.take("FTZ"), ..Mode::plain(format) }, d.take("NAN"));
    let (xors_signs, has_third) = (d.take("XORSIGN"), d.opcode == "VHMNMX");
    let mut operand = || {
        let source = if ty.lanes == 1 { d.float(format) } else { d.halves(format) }?;
        // `.XORSIGN` always comes with `|…|`, and needs the signs that this would clear.
        Result::<_>::Ok(Source { keep: source.keep | ((source.keep << u32::from(xors_signs)) & mask(32)), ..source })
    };
    let (a, b) = (operand()?, operand()?);
    let c = if has_third { operand()? } else { b };
    value(result, &[a, b, c, d.predicate()?], move |[a, b, c, is_least, _]| {
        ty.each_lane([a, b, c, 0], |[a, b, c, _]| {
            let [x, y, z] = [a, b, c].map(|bits| if xors_signs { mode.read(bits).abs() } else { mode.read(bits) });
            let best = pick(pick(x, y, is_least == 0, keeps_nan), z, is_least == 0, keeps_nan);
            mode.write(if xors_signs && (a ^ b) & format.sign_bit() != 0 { -best } else { best })
        })
    })
}

/// The hardware's tables are not public, so this gives the nearest value, which is within their error. The sequences
/// that ptxas builds on them for exact division and square roots then give the same bits.
pub fn approximation(d: &mut Decoder) -> Result<Action> {
    let name = d.require(&["RCP", "RSQ", "RCP64H", "RSQ64H", "SQRT", "EX2", "LG2", "SIN", "COS", "TANH"])?;
    let function: fn(f64) -> f64 = match name {
        "RCP" | "RCP64H" => f64::recip,
        "RSQ" | "RSQ64H" => |a| a.sqrt().recip(),
        "SQRT" => f64::sqrt,
        "EX2" => f64::exp2,
        "LG2" => f64::log2,
        // The angle is in turns.
        "SIN" => |a| (a % 1.0 * TAU).sin(),
        "COS" => |a| (a % 1.0 * TAU).cos(),
        _ => f64::tanh,
    };
    let result = d.destination(32)?;
    if name.ends_with("64H") {
        // These read and write the upper word of a double.
        let mode = Mode { flushes: true, ..Mode::plain(Format::F64) };
        return value(result, &[d.upper_word()?], move |[a, ..]| mode.write(function(mode.read(a << 32))) >> 32);
    }
    let format = d.choose(&[("F16", Format::F16), ("BF16", Format::BF16)]).unwrap_or(Format::F32);
    let mode = Mode { flushes: name != "TANH" && format != Format::F16, ..Mode::plain(format) };
    value(result, &[d.float(format)?], move |[a, ..]| mode.write(function(mode.read(a))))
}

/// Whether the short sequence for `a / b` could overflow or lose bits, so that the long one must run.
pub fn check_division(d: &mut Decoder) -> Result<Action> {
    value(d.predicate_destination()?, &[d.float(Format::F32)?, d.float(Format::F32)?], |[a, b, ..]| {
        let [a, b] = [a, b].map(|bits| i32::from((bits >> 23) as u8) - 127);
        (!((-102..128).contains(&a) && (-125..125).contains(&b) && (-124..127).contains(&(a - b)))).into()
    })
}

/// A conversion flushes only singles.
fn conversion_mode(format: Format, flushes: bool) -> Mode {
    Mode { flushes: flushes && format == Format::F32, ..Mode::plain(format) }
}

pub fn between_floats(d: &mut Decoder) -> Result<Action> {
    let (to, flushes) = (d.choose(FORMATS).unwrap_or(Format::F32), d.take("FTZ"));
    let from = if d.opcode == "FRND" { to } else { d.choose(FORMATS).unwrap_or(Format::F32) };
    let (result, source) = (d.destination(to.bits())?, d.float(from)?);
    let [to, from] = [to, from].map(|format| conversion_mode(format, flushes));
    if d.opcode == "FRND" {
        let rounding = take_integer_rounding(d);
        return value(result, &[source], move |[a, ..]| to.write(rounding.to_integer(from.read(a))));
    }
    let rounding = take_rounding(d);
    value(result, &[source], move |[a, ..]| to.finish(to.format.round(from.read(a).into(), rounding)))
}

/// Converts two values into one register. A pair of bytes gets the lower half of a last operand above it.
pub fn pack(d: &mut Decoder) -> Result<Action> {
    let (Some(to), Some(from)) = (d.choose(FORMATS), d.choose(FORMATS)) else { invalid!("needs two formats") };
    let form = d.require(&["PACK_AB", "PACK_AB_MERGE_C", "MERGE_C", "PACK_B", "UNPACK_B", "UNPACK_B_MERGE_C"])?;
    let (mode, stays_finite) = (Mode { rectifies: d.take("RELU"), ..Mode::plain(to) }, d.take("SATFINITE"));
    let rounding = take_rounding(d);
    let convert = move |bits: u64| {
        let rounded = to.round(from.decode(bits & mask(from.bits())).into(), rounding);
        mode.finish(if stays_finite { to.make_finite(rounded) } else { rounded })
    };
    let result = d.destination(32)?;
    let (high, low) = match form {
        "PACK_B" if to == Format::TF32 => {
            return value(result, &[d.float(from)?], move |[a, ..]| convert(a) << (32 - to.bits()));
        }
        "PACK_AB" | "PACK_AB_MERGE_C" => (d.float(from)?, d.float(from)?),
        "MERGE_C" => {
            return value(result, &[d.float(from)?, d.word()?], move |[low, rest, ..]| {
                (rest & !mask(16)) | convert(low)
            });
        }
        "PACK_B" => invalid!("needs .TF32"),
        _ => {
            let pair = d.integer(2 * from.bits())?;
            (Source { shift: pair.shift + from.bits(), ..pair }, pair)
        }
    };
    let rest = if form.ends_with("MERGE_C") { d.integer(16)? } else { Source::ZERO };
    value(result, &[high, low, rest], move |[high, low, rest, ..]| {
        (rest << 16) | (convert(high) << to.bits()) | convert(low)
    })
}

pub fn to_integer(d: &mut Decoder) -> Result<Action> {
    let (to, from) = (take_integer_type(d).unwrap_or(Type::S32), d.choose(FORMATS).unwrap_or(Format::F32));
    let (mode, rounding) = (conversion_mode(from, d.take("FTZ")), take_integer_rounding(d));
    let for_nan = if d.take("NTZ") { 0 } else { 1 << (to.bits() - 1) };
    value(d.destination(to.bits())?, &[d.float(from)?], move |[a, ..]| match mode.read(a) {
        value if value.is_nan() => for_nan,
        value => to.saturate(rounding.to_integer(value) as i128),
    })
}

pub fn from_integer(d: &mut Decoder) -> Result<Action> {
    let (to, from) = (d.choose(FORMATS).unwrap_or(Format::F32), take_integer_type(d).unwrap_or(Type::S32));
    let rounding = take_rounding(d);
    value(d.destination(to.bits())?, &[d.integer(from.bits())?], move |[a, ..]| {
        to.round(float::Unrounded::from(from.number(a)), rounding)
    })
}
