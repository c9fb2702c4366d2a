//! Integer arithmetic.

use super::decoder::{Decoder, Operation};
use crate::code::{CARRY, Step};
use crate::error::Result;
use crate::memory::JUNK;
use crate::modifiers::Modifiers;
use crate::types::{Type, mask};

const SCALARS: &str = "u16 u32 u64 s16 s32 s64";
const SCALARS_AND_PAIRS: &str = "u16 u32 u64 s16 s32 s64 u16x2 s16x2";
const WITH_CARRY: &str = "u32 u64 s32 s64";

pub fn sum(d: &mut Decoder) -> Result<()> {
    let opcode = d.instruction.opcode;
    let sign: i128 = if opcode.starts_with("sub") { -1 } else { 1 };
    if uses_carry(d) {
        let ty = d.take_type(WITH_CARRY)?;
        return carry_chain(d, ty, 2, sign, |[a, ..]| a);
    }
    if d.take("sat") {
        let ty = d.take_type("s32")?;
        return d.compute(ty, &[ty, ty], move |[a, b, ..]| ty.saturate(ty.number(a) + sign * ty.number(b)));
    }
    let ty = d.take_type(if opcode == "add" { SCALARS_AND_PAIRS } else { SCALARS })?;
    d.compute_lanes(ty, 2, move |[a, b, ..]| a.wrapping_add(b.wrapping_mul(sign as u64)))
}

fn uses_carry(d: &Decoder) -> bool {
    d.instruction.opcode.ends_with('c') || d.modifiers.contains(&"cc")
}

/// `first_term ± (last source + carry)`. The hardware subtracts by adding the complement, so the flag is the inverse of
/// the borrow, as a chain that mixes sums and differences shows.
fn carry_chain(d: &mut Decoder, ty: Type, arity: usize, sign: i128, first_term: impl Operation) -> Result<()> {
    let (result, sources) = d.result_and_sources(&[ty; 3][..arity])?;
    let (destination, bits) = (d.destination(result, ty)?, ty.bits());
    let first = d.builder.new_slot(0);
    d.emit_compute(first, bits, &sources, first_term);
    let carry = if d.instruction.opcode.ends_with('c') { CARRY } else { d.builder.constant((sign < 0).into()) };
    let (terms, flip) = ([first, sources[arity - 1], carry], if sign < 0 { mask(bits) } else { 0 });
    let total = move |[a, b, carry, _]: [u64; 4]| u128::from(a) + u128::from(b ^ flip) + u128::from(carry);
    let low = d.temporary(&terms, move |terms| total(terms) as u64);
    if d.take("cc") {
        d.emit_compute(CARRY, 1, &terms, move |terms| (total(terms) >> bits) as u64);
    }
    d.emit_copy(destination, bits, low);
    Ok(())
}

pub fn product(d: &mut Decoder) -> Result<()> {
    let opcode = d.instruction.opcode;
    let (adds, is_24_bit) = (opcode.starts_with("mad"), opcode.ends_with("24"));
    let is_chained = adds && !is_24_bit && uses_carry(d);
    let part = d.require(if is_24_bit || is_chained { &["lo", "hi"] } else { &["lo", "hi", "wide"] })?;
    let saturates = adds && part == "hi" && !is_chained && d.take("sat");
    let ty = d.take_type(match part {
        _ if saturates => "s32",
        _ if is_24_bit => "u32 s32",
        _ if is_chained => WITH_CARRY,
        "wide" => "u16 u32 s16 s32",
        _ => SCALARS,
    })?;
    let (factor, high_shift) = if is_24_bit { (Type { lane_bits: 24, ..ty }, 16) } else { (ty, ty.bits()) };
    let shift = if part == "hi" { high_shift } else { 0 };
    let multiply = move |[a, b, ..]: [u64; 4]| (factor.number(a).wrapping_mul(factor.number(b)) >> shift) as u64;
    if is_chained {
        return carry_chain(d, ty, 3, 1, multiply);
    }
    let result = if part == "wide" { Type { lane_bits: 2 * ty.lane_bits, ..ty } } else { ty };
    let sources = &[ty, ty, result][..2 + usize::from(adds)];
    if saturates {
        return d.compute(ty, sources, move |x| ty.saturate(ty.number(multiply(x)) + ty.number(x[2])));
    }
    d.compute(result, sources, move |x| multiply(x).wrapping_add(x[2]))
}

pub fn quotient(d: &mut Decoder) -> Result<()> {
    let ty = d.take_type(SCALARS)?;
    let [_, _, divisor] = d.operands()?;
    let divisor = d.source(divisor, ty)?;
    d.builder.emit(Step::CheckDivisor(divisor));
    let operation = if d.instruction.opcode == "div" { i128::checked_div } else { i128::checked_rem };
    // Dividing by zero gives an unspecified value and no trap, so a compiler may speculate it.
    d.compute(ty, &[ty, ty], move |[a, b, ..]| {
        operation(ty.number(a), ty.number(b)).map_or(JUNK, |result| result as u64)
    })
}

pub fn magnitude(d: &mut Decoder) -> Result<()> {
    match d.instruction.opcode {
        opcode @ ("abs" | "neg") => {
            let ty = d.take_type("s16 s32 s64")?;
            let operation = if opcode == "abs" { i128::abs } else { i128::wrapping_neg };
            d.compute(ty, &[ty], move |[a, ..]| operation(ty.number(a)) as u64)
        }
        "sad" => {
            let ty = d.take_type(SCALARS)?;
            d.compute(ty, &[ty; 3], move |[a, b, c, _]| c.wrapping_add(ty.number(a).abs_diff(ty.number(b)) as u64))
        }
        opcode => {
            let least = if d.take("relu") { 0 } else { i128::MIN };
            let ty = d.take_type(if least == 0 { "s32 s16x2" } else { SCALARS_AND_PAIRS })?;
            let pick = if opcode == "min" { i128::min } else { i128::max };
            d.compute_lanes(ty, 2, move |[a, b, ..]| pick(ty.number(a), ty.number(b)).max(least) as u64)
        }
    }
}

pub fn dot_product(d: &mut Decoder) -> Result<()> {
    let (count, first_byte) = match d.instruction.opcode {
        "dp4a" => (4, 0),
        _ => (2, if d.require(&["lo", "hi"])? == "hi" { 2 } else { 0 }),
    };
    let (left, right) = (d.take_type("u32 s32")?, d.take_type("u32 s32")?);
    let (left_lane, right_lane) = (Type { lane_bits: 32 / count, ..left }, Type { lane_bits: 8, ..right });
    d.compute(Type::U32, &[left, right, Type::U32], move |[a, b, c, _]| {
        let term =
            |i| left_lane.number(a >> (i * left_lane.lane_bits)) * right_lane.number(b >> ((first_byte + i) * 8));
        c.wrapping_add((0..count).map(term).sum::<i128>() as u64)
    })
}
