//! The stack variables that stay in memory.

use crate::ir::{Block, Cfg, Function, Value};
use crate::target::{CONVENTIONS, op};
use crate::unit::Unit;

/// A bit for each of the variables that take part.
type Live = u64;

/// Lets variables share memory if their lifetime markers say that they are never live together, and removes those.
pub fn share_stack_slots(function: &mut Function, cfg: &Cfg) {
    let is_marker =
        |function: &Function, value: Value| matches!(function[value].op, op::LIFETIME_START | op::LIFETIME_END);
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
    slots.truncate(Live::BITS as usize);

    let (mut conflicts, mut on_entry) = (vec![0; slots.len()], vec![None; function.block_count()]);
    let mut pending = if slots.len() > 1 { vec![(cfg.order[0], 0)] } else { Vec::new() };
    while let Some((block, arriving)) = pending.pop() {
        let mut live: Live = on_entry[block.index()].unwrap_or(0) | arriving;
        if on_entry[block.index()].replace(live) == Some(live) {
            continue;
        }
        for &marker in function.body(block).iter().filter(|&&value| is_marker(function, value)) {
            let Some(index) = slots.iter().position(|&slot| slot == marked(marker)) else { continue };
            live &= !(1 << index);
            if function[marker].op == op::LIFETIME_START {
                conflicts[index] |= live;
                live |= 1 << index;
            }
        }
        pending.extend(function.successors(block).map(|next| (next, live)));
    }

    // Each host is the largest of its guests. It has them as bits, and all that they conflict with.
    let mut hosts: Vec<(Value, Live, Live)> = Vec::new();
    for (index, &slot) in slots.iter().enumerate() {
        let Some(host) =
            hosts.iter_mut().find(|(_, guests, against)| guests & conflicts[index] == 0 && against & 1 << index == 0)
        else {
            hosts.push((slot, 1 << index, conflicts[index]));
            continue;
        };
        *host = (host.0, host.1 | 1 << index, host.2 | conflicts[index]);
        let [own, shared] = [slot, host.0].map(|slot| function[slot].data as usize);
        function.slots[shared].alignment = function.slots[shared].alignment.max(function.slots[own].alignment);
        function.replace(slot, host.0);
    }
    let markers: Vec<bool> =
        (0..function.value_count()).map(|index| is_marker(function, Value(index as u32))).collect();
    cfg.order.iter().for_each(|&block| function.retain(block, |value| !markers[value.index()]));
    function.resolve_all();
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
