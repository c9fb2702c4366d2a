//! Stack colouring: variables share memory if neither is live where the other's lifetime starts.
//!
//! That is sound only if the markers tell the whole truth about a variable. So one takes no part if it has a marker
//! that covers only some of it, or if it is used where its markers say that it is dead. None does if a marker might
//! concern any variable.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::analysis::pointers::{Bases, Derived};
use crate::ir::{Block, Cfg, Function, Value};
use crate::support::limits;
use crate::target::op;

/// Only the largest so many take part, which keeps the time linear.
const MOST_SHARING: usize = 1024;

/// Variables that share the memory of the first and largest.
struct Colour {
    first: Value,
    members: FixedBitSet,
    /// Those that may be live where a member starts.
    interference: FixedBitSet,
}

/// Also removes the lifetime markers.
pub fn share_stack_slots(function: &mut Function, cfg: &Cfg) {
    if !function.may_have(&[op::LIFETIME_START, op::LIFETIME_END]) {
        return;
    }
    let markers = function.find_all(|value| is_marker(function, value));
    if markers.is_empty() {
        return;
    }
    let bases = Bases::new(function, cfg.instructions(function));
    let slots = wholly_marked(function, &bases, &markers).unwrap_or_default();
    let mut colours: Vec<Colour> = Vec::new();
    for (index, interference) in find_interference(function, cfg, &bases, &slots).into_iter().flatten().enumerate() {
        let Some(interference) = interference else { continue };
        let fits = |colour: &&mut Colour| colour.members.is_disjoint(&interference) && !colour.interference[index];
        let Some(colour) = colours.iter_mut().find(fits) else {
            colours.push(Colour { first: slots[index], members: FixedBitSet::from_iter([index]), interference });
            continue;
        };
        colour.members.grow_and_insert(index);
        colour.interference.union_with(&interference);
        let [own, shared] = [slots[index], colour.first].map(|slot| function[slot].data as usize);
        function.slots[shared].alignment = function.slots[shared].alignment.max(function.slots[own].alignment);
        function.replace(slots[index], colour.first);
    }
    function.remove(&markers);
    function.resolve_all();
}

fn is_marker(function: &Function, value: Value) -> bool {
    matches!(function[value].op, op::LIFETIME_START | op::LIFETIME_END)
}

/// The variables that can take part, from the largest down.
fn wholly_marked(function: &Function, bases: &Bases, markers: &[Value]) -> Option<Vec<Value>> {
    let size = |slot: Value| function.slots[function[slot].data as usize].size;
    let (mut slots, mut is_partial) = (Vec::new(), vec![false; function.slots.len()]);
    for &marker in markers {
        let Derived { base, offset } = bases.of(function.operands(marker)[0]);
        match function[base].op {
            op::STACK_SLOT => {
                is_partial[function[base].data as usize] |= offset != Some(0) || function[marker].data < size(base);
                slots.extend((function[marker].op == op::LIFETIME_START).then_some(base));
            }
            op::ARGUMENT | op::SYMBOL | op::PARAMETER | op::CONSTANT | op::UNDEFINED | op::STACK_ALLOCATE => {}
            _ => return None,
        }
    }
    slots.retain(|&slot| !is_partial[function[slot].data as usize]);
    slots.sort_unstable_by_key(|&slot| (std::cmp::Reverse(size(slot)), slot));
    slots.dedup();
    slots.truncate(MOST_SHARING);
    (slots.len() > 1).then_some(slots)
}

/// For each variable, those that may be live where it starts, or nothing if it is used while it is dead. This is a
/// forward data-flow analysis, which gives up where it would be quadratic.
fn find_interference(
    function: &Function,
    cfg: &Cfg,
    bases: &Bases,
    slots: &[Value],
) -> Option<Vec<Option<FixedBitSet>>> {
    slots.first()?;
    let indices: FxHashMap<Value, usize> = slots.iter().copied().zip(0..).collect();
    let index_of = |pointer: Value| {
        Some(bases.of(pointer).base)
            .filter(|&base| function[base].op == op::STACK_SLOT)
            .and_then(|base| indices.get(&base).copied())
    };
    let step = |live: &mut FixedBitSet, value: Value| {
        let index = is_marker(function, value).then(|| index_of(function.operands(value)[0]))??;
        live.set(index, function[value].op == op::LIFETIME_START);
        live[index].then_some(index)
    };
    let (none, mut effort) = (FixedBitSet::with_capacity(slots.len()), limits::effort(function.value_count()));
    let mut on_entry: Vec<Option<FixedBitSet>> = vec![None; function.block_count()];
    let mut pending = vec![(Block::ENTRY, none.clone())];
    while let Some((block, mut live)) = pending.pop() {
        on_entry[block.index()].iter().for_each(|known| live.union_with(known));
        if on_entry[block.index()].replace(live.clone()).as_ref() != Some(&live) {
            effort = effort.checked_sub(function.body(block).len() + function.successors(block).count())?;
            function.body(block).iter().for_each(|&value| _ = step(&mut live, value));
            pending.extend(function.successors(block).map(|next| (next, live.clone())));
        }
    }
    let mut interference = vec![Some(none); slots.len()];
    for &block in &cfg.order {
        let mut live = on_entry[block.index()].take()?;
        for &value in function.body(block) {
            if let Some(started) = step(&mut live, value) {
                interference[started].iter_mut().for_each(|others| others.union_with(&live));
            } else if !is_marker(function, value) && !function.target.properties(function[value].op).is_pure() {
                let used = function.operands(value).iter().filter_map(|&operand| index_of(operand));
                used.filter(|&index| !live[index]).for_each(|index| interference[index] = None);
            }
        }
    }
    Some(interference)
}
