//! Logic, shifts and bit fields.

use super::decoder::Decoder;
use crate::error::{Result, invalid};
use crate::modifiers::Modifiers;
use crate::syntax::{Literal, Operand};
use crate::types::{Type, mask};

const NOT_FOUND: u64 = u32::MAX as u64;

pub fn logic(d: &mut Decoder) -> Result<()> {
    let opcode = d.instruction.opcode;
    let ty = d.take_type(if opcode == "cnot" { "b16 b32 b64" } else { "pred b16 b32 b64" })?;
    match opcode {
        "and" => d.compute(ty, &[ty, ty], |[a, b, ..]| a & b),
        "or" => d.compute(ty, &[ty, ty], |[a, b, ..]| a | b),
        "xor" => d.compute(ty, &[ty, ty], |[a, b, ..]| a ^ b),
        "not" => d.compute(ty, &[ty], |[a, ..]| !a),
        _ => d.compute(ty, &[ty], |[a, ..]| (a == 0).into()),
    }
}

pub fn truth_table(d: &mut Decoder) -> Result<()> {
    let ty = d.take_type("b32")?;
    if !matches!(d.operands()?, [_, _, _, _, Operand::Literal(Literal::Integer(0..=255))]) {
        invalid!("the table must be a literal byte");
    }
    d.compute(ty, &[ty; 4], |[a, b, c, table]| look_up(table, [a, b, c]))
}

/// Applies a truth table of eight rows to each bit of three values.
pub fn look_up(table: u64, [a, b, c]: [u64; 3]) -> u64 {
    let input = |value: u64, is_set: u64| if is_set != 0 { value } else { !value };
    let rows = (0..8).filter(|row| (table >> row) & 1 != 0);
    rows.fold(0, |result, row| result | (input(a, row & 4) & input(b, row & 2) & input(c, row & 1)))
}

pub fn shift(d: &mut Decoder) -> Result<()> {
    if d.instruction.opcode == "shl" {
        let ty = d.take_type("b16 b32 b64")?;
        return d.compute(ty, &[ty, Type::U32], |[a, count, ..]| a.unbounded_shl(count as u32));
    }
    let ty = d.take_type("b16 b32 b64 u16 u32 u64 s16 s32 s64")?;
    d.compute(ty, &[ty, Type::U32], move |[a, count, ..]| (ty.number(a) >> count.min(64)) as u64)
}

/// Takes `.clamp` or `.wrap`, which say what a bit count above 31 means.
fn take_count_mode(d: &mut Decoder) -> Result<fn(u64) -> u32> {
    Ok(match d.require(&["clamp", "wrap"])? {
        "clamp" => |count| count.min(32) as u32,
        _ => |count| count as u32 % 32,
    })
}

pub fn funnel_shift(d: &mut Decoder) -> Result<()> {
    let (is_left, limit, ty) = (d.require(&["l", "r"])? == "l", take_count_mode(d)?, d.take_type("b32")?);
    d.compute(ty, &[ty, ty, Type::U32], move |[low, high, count, _]| {
        ((high << 32) | low) >> if is_left { 32 - limit(count) } else { limit(count) }
    })
}

pub fn scan(d: &mut Decoder) -> Result<()> {
    let opcode = d.instruction.opcode;
    let ty = d.take_type(if opcode == "bfind" { "u32 u64 s32 s64" } else { "b32 b64" })?;
    let spare = 64 - ty.bits();
    match opcode {
        "popc" => d.compute(Type::U32, &[ty], |[a, ..]| a.count_ones().into()),
        "clz" => d.compute(Type::U32, &[ty], move |[a, ..]| (a.leading_zeros() - spare).into()),
        "brev" => d.compute(ty, &[ty], move |[a, ..]| a.reverse_bits() >> spare),
        _ => {
            let gives_shift = d.take("shiftamt");
            d.compute(Type::U32, &[ty], move |[a, ..]| match ty.number(a).max(!ty.number(a)).checked_ilog2() {
                Some(position) if gives_shift => (ty.bits() - 1 - position).into(),
                Some(position) => position.into(),
                None => NOT_FOUND,
            })
        }
    }
}

