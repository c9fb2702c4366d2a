//! Which bits of an integer can be one.

use tdgen_rules::Op;

use crate::ir::{Function, Value, mask};
use crate::target::op;

const DEPTH: u32 = 6;

/// For an integer of up to 64 bits.
pub fn possible_ones(function: &Function, value: Value) -> u64 {
    ones(function, value, DEPTH)
}

/// All bits up to the highest one.
fn smeared(bits: u64) -> u64 {
    u64::MAX.unbounded_shr(bits.leading_zeros())
}

fn step_of(function: &Function, counter: Value, next: Value) -> Option<u64> {
    match (function[next].op, function.operands(next)) {
        (op::ADD, &[own, step]) if own == counter => function.known(step),
        _ => None,
    }
}

fn ones(function: &Function, value: Value, depth: u32) -> u64 {
    let inst = &function[value];
    let all = mask(inst.ty.bits());
    if inst.op == op::CONSTANT {
        return inst.data;
    }
    if depth == 0 || !inst.ty.is_int() || inst.ty.bits() > 64 {
        return all;
    }
    let of = |operand: Value| ones(function, operand, depth - 1);
    let distance = |operand: Value| function.known(operand).map(|distance| distance.min(64) as u32);
    let is_small = |operand: Value| of(operand) <= mask(function[operand].ty.bits() - 1);
    all & match (inst.op, function.operands(value)) {
        (op::AND, &[a, b]) => of(a) & of(b),
        (op::OR | op::XOR | op::SELECT, &[.., a, b]) => of(a) | of(b),
        (op::ZEXT | op::TRUNC, &[a]) => of(a),
        (op::SEXT, &[a]) if is_small(a) => of(a),
        (op::SHL | op::SHL_BY, &[a, b]) => distance(b).map_or(all, |distance| of(a).unbounded_shl(distance)),
        (op::LSHR | op::LSHR_BY, &[a, b]) => {
            distance(b).map_or_else(|| smeared(of(a)), |distance| of(a).unbounded_shr(distance))
        }
        (op::SEXT, &[a]) => !mask(of(a).trailing_zeros()),
        (op::ADD, &[a, b]) => {
            let (a, b) = (of(a), of(b));
            smeared(a.saturating_add(b)) & !mask((a | b).trailing_zeros())
        }
        (op::MUL, &[a, b]) => {
            let (a, b) = (of(a), of(b));
            smeared(a.saturating_mul(b)) & !mask(a.trailing_zeros() + b.trailing_zeros())
        }
        // A counter keeps the low zeros of its start and its step.
        (op::PHI, &[start, _, next, _] | &[next, _, start, _]) if step_of(function, value, next).is_some() => {
            !mask((of(start) | step_of(function, value, next).unwrap_or(1)).trailing_zeros())
        }
        (op::UMIN, &[a, b]) => smeared(of(a).min(of(b))),
        (op::UMAX, &[a, b]) => of(a) | of(b),
        (op, _) => mask(result_bits(function, op)),
    }
}

/// How many low bits of an operation's result can be one, whatever its operands.
pub fn result_bits(function: &Function, op: Op) -> u32 {
    let own = function.narrow_result.filter(|&(narrow, _)| narrow == op).map_or(u8::MAX, |(_, bits)| bits);
    own.min(function.target.operation(op).result_bits).into()
}

/// The bits that are one for certain, in an integer of up to 64 bits.
pub fn known_ones(function: &Function, value: Value) -> u64 {
    certain_ones(function, value, DEPTH)
}

fn certain_ones(function: &Function, value: Value, depth: u32) -> u64 {
    let inst = &function[value];
    if depth == 0 || inst.op == op::CONSTANT {
        return function.known(value).unwrap_or(0);
    }
    let of = |operand: Value| certain_ones(function, operand, depth - 1);
    let distance = |operand: Value| function.known(operand).map_or(64, |distance| distance.min(64) as u32);
    let ones = match (inst.op, function.operands(value)) {
        (op::OR, &[a, b]) => of(a) | of(b),
        (op::AND | op::SELECT, &[.., a, b]) => of(a) & of(b),
        (op::ZEXT | op::SEXT | op::TRUNC, &[a]) => of(a),
        (op::SHL | op::SHL_BY, &[a, b]) => of(a).unbounded_shl(distance(b)),
        (op::LSHR | op::LSHR_BY, &[a, b]) => of(a).unbounded_shr(distance(b)),
        _ => 0,
    };
    ones & mask(inst.ty.bits())
}
