//! Finds the accesses of each stack variable, or what keeps it in memory.

use std::ops::Range;

use tdgen_rules::Type;

use crate::analysis::pointers::{Bases, Derived};
use crate::ir::{Block, Cfg, Function, StackSlot, Value};
use crate::target::{ORDERED, op};

#[derive(Clone)]
pub struct Access {
    pub value: Value,
    pub block: Block,
    pub slot: u32,
    /// Among all accesses, in the order of `cfg`.
    pub place: u32,
    /// Empty for a lifetime marker.
    pub bytes: Range<u32>,
    pub ty: Type,
}

/// For each variable, a use that keeps it in memory, with the place of its address among the operands.
type Escapes = Vec<Option<(Value, usize)>>;

/// The accesses and lifetime markers of the variables whose addresses go nowhere else, in the order of `cfg`.
pub fn find_accesses(function: &Function, cfg: &Cfg) -> (Vec<Access>, Escapes) {
    if function.slots.is_empty() {
        return Default::default();
    }
    let (mut bases, mut phis) = (Bases::empty(function), Vec::new());
    let (mut accesses, mut escapes) = (Vec::with_capacity(4 * function.slots.len()), vec![None; function.slots.len()]);
    let mut visit = |bases: &Bases, block: Block, value: Value| {
        let (inst, operands) = (&function[value], function.operands(value));
        for (position, &operand) in operands.iter().enumerate() {
            let Derived { base, offset } = bases.of(operand);
            if function[base].op != op::STACK_SLOT {
                continue;
            }
            let (slot, place) = (function[base].data as u32, accesses.len() as u32);
            let ty = if inst.op == op::STORE { function[operands[0]].ty } else { inst.ty };
            let end = offset.and_then(|offset| u32::try_from(offset).ok()?.checked_add(ty.bytes()));
            match (inst.op, position, end.filter(|&end| u64::from(end) <= function.slots[slot as usize].size)) {
                (op::LIFETIME_START | op::LIFETIME_END, ..) => {
                    accesses.push(Access { value, block, slot, place, bytes: 0..0, ty })
                }
                (op::LOAD, 0, Some(end)) | (op::STORE, 1, Some(end)) if !inst.traits().has(ORDERED) => {
                    accesses.push(Access { value, block, slot, place, bytes: end - ty.bytes()..end, ty })
                }
                _ => _ = escapes[slot as usize].get_or_insert((value, position)),
            }
        }
    };
    for &block in &cfg.order {
        for &value in function.body(block) {
            if function[value].op == op::PHI {
                phis.extend(function[value].ty.is_pointer().then_some((block, value)));
            } else if !bases.derive(function, value) {
                visit(&bases, block, value);
            }
        }
    }
    // Their operands may come after them.
    phis.into_iter().for_each(|(block, phi)| visit(&bases, block, phi));
    accesses.retain(|access| escapes[access.slot as usize].is_none());
    (accesses, escapes)
}

/// Each variable that is left, with a use of it and the reason.
pub fn why_not_promoted(function: &Function, cfg: &Cfg) -> Vec<(StackSlot, Value, &'static str)> {
    let (mut accesses, escapes) = find_accesses(function, cfg);
    let reason = |user: Value, position| match (function[user].op, position) {
        (op::LOAD, _) | (op::STORE, 1) if function[user].traits().has(ORDERED) => "this access is volatile or atomic",
        (op::LOAD, _) | (op::STORE, 1) => "this access has no constant offset within it",
        (op::STORE, _) => "its address is stored here",
        (op::CALL | op::INLINE_ASM, _) => "its address is passed here",
        (op::PHI | op::SELECT, _) => "its address is one of several here",
        (op::MEMCPY | op::MEMMOVE | op::MEMSET, _) => "this copy or fill is too long, or of no constant length",
        _ => "its address is used here",
    };
    let escaping = function
        .slots
        .iter()
        .zip(escapes)
        .filter_map(|(&slot, escape)| escape.map(|(user, position)| (slot, user, reason(user, position))));
    accesses.retain(|access| !access.bytes.is_empty());
    accesses.sort_by_key(|access| access.slot);
    accesses.dedup_by_key(|access| access.slot);
    let costly = "promoting it would take too wide a value or too many phis, or is not done at this level";
    escaping.chain(accesses.iter().map(|access| (function.slots[access.slot as usize], access.value, costly))).collect()
}
