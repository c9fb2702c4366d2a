//! Induction variables that rise in step, a constant apart, become one phi and constant offsets from it.
//!
//! The one that stays is one that the loop tests, so it is not poison and its range is known. Iterators that hand on the
//! last value of a counter make such phis.

use smallvec::SmallVec;

use crate::analysis::intervals::Relation;
use crate::ir::{Block, Cfg, Function, Insertions, Value, mask};
use crate::target::op;

/// It keeps the time linear.
const MOST_COUNTERS: usize = 16;

/// A phi that is `base + start + trip * step`.
#[derive(Clone, Copy)]
struct Counter {
    phi: Value,
    base: Option<Value>,
    start: u64,
    step: u64,
}

pub fn merge_counters(function: &mut Function, cfg: &Cfg) {
    let mut added = Insertions::default();
    for &header in &cfg.order {
        let Some((entry, latch)) = cfg.entry_and_latch(header) else { continue };
        let counters = counters(function, header, entry, latch);
        let body = function.body(header)[function.phis(header).len()];
        let compared = |block| {
            let test = function.operands(function.terminator(block)).first();
            let comparison = test.filter(|&&test| Relation::of(function[test].op).is_some());
            comparison.map_or(&[][..], |&test| function.operands(test))
        };
        let is_tested =
            |phi| [header, latch].into_iter().flat_map(compared).any(|&value| as_sum(function, value).0 == Some(phi));
        let form = |counter: &Counter| (counter.base, counter.step, function[counter.phi].ty);
        let leader = |own: &Counter| {
            let leader = counters.iter().find(|other| form(other) == form(own) && is_tested(other.phi))?;
            (leader.phi != own.phi).then_some((*own, *leader))
        };
        for (own, leader) in counters.iter().filter_map(leader).collect::<SmallVec<[_; 4]>>() {
            let ty = function[own.phi].ty;
            function.stand_at(body);
            let distance = function.small_constant(ty, own.start.wrapping_sub(leader.start));
            let sum = added.before(body, function.create(op::ADD, ty, &[leader.phi, distance], 0));
            function.replace(own.phi, sum);
        }
    }
    if !added.is_empty() {
        added.apply(function);
    }
}

fn as_sum(function: &Function, value: Value) -> (Option<Value>, u64) {
    match (function[value].op, function.operands(value)) {
        (op::CONSTANT, _) => (None, function[value].data),
        (op::ADD, &[base, by]) => function.known(by).map_or((Some(value), 0), |by| (Some(base), by)),
        _ => (Some(value), 0),
    }
}

fn counters(function: &Function, header: Block, entry: Block, latch: Block) -> SmallVec<[Counter; 4]> {
    let is_number = |&&phi: &&Value| function[phi].ty.is_int() && function[phi].ty.bits() <= 64;
    let phis = function.phis(header).iter().filter(is_number).map(|&phi| {
        let [(base, start), (from, step)] =
            [entry, latch].map(|block| as_sum(function, function.incoming_from(phi, block)));
        (Counter { phi, base, start, step }, from)
    });
    let phis = phis.filter(|(counter, _)| counter.base.is_none_or(|base| function[base].op != op::UNDEFINED));
    let mut found: SmallVec<[Counter; 4]> =
        phis.clone().filter(|(own, from)| *from == Some(own.phi)).map(|pair| pair.0).take(MOST_COUNTERS).collect();
    // One that gets another's value from the trip before is in step with it, if it starts where that would have it.
    let follower = |(own, from): (Counter, Option<Value>)| {
        let ahead =
            found.iter().find(|other| Some(other.phi) == from && other.phi != own.phi && other.base == own.base)?;
        let gap = ahead.start.wrapping_add(own.step).wrapping_sub(own.start.wrapping_add(ahead.step));
        (gap & mask(function[own.phi].ty.bits()) == 0).then_some(Counter { step: ahead.step, ..own })
    };
    let followers: SmallVec<[Counter; 4]> = phis.filter_map(follower).take(MOST_COUNTERS).collect();
    found.extend(followers);
    found
}
