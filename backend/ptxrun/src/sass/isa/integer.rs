//! Integer arithmetic and logic. Carries go out to predicates, and come in from them under `.X`.

use super::decoder::{Decoder, compute, value};
use crate::error::{Result, invalid};
use crate::isa::{look_up, pick_bytes, selectors_of};
use crate::modifiers::Modifiers;
use crate::sass::code::{Action, Source};
use crate::types::{Class, Type, mask, sign_extend};

/// Takes `.U32`, without which words are signed.
pub fn word_type(d: &mut Decoder) -> Type {
    d.choose(&[("U32", Type::U32), ("S32", Type::S32)]).unwrap_or(Type::S32)
}

pub fn add_three(d: &mut Decoder) -> Result<Action> {
    let results = [d.destination(32)?, d.optional_predicate_destination()?, d.optional_predicate_destination()?];
    let ([(a, one_a), (b, one_b), (c, one_c)], has_carries) = ([d.term(32)?, d.term(32)?, d.term(32)?], d.take("X"));
    let sources = [a, b, c, d.predicate_if(has_carries)?, d.predicate_if(has_carries)?];
    compute(&results, &sources[..if has_carries { 5 } else { 3 }], move |terms| {
        let sum = terms.iter().sum::<u64>() + one_a + one_b + one_c;
        [sum, (sum >> 32 >= 1).into(), (sum >> 32 >= 2).into()]
    })
}

pub fn add(d: &mut Decoder) -> Result<Action> {
    if d.take("16x2") {
        let ty = Type { lanes: 2, ..Type::untyped(16) };
        return value(d.destination(32)?, &[d.word()?, d.word()?], move |[a, b, ..]| {
            ty.each_lane([a, b, 0, 0], |[a, b, ..]| a + b)
        });
    }
    let (result, (a, one_a), (b, one_b)) = (d.destination(32)?, d.term(32)?, d.term(32)?);
    value(result, &[a, b], move |[a, b, ..]| a + b + one_a + one_b)
}

pub fn multiply_add(d: &mut Decoder) -> Result<Action> {
    // nvdisasm adds these where an operand is 0, 1 or a power of two.
    d.take_any(&["MOV", "IADD", "SHL"]);
    let (part, ty, has_carry) = (d.take_any(&["WIDE", "HI"]), word_type(d), d.take("X"));
    let results = [d.destination(if part == Some("WIDE") { 64 } else { 32 })?, d.optional_predicate_destination()?];
    let (bits, shift) = (if part.is_some() { 64 } else { 32 }, if part == Some("HI") { 32 } else { 0 });
    let (a, b, (c, one)) = (d.word()?, d.word()?, d.term(bits)?);
    let sources = [a, b, c, d.predicate_if(has_carry)?];
    compute(&results, &sources[..3 + usize::from(has_carry)], move |[a, b, c, carry, _]| {
        let product = (ty.number(a) as u64).wrapping_mul(ty.number(b) as u64) & mask(bits);
        let sum = u128::from(product) + u128::from(c) + u128::from(carry + one);
        [sum as u64 >> shift, (sum >> bits) as u64, 0]
    })
}

/// One word of `(high:low) << count`, plus another. `low` is always a register, and its `-` or `~` applies after the shift.
pub fn shift_add(d: &mut Decoder) -> Result<Action> {
    let (is_high, has_carry) = (d.take("HI"), d.take("X"));
    let extends = is_high && d.take("SX32");
    let results = [d.destination(32)?, d.optional_predicate_destination()?];
    let ((mut low, one_low), (addend, one)) = (d.term(32)?, d.term(32)?);
    let flip = std::mem::take(&mut low.flip);
    let high = if is_high && !extends { d.word()? } else { Source::ZERO };
    let count = d.literal()? % 32;
    compute(&results, &[low, addend, high, d.predicate_if(has_carry)?], move |[low, addend, high, carry, _]| {
        let shifted = (if extends { sign_extend(low, 32) as u64 } else { (high << 32) | low }) << count;
        let sum = (if is_high { shifted >> 32 } else { shifted & mask(32) } ^ flip) + addend + carry + one_low + one;
        [sum, sum >> 32, 0]
    })
}

/// The least if the predicate is true, and otherwise the greatest.
pub fn extremum(d: &mut Decoder) -> Result<Action> {
    let pair = |class| Type { class, lane_bits: 16, lanes: 2 };
    let ty =
        d.choose(&[("U16x2", pair(Class::Unsigned)), ("S16x2", pair(Class::Signed))]).unwrap_or_else(|| word_type(d));
    let (floor, adds) = (if d.take("RELU") { 0 } else { i128::MIN }, d.opcode == "VIADDMNMX");
    let result = d.destination(32)?;
    let mut operand = || if adds && ty.lanes == 1 { d.term(32) } else { Ok((d.word()?, 0)) };
    let ((a, one_a), (b, one_b)) = (operand()?, operand()?);
    let c = if d.opcode == "VIMNMX" { b } else { d.word()? };
    value(result, &[a, b, c, d.predicate()?], move |[a, b, c, is_least, _]| {
        let pick = if is_least != 0 { i128::min } else { i128::max };
        ty.each_lane([a, b, c, 0], |[a, b, c, _]| {
            let first = if adds { ty.number(a + b + one_a + one_b) } else { pick(ty.number(a), ty.number(b)) };
            pick(first, ty.number(c)).max(floor) as u64
        })
    })
}