pub fn find_nth(d: &mut Decoder) -> Result<()> {
    let ty = d.take_type("b32")?;
    d.compute(ty, &[ty, Type::U32, Type::S32], |[bits, base, offset, _]| {
        let mut set = (0..32).filter(|position| (bits >> position) & 1 != 0);
        let skipped = (offset as i32).unsigned_abs().saturating_sub(1) as usize;
        let found = match offset as i32 {
            0 => set.find(|&position| position == base),
            1.. => set.filter(|&position| position >= base).nth(skipped),
            _ => set.filter(|&position| position <= base).nth_back(skipped),
        };
        found.unwrap_or(NOT_FOUND)
    })
}

/// The low `length` bits, extended as the type's signedness says.
fn extend(value: u64, length: u32, ty: Type) -> u64 {
    if length == 0 { 0 } else { Type { lane_bits: length.min(64), ..ty }.number(value) as u64 }
}

pub fn field(d: &mut Decoder) -> Result<()> {
    let byte = |value: u64| u32::from(value as u8);
    if d.instruction.opcode == "bfe" {
        let ty = d.take_type("u32 u64 s32 s64")?;
        return d.compute(ty, &[ty, Type::U32, Type::U32], move |[a, start, length, _]| {
            extend(ty.number(a).unbounded_shr(byte(start)) as u64, byte(length), ty)
        });
    }
    let ty = d.take_type("b32 b64")?;
    d.compute(ty, &[ty, ty, Type::U32, Type::U32], move |[field, base, start, length]| {
        let replaced = mask(byte(length)).unbounded_shl(byte(start));
        (base & !replaced) | (field.unbounded_shl(byte(start)) & replaced)
    })
}

pub fn low_bits(d: &mut Decoder) -> Result<()> {
    let limit = take_count_mode(d)?;
    if d.instruction.opcode == "szext" {
        let ty = d.take_type("u32 s32")?;
        return d.compute(ty, &[ty, Type::U32], move |[a, length, ..]| extend(a, limit(length), ty));
    }
    let ty = d.take_type("b32")?;
    d.compute(ty, &[ty, ty], move |[start, length, ..]| mask(limit(length)) << limit(start))
}

pub fn permute(d: &mut Decoder) -> Result<()> {
    let ty = d.take_type("b32")?;
    let selectors = d.take_with(selectors_of);
    d.compute(ty, &[ty; 3], move |[a, b, c, _]| pick_bytes((b << 32) | a, c, selectors))
}

/// Each mode of `prmt` is four selectors of the generic form, of which the operand picks one.
pub fn selectors_of(mode: &str) -> Option<[u64; 4]> {
    match mode {
        "f4e" => Some([0x3210, 0x4321, 0x5432, 0x6543]),
        "b4e" => Some([0x5670, 0x6701, 0x7012, 0x0123]),
        "rc8" => Some([0x0000, 0x1111, 0x2222, 0x3333]),
        "ecl" => Some([0x3210, 0x3211, 0x3222, 0x3333]),
        "ecr" => Some([0x0000, 0x1110, 0x2210, 0x3210]),
        "rc16" => Some([0x1010, 0x3232, 0x1010, 0x3232]),
        _ => None,
    }
}

/// Four bytes, each chosen by four bits of the selector.
pub fn pick_bytes(pool: u64, selector: u64, mode: Option<[u64; 4]>) -> u64 {
    let selector = mode.map_or(selector, |selectors| selectors[selector as usize % 4]);
    let bytes = pool.to_le_bytes();
    let picked = [0, 4, 8, 12].map(|shift| {
        let (byte, spreads_sign) = (bytes[(selector >> shift) as usize % 8], (selector >> shift) & 8 != 0);
        if spreads_sign { (byte as i8 >> 7) as u8 } else { byte }
    });
    u32::from_le_bytes(picked).into()
}
