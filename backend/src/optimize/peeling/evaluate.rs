//! Works out short integer expressions ahead of time, from the values that some phis will have.
//!
//! Stack variables get made-up addresses, so a result is only a forecast of what folding will find.

use crate::ir::{Function, Value, mask};
use crate::rules::fold_bits;
use crate::target::op;

const DEPTH: u32 = 6;

pub fn evaluate(function: &Function, phis: &[(Value, u64)], value: Value) -> Option<u64> {
    within(function, phis, value, DEPTH)
}

fn within(function: &Function, phis: &[(Value, u64)], value: Value, depth: u32) -> Option<u64> {
    let given = || phis.iter().find(|&&(phi, _)| phi == value).map(|&(_, bits)| bits);
    if let Some(bits) = function.known(value).or_else(given) {
        return Some(bits);
    }
    let (inst, operands) = (&function[value], function.operands(value));
    match (inst.op, operands) {
        // Any address will do that no other variable has.
        (op::STACK_SLOT, _) => return Some((inst.data + 1) << 20),
        (op::ADDRSPACECAST | op::BITCAST | op::FREEZE, &[same]) if depth > 0 => {
            return within(function, phis, same, depth - 1);
        }
        (op::SELECT, &[condition, then, otherwise]) if depth > 0 => {
            let chosen = if within(function, phis, condition, depth - 1)? == 1 { then } else { otherwise };
            return within(function, phis, chosen, depth - 1);
        }
        _ => {}
    }
    if depth == 0
        || !(inst.ty.is_int() || inst.ty.is_pointer())
        || inst.ty.bits() > 64
        || !matches!(operands.len(), 1 | 2)
    {
        return None;
    }
    let first = within(function, phis, operands[0], depth - 1)?;
    let second = operands.get(1).map_or(Some(first), |&second| within(function, phis, second, depth - 1))?;
    Some(fold_bits(inst.op, function[operands[0]].ty, first, second)? & mask(inst.ty.bits()))
}