pub fn unary(d: &mut Decoder) -> Result<Action> {
    let (result, a) = (d.destination(32)?, d.word()?);
    match d.opcode {
        "IABS" => value(result, &[a], |[a, ..]| (a as i32).unsigned_abs().into()),
        "POPC" => value(result, &[a], |[a, ..]| a.count_ones().into()),
        "BREV" => value(result, &[a], |[a, ..]| a.reverse_bits() >> 32),
        _ => {
            let (ty, gives_shift) = (word_type(d), d.take("SH"));
            value(result, &[a], move |[a, ..]| match ty.number(a).max(!ty.number(a)).checked_ilog2() {
                Some(position) => (if gives_shift { 31 - position } else { position }).into(),
                None => u64::MAX,
            })
        }
    }
}

pub fn distance(d: &mut Decoder) -> Result<Action> {
    let ty = word_type(d);
    value(d.destination(32)?, &[d.word()?, d.word()?, d.word()?], move |[a, b, c, ..]| {
        ty.number(a).abs_diff(ty.number(b)) as u64 + c
    })
}

pub fn dot_product(d: &mut Decoder) -> Result<Action> {
    let (count, first_byte) = match d.require(&["4A", "2A"])? {
        "4A" => (4, 0),
        _ => (2, if d.require(&["LO", "HI"])? == "HI" { 2 } else { 0 }),
    };
    let (Some(left), Some(right)) = (take_integer_type(d), take_integer_type(d)) else { invalid!("needs two types") };
    value(d.destination(32)?, &[d.word()?, d.word()?, d.word()?], move |[a, b, c, ..]| {
        let term = |i| left.number(a >> (i * left.lane_bits)) * right.number(b >> ((first_byte + i) * 8));
        c.wrapping_add((0..count).map(term).sum::<i128>() as u64)
    })
}

pub fn take_integer_type(d: &mut Decoder) -> Option<Type> {
    d.take_with(|name| Type::from_name(&name.to_lowercase()).filter(|ty| ty.is_integer() && ty.lanes == 1))
}

/// The predicate says whether the result is not zero, or the last operand is true.
pub fn logic(d: &mut Decoder) -> Result<Action> {
    d.require(&["LUT"])?;
    let (is_set, result) = (d.optional_predicate_destination()?, d.destination(32)?);
    let (a, b, c, table) = (d.word()?, d.word()?, d.word()?, d.literal()?);
    compute(&[result, is_set], &[a, b, c, d.predicate()?], move |[a, b, c, other, _]| {
        let result = look_up(table, [a, b, c]) & mask(32);
        [result, result | other, 0]
    })
}

/// One word of `high:low`, shifted by at most the width of the type, or with `.W` modulo that.
pub fn funnel_shift(d: &mut Decoder) -> Result<Action> {
    let (is_left, wraps, word_shift) = (d.require(&["L", "R"])? == "L", d.take("W"), if d.take("HI") { 32 } else { 0 });
    let Some(ty) = take_integer_type(d) else { invalid!("needs a type") };
    let (whole, bits) = (Type { lane_bits: 64, ..ty }, u64::from(ty.bits()));
    value(d.destination(32)?, &[d.word()?, d.word()?, d.word()?], move |[low, count, high, ..]| {
        let (pair, count) = (whole.number((high << 32) | low), if wraps { count % bits } else { count.min(bits) });
        (if is_left { pair << count } else { pair >> count }) as u64 >> word_shift
    })
}

pub fn low_bits(d: &mut Decoder) -> Result<Action> {
    let wraps = d.take("W");
    let limit = move |count: u64| (if wraps { count % 32 } else { count.min(32) }) as u32;
    let (result, sources) = (d.destination(32)?, [d.word()?, d.word()?]);
    if d.opcode == "BMSK" {
        return value(result, &sources, move |[start, length, ..]| mask(limit(length)) << limit(start));
    }
    let ty = word_type(d);
    value(result, &sources, move |[a, length, ..]| match limit(length) {
        0 => 0,
        lane_bits => Type { lane_bits, ..ty }.number(a) as u64,
    })
}

/// Narrows a word, or packs two below what fits of a third.
pub fn saturate(d: &mut Decoder) -> Result<Action> {
    let (Some(to), Some(from)) = (take_integer_type(d), take_integer_type(d)) else { invalid!("needs two types") };
    d.require(&["SAT"])?;
    let (result, narrow) = (d.destination(32)?, move |word| to.saturate(from.number(word)));
    if d.opcode == "I2I" {
        return value(result, &[d.word()?], move |[a, ..]| narrow(a));
    }
    value(result, &[d.word()?, d.word()?, d.word()?], move |[high, low, rest, ..]| {
        [high, low].into_iter().fold(rest, |packed, word| (packed << to.bits()) | (narrow(word) & mask(to.bits())))
    })
}

pub fn permute(d: &mut Decoder) -> Result<Action> {
    let mode = d.take_with(|name| selectors_of(&name.to_lowercase()));
    value(d.destination(32)?, &[d.word()?, d.word()?, d.word()?], move |[low, selector, high, ..]| {
        pick_bytes((high << 32) | low, selector, mode)
    })
}
