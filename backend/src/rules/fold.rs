//! The values of integer operations on constants of up to 64 bits. This also computes the constants of expansions.

use tdgen_rules::{Op, Query, Type};

use crate::analysis::known_bits::{known_ones, possible_ones};
use crate::ir::{Function, Value, sign_extend};
use crate::target::op;

/// The result's bits, of which the caller keeps as many as its type has.
#[inline]
pub fn fold(function: &Function, query: Query, operands: &[Value]) -> Option<u64> {
    let (&first, &last) = (operands.first()?, operands.last()?);
    if query.op == op::POSSIBLE_ONES {
        return Some(possible_ones(function, first));
    }
    if query.op == op::KNOWN_ONES {
        return Some(known_ones(function, first));
    }
    let (a, b, ty) = (function.known(first)?, function.known(last)?, function[first].ty);
    if operands.len() > 2 || query.types[0].bits() > 64 {
        return None;
    }
    fold_bits(query.op, ty, a, b)
}

/// `ty` is that of `a`. An operation with one operand ignores `b`.
pub fn fold_bits(op: Op, ty: Type, a: u64, b: u64) -> Option<u64> {
    match op {
        op::REINTERPRET => return Some(a),
        op::AND => return Some(a & b),
        op::OR => return Some(a | b),
        op::XOR => return Some(a ^ b),
        _ if ty.is_vector() => return None,
        _ => {}
    }
    let width = ty.bits();
    let (x, y, distance) = (sign_extend(a, width), sign_extend(b, width), b.min(64) as u32);
    Some(match op {
        op::ADD | op::PTRADD => a.wrapping_add(b),
        op::SUB => a.wrapping_sub(b),
        op::MUL => a.wrapping_mul(b),
        op::UMUL_HIGH => ((u128::from(a) * u128::from(b)) >> width) as u64,
        op::SCALED_QUOTIENT => (u128::from(a) << width).checked_div(b.into()).unwrap_or(0) as u64,
        op::UDIV => a.checked_div(b)?,
        op::UREM => a.checked_rem(b)?,
        op::SDIV => x.checked_div(y)? as u64,
        op::SREM => x.checked_rem(y)? as u64,
        op::SHL | op::SHL_BY => a.unbounded_shl(distance),
        op::LSHR | op::LSHR_BY => a.unbounded_shr(distance),
        op::ASHR | op::ASHR_BY => x.unbounded_shr(distance) as u64,
        op::UMIN => a.min(b),
        op::UMAX => a.max(b),
        op::SMIN => x.min(y) as u64,
        op::SMAX => x.max(y) as u64,
        op::ABS => x.unsigned_abs(),
        op::EQ => (a == b).into(),
        op::NE => (a != b).into(),
        op::ULT => (a < b).into(),
        op::ULE => (a <= b).into(),
        op::UGT => (a > b).into(),
        op::UGE => (a >= b).into(),
        op::SLT => (x < y).into(),
        op::SLE => (x <= y).into(),
        op::SGT => (x > y).into(),
        op::SGE => (x >= y).into(),
        op::ZEXT | op::TRUNC => a,
        op::SEXT | op::ANYEXT => x as u64,
        op::JOIN if width <= 32 => a | b << width,
        op::EXTRACT_BYTE => a.unbounded_shr(8 * distance),
        op::HIGH_HALF => a >> (width / 2),
        op::COUNT_ONES => a.count_ones().into(),
        op::LEADING_ZEROS => (a.leading_zeros() + width - 64).into(),
        op::TRAILING_ZEROS => a.trailing_zeros().min(width).into(),
        _ => return None,
    })
}
