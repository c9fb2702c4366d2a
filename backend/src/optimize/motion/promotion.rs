//! Scalar promotion: memory that a loop stores to at one address is loaded before it, kept in a register, and stored
//! at its exits. It goes through a new stack variable, so that SROA places the phis.
//!
//! The address is private, or the loop is sure to store there and waits for no other thread. So no store is added
//! that another thread could see without a data race.

use super::summary::{Access, Summary, summarize};
use super::{Homes, preheader, with_preheaders};
use crate::analysis::aliasing::Aliasing;
use crate::analysis::pointers::is_always_loadable;
use crate::ir::{Block, Cfg, Function, StackSlot, Value};
use crate::optimize::sroa::promote_stack_variables;
use crate::rules::Context;
use crate::target::op;
use rustc_hash::FxHashSet;
use tdgen_rules::{Traits, Type};

/// For one loop. Each exit gets its own stores, and each word takes a register.
const MOST_EXITS: usize = 4;
const MOST_BYTES: u32 = 256;

/// Returns whether anything was promoted.
pub fn promote_in_loops(context: Context, function: &mut Function, cfg: &mut Cfg) -> bool {
    if !function.may_have(&[op::STORE]) {
        return false;
    }
    let Some(loops) = with_preheaders(function, cfg) else { return false };
    let aliasing = Aliasing::new(context.module, context.header(), function, cfg);
    let (summaries, homes) = (summarize(function, cfg, &loops, &aliasing), Homes::new(function, &loops));
    let (mut promoted, mut at_exits) = (FxHashSet::<Value>::default(), Vec::<((Block, Block), [Value; 2])>::new());
    for (id, summary) in loops.all().map(|id| (id, &summaries[id.index()])) {
        let (mut before, mut bytes) = (Vec::new(), 0);
        for store in summary.stores.iter().filter(|_| summary.exits.len() <= MOST_EXITS) {
            let is_candidate = !promoted.contains(&store.value)
                && bytes + store.location.ty.bytes() <= MOST_BYTES
                && homes.is_invariant(function, &loops, id, store.location.base);
            if !is_candidate || !can_promote(context, function, cfg, summary, store) {
                continue;
            }
            bytes += store.location.ty.bytes();
            let copy = Copy::new(context, function, store, &mut before);
            for access in
                summary.loads.iter().chain(&summary.stores).filter(|each| each.location.is_same(&store.location))
            {
                *function.operands_mut(access.value).last_mut().expect("an access has an address") = copy.slot;
                promoted.insert(access.value);
            }
            at_exits.extend(summary.exits.iter().map(|&edge| (edge, copy.between(function, copy.slot, copy.address))));
        }
        if !before.is_empty() {
            function.insert_at_end(preheader(cfg, &loops, id), &before);
        }
    }
    if promoted.is_empty() {
        return false;
    }
    at_exits.sort_by_key(|&(edge, _)| edge);
    let mut added = Vec::new();
    for group in at_exits.chunk_by(|a, b| a.0 == b.0) {
        let (from, to) = group[0].0;
        let middle = function.split_predecessors(&[from], to);
        function.insert_at_end(middle, &Vec::from_iter(group.iter().flat_map(|&(_, copy)| copy)));
        added.push((from, middle));
    }
    function.insert_blocks(added);
    cfg.compute(function);
    promote_stack_variables(function, cfg);
    function.resolve_all();
    true
}

fn can_promote(context: Context, function: &Function, cfg: &Cfg, summary: &Summary, store: &Access) -> bool {
    let location = &store.location;
    let is_safe = match location.is_private {
        true if is_always_loadable(context.module, function, store.value, function.operands(store.value)[1]) => true,
        _ => !summary.has_other_reads && summary.is_certain(cfg, store.block),
    };
    let conflicts =
        |other: &Access| !other.location.is_same(location) && other.location.may_alias(location, context.target);
    is_safe && summary.knows_writers(location) && !summary.stores.iter().chain(&summary.loads).any(conflicts)
}

/// A stack variable that stands in for the memory at an address.
struct Copy {
    slot: Value,
    address: Value,
    ty: Type,
    traits: u64,
}

impl Copy {
    /// `before` gets the instructions that fill it.
    fn new(context: Context, function: &mut Function, store: &Access, before: &mut Vec<Value>) -> Copy {
        let (location, traits) = (&store.location, function[store.value].traits());
        function.stand_at(store.value);
        let slot = StackSlot { size: location.ty.bytes().into(), alignment: Traits::MAX_ALIGNMENT.into() };
        let (slot, ty) =
            (function.add_slot(slot, context.pointer(context.target.conventions.local)), function[location.base].ty);
        let mut address = location.base;
        if location.offset != 0 {
            let offset = function.int(ty.as_ints(), location.offset);
            address = function.create(op::PTRADD, ty, &[address, offset], 0);
            before.push(address);
        }
        let copy = Copy { slot, address, ty: location.ty, traits: traits.0 };
        before.extend(copy.between(function, address, slot));
        copy
    }

    fn between(&self, function: &mut Function, from: Value, to: Value) -> [Value; 2] {
        let load = function.create(op::LOAD, self.ty, &[from], self.traits);
        [load, function.create(op::STORE, Type::VOID, &[load, to], self.traits)]
    }
}
