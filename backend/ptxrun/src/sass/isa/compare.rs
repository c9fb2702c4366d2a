//! Comparison, selection and predicates.

use super::decoder::{Decoder, compute, value};
use super::floating::take_pair;
use super::integer::word_type;
use crate::error::{Result, invalid};
use crate::float::Format;
use crate::isa::{comparison, look_up, pick};
use crate::modifiers::Modifiers;
use crate::sass::code::{Action, Destination, PREDICATES, Place, SINK, Source, UNIFORM_PREDICATES, ZERO};
use crate::types::{Class, Type};

fn take_comparison(d: &mut Decoder, ty: Type) -> Result<impl Fn(u64, u64) -> bool + Copy + use<>> {
    let flushes = ty.format().is_some() && d.take("FTZ");
    match d.take_with(|name| comparison(&name.to_lowercase(), ty, flushes)) {
        Some(holds) => Ok(holds),
        None => invalid!("needs a comparison that suits its type"),
    }
}

/// Takes the operation that joins an outcome with a further predicate.
fn take_join(d: &mut Decoder) -> Result<fn(bool, u64) -> u64> {
    Ok(match d.require(&["AND", "OR", "XOR"])? {
        "AND" => |outcome, other| u64::from(outcome) & other,
        "OR" => |outcome, other| u64::from(outcome) | other,
        _ => |outcome, other| u64::from(outcome) ^ other,
    })
}

/// With `.EX` these are upper words, and where they are equal the outcome is that of the lower ones, which comes last.
pub fn integers(d: &mut Decoder) -> Result<Action> {
    let (ty, is_upper) = (word_type(d), d.take("EX"));
    let (holds, join) = (take_comparison(d, ty)?, take_join(d)?);
    let results = [d.predicate_destination()?, d.predicate_destination()?];
    let sources = [d.word()?, d.word()?, d.predicate()?, d.predicate_if(is_upper)?];
    compute(&results, &sources, move |[a, b, other, lower, _]| {
        let outcome = if is_upper && a == b { lower != 0 } else { holds(a, b) };
        [join(outcome, other), join(!outcome, other), 0]
    })
}

pub fn floats(d: &mut Decoder) -> Result<Action> {
    let (format, join) = (if d.opcode == "DSETP" { Format::F64 } else { Format::F32 }, take_join(d)?);
    let results = match d.opcode {
        "FSET" => [d.destination(32)?, Destination::NONE],
        _ => [d.predicate_destination()?, d.predicate_destination()?],
    };
    let sources = [d.float(format)?, d.float(format)?, d.predicate()?];
    if let Some(is_max) = d.choose(&[("MIN", false), ("MAX", true)]) {
        // Whether to pick the first, and whether both are NaNs.
        return compute(&results, &sources, move |[a, b, other, ..]| {
            let best = pick(format.decode(a), format.decode(b), is_max, false);
            [join(!best.is_nan() && format.encode(best) == a, other), join(best.is_nan(), other), 0]
        });
    }
    let holds = take_comparison(d, Type::scalar(Class::Float(format), format.bits()))?;
    let truth = if d.opcode == "FSET" { d.require(&["BF"]).map(|_| format.encode(1.0))? } else { 1 };
    compute(&results, &sources, move |[a, b, other, ..]| {
        [truth * join(holds(a, b), other), join(!holds(a, b), other), 0]
    })
}

pub fn halves(d: &mut Decoder) -> Result<Action> {
    let (ty, format) = take_pair(d);
    let (holds, join) = (take_comparison(d, ty)?, take_join(d)?);
    let lane =
        move |[a, b, other, ..]: [u64; 5], shift: u32| join(holds((a >> shift) & 0xffff, (b >> shift) & 0xffff), other);
    if d.opcode == "HSET2" {
        let truth = if d.take("BF") { format.encode(1.0) } else { 0xffff };
        return value(d.destination(32)?, &[d.halves(format)?, d.halves(format)?, d.predicate()?], move |operands| {
            truth * (lane(operands, 0) | (lane(operands, 16) << 16))
        });
    }
    let results = [d.predicate_destination()?, d.predicate_destination()?];
    compute(&results, &[d.halves(format)?, d.halves(format)?, d.predicate()?], move |operands| {
        [lane(operands, 0), lane(operands, 16), 0]
    })
}

pub fn select(d: &mut Decoder) -> Result<Action> {
    let result = d.destination(32)?;
    let mut operand = || if d.opcode == "FSEL" { d.float(Format::F32) } else { d.word() };
    let (a, b) = (operand()?, operand()?);
    let flushes = d.opcode == "FSEL" && d.take("FTZ");
    value(result, &[a, b, d.predicate()?], move |[a, b, condition, ..]| {
        let chosen = if condition != 0 { a } else { b };
        if flushes { Format::F32.flush(chosen) } else { chosen }
    })
}

pub fn logic(d: &mut Decoder) -> Result<Action> {
    d.require(&["LUT"])?;
    let results = [d.predicate_destination()?, d.predicate_destination()?];
    let (sources, tables) = ([d.predicate()?, d.predicate()?, d.predicate()?], [d.literal()?, d.literal()?, 0]);
    compute(&results, &sources, move |[a, b, c, ..]| tables.map(|table| look_up(table, [a, b, c]) & 1))
}

/// Takes the operand that names all the predicates of one kind. `unused` is the place of their upper word.
fn all_predicates(d: &mut Decoder, unused: u32) -> Place {
    // nvdisasm's JSON sometimes gives the name as a part of the guard.
    if let ["PR" | "UPR", rest @ ..] = d.operands {
        d.operands = rest;
    }
    if d.opcode.contains('U') { Place::uniform(UNIFORM_PREDICATES, unused) } else { Place::row(PREDICATES, unused) }
}

/// Replaces the bits of one byte that a mask selects.
pub fn save_predicates(d: &mut Decoder) -> Result<Action> {
    let (shift, result) = (d.choose(&[("B1", 8), ("B2", 16), ("B3", 24)]).unwrap_or(0), d.destination(32)?);
    let predicates = all_predicates(d, ZERO);
    value(result, &[Source::plain(predicates), d.word()?, d.word()?], move |[predicates, rest, chosen, ..]| {
        (rest & !((chosen & 0xff) << shift)) | ((predicates & chosen & 0x7f) << shift)
    })
}

pub fn restore_predicates(d: &mut Decoder) -> Result<Action> {
    let place = all_predicates(d, SINK);
    let sources = [
        Source::plain(Place { high: ZERO, ..place }),
        d.integer(8)?,
        if d.operands.is_empty() { Source::fixed(0xff) } else { d.word()? },
    ];
    value(Destination { place, bit: None }, &sources, |[old, new, chosen, ..]| (old & !chosen) | (new & chosen))
}
