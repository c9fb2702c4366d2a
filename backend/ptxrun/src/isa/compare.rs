//! Comparison and selection.

use std::cmp::Ordering;

use super::decoder::Decoder;
use super::floating::Mode;
use crate::code::SINK;
use crate::error::{Result, invalid};
use crate::modifiers::Modifiers;
use crate::types::{Class, Type};

const SELECTABLE: &str = "b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64";
const COMPARABLE: &str = "b16 b32 b64 u16 u32 u64 s16 s32 s64 f16 f16x2 bf16 bf16x2 f32 f64";

const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

/// The outcomes for which a comparison holds, if the type has it.
fn outcomes(name: &str, class: Class) -> Option<u8> {
    Some(match (name, class) {
        ("eq", _) => EQUAL,
        ("ne", _) => LESS | GREATER,
        (_, Class::Bits) => return None,
        ("lt", _) | ("lo", Class::Unsigned) => LESS,
        ("le", _) | ("ls", Class::Unsigned) => LESS | EQUAL,
        ("gt", _) | ("hi", Class::Unsigned) => GREATER,
        ("ge", _) | ("hs", Class::Unsigned) => GREATER | EQUAL,
        ("num", Class::Float(_)) => LESS | EQUAL | GREATER,
        ("nan", Class::Float(_)) => UNORDERED,
        (_, Class::Float(_)) => UNORDERED | outcomes(name.strip_suffix('u')?, Class::Signed)?,
        _ => return None,
    })
}

/// Takes the comparison's modifiers, and gives it as a function of two lanes.
fn take_comparison(d: &mut Decoder, ty: Type) -> Result<impl Fn(u64, u64) -> bool + Copy + use<>> {
    let flushes = ty.format().is_some() && d.take("ftz");
    match d.take_with(|name| comparison(name, ty, flushes)) {
        Some(holds) => Ok(holds),
        None => invalid!("needs a comparison that suits its type"),
    }
}

/// The comparison of this name as a function of two lanes, if the type has it.
pub fn comparison(name: &str, ty: Type, flushes: bool) -> Option<impl Fn(u64, u64) -> bool + Copy + use<>> {
    let accepted = outcomes(name, ty.class)?;
    let mode = ty.format().map(|format| Mode { flushes, ..Mode::plain(format) });
    Some(move |a, b| {
        let order = match mode {
            Some(mode) => mode.read(a).partial_cmp(&mode.read(b)),
            None => Some(ty.number(a).cmp(&ty.number(b))),
        };
        let outcome = match order {
            Some(Ordering::Less) => LESS,
            Some(Ordering::Equal) => EQUAL,
            Some(Ordering::Greater) => GREATER,
            None => UNORDERED,
        };
        accepted & outcome != 0
    })
}

pub fn set(d: &mut Decoder) -> Result<()> {
    let result = match d.instruction.opcode {
        "set" => d.take_type("u16 u32 s16 s32 f16 f16x2 bf16 bf16x2 f32")?,
        _ => Type::PRED,
    };
    let ty = d.take_type(COMPARABLE)?;
    let holds = take_comparison(d, ty)?;
    let combiner = d.take_any(&["and", "or", "xor"]);
    let combine: fn(bool, bool) -> bool = match combiner {
        Some("and") => |a, b| a & b,
        Some("or") => |a, b| a | b,
        _ => |a, b| a ^ b,
    };
    let sources = &[ty, ty, Type::PRED][..2 + usize::from(combiner.is_some())];
    if result != Type::PRED {
        let truth = result.format().map_or(u64::MAX, |format| format.encode(1.0));
        return d.compute(result, sources, move |operands| {
            ty.each_lane(operands, |[a, b, ..]| if combine(holds(a, b), operands[2] != 0) { truth } else { 0 })
        });
    }
    let (destinations, sources) = d.result_and_sources(sources)?;
    let [first, second] = d.destination_pair(destinations, result)?;
    // The second predicate takes the upper lanes' result, or else the complement.
    let second_value = (second != SINK).then(|| {
        d.temporary(&sources, move |[a, b, c, _]| {
            let outcome = if ty.lanes == 2 { holds(a >> ty.lane_bits, b >> ty.lane_bits) } else { !holds(a, b) };
            combine(outcome, c != 0).into()
        })
    });
    d.emit_compute(first, 1, &sources, move |[a, b, c, _]| combine(holds(a, b), c != 0).into());
    if let Some(value) = second_value {
        d.emit_copy(second, 1, value);
    }
    Ok(())
}

pub fn select(d: &mut Decoder) -> Result<()> {
    let ty = d.take_type(SELECTABLE)?;
    if d.instruction.opcode == "selp" {
        return d.compute(ty, &[ty, ty, Type::PRED], |[a, b, condition, _]| if condition != 0 { a } else { b });
    }
    let tested = d.take_type("s32 f32")?;
    d.modifiers.push("ge");
    let is_at_least = take_comparison(d, tested)?;
    d.compute(ty, &[ty, ty, tested], move |[a, b, c, _]| if is_at_least(c, 0) { a } else { b })
}
