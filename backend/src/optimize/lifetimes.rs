//! Lets stack variables share memory if their lifetime markers say that they are never live together.

use crate::ir::{Cfg, Function, Value};
use crate::target::op;

/// A bit for each of the variables that take part.
type Live = u64;

/// Also removes the markers.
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
