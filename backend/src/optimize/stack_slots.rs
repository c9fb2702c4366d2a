//! The stack variables that stay in memory.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::ir::{Block, Cfg, Function, Value};
use crate::limits;
use crate::target::{CONVENTIONS, op};
use crate::unit::Unit;

/// Only the largest so many take part, which keeps the time linear.
const MOST_SHARING: usize = 1024;

/// Lets variables share memory if their lifetime markers say that they are never live together, and removes those.
pub fn share_stack_slots(function: &mut Function, cfg: &Cfg) {
    if function.slots.is_empty() {
        return;
    }
    let mut is_used = vec![false; function.value_count()];
    let users = function.instructions().filter(|&value| !is_marker(function, value));
    users.for_each(|value| function.operands(value).iter().for_each(|operand| is_used[operand.index()] = true));
    let marked = |marker: Value| Value(function[marker].data as u32);
    let mut slots: Vec<Value> =
        function.instructions().filter(|&value| function[value].op == op::LIFETIME_START).map(marked).collect();
    slots.retain(|slot| is_used[slot.index()]);
    slots.sort_unstable_by_key(|&slot| (std::cmp::Reverse(function.slots[function[slot].data as usize].size), slot));
    slots.dedup();
    slots.truncate(MOST_SHARING);

    let conflicts = find_conflicts(function, cfg, &slots).unwrap_or_default();
    // Each host is the largest of its guests. It has them as bits, and all that they conflict with.
    let mut hosts: Vec<(Value, FixedBitSet, FixedBitSet)> = Vec::new();
    for (index, (&slot, conflicts)) in slots.iter().zip(conflicts).enumerate() {
        let Some(host) =
            hosts.iter_mut().find(|(_, guests, against)| guests.is_disjoint(&conflicts) && !against[index])
        else {
            hosts.push((slot, FixedBitSet::from_iter([index]), conflicts));
            continue;
        };
        host.1.grow_and_insert(index);
        host.2.union_with(&conflicts);
        let [own, shared] = [slot, host.0].map(|slot| function[slot].data as usize);
        function.slots[shared].alignment = function.slots[shared].alignment.max(function.slots[own].alignment);
        function.replace(slot, host.0);
    }
    let markers: Vec<bool> =
        (0..function.value_count()).map(|index| is_marker(function, Value(index as u32))).collect();
    cfg.order.iter().for_each(|&block| function.retain(block, |value| !markers[value.index()]));
    function.resolve_all();
}

fn is_marker(function: &Function, value: Value) -> bool {
    matches!(function[value].op, op::LIFETIME_START | op::LIFETIME_END)
}

/// For each variable, those that may be live where it starts. Gives up where that would be quadratic.
fn find_conflicts(function: &Function, cfg: &Cfg, slots: &[Value]) -> Option<Vec<FixedBitSet>> {
    let indices: FxHashMap<u64, usize> = slots.iter().enumerate().map(|(index, slot)| (slot.0.into(), index)).collect();
    let (none, mut effort) = (FixedBitSet::with_capacity(slots.len()), limits::effort(function.value_count()));
    let (mut conflicts, mut on_entry) = (vec![none.clone(); slots.len()], vec![None; function.block_count()]);
    let mut pending = if slots.len() > 1 { vec![(cfg.order[0], none)] } else { Vec::new() };
    while let Some((block, mut live)) = pending.pop() {
        on_entry[block.index()].iter().for_each(|known| live.union_with(known));
        if on_entry[block.index()].replace(live.clone()).as_ref() == Some(&live) {
            continue;
        }
        effort = effort.checked_sub(function.body(block).len() + function.successors(block).count())?;
        for &marker in function.body(block).iter().filter(|&&value| is_marker(function, value)) {
            let Some(&index) = indices.get(&function[marker].data) else { continue };
            live.remove(index);
            if function[marker].op == op::LIFETIME_START {
                conflicts[index].union_with(&live);
                live.insert(index);
            }
        }
        pending.extend(function.successors(block).map(|next| (next, live.clone())));
    }
    Some(conflicts)
}

/// With short pointers, takes each variable's address in full and cuts it, as llc does. Otherwise ptxas moves small
/// arrays with variable indices into registers, which costs libdevice's `sinf` a third more of them.
pub fn cut_slot_addresses(unit: Unit, function: &mut Function) {
    let (short, bits) = (unit.pointer(CONVENTIONS.local), unit.pointer(CONVENTIONS.generic).bits());
    if function.slots.is_empty() || short.bits() == bits {
        return;
    }
    let (full, mut steps) = (tdgen_rules::Type::pointer(CONVENTIONS.local, bits), Vec::new());
    for slot in (0..function.value_count() as u32).map(Value) {
        if function[slot].op == op::STACK_SLOT {
            let address = function.create(op::STACK_SLOT, full, &[], function[slot].data);
            let number = function.create(op::BITCAST, full.as_ints(), &[address], 0);
            let low = function.create(op::TRUNC, short.as_ints(), &[number], 0);
            function.redefine(slot, op::BITCAST, &[low], 0);
            steps.extend([number, low, slot]);
        }
    }
    function.prepend(Block::ENTRY, &steps);
}
