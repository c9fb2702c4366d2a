//! Loop-invariant code motion, for divisions and roots. ptxas hoists cheaper instructions itself, with an eye on the
//! registers, but these become branches and calls before it looks.
//!
//! Only pure instructions that cannot trap move, so it does no harm if the loop would not have reached them.

use rustc_hash::{FxHashMap, FxHashSet};
use tdgen_rules::{Kind, Properties, Role};

use crate::ir::{Block, Cfg, Function, Value};
use crate::support::limits;
use crate::target::op;

pub fn hoist_invariants(function: &mut Function, cfg: &Cfg) {
    let mut effort = limits::effort(function.value_count());
    // Inner loops come first, so that a value can go on through the loops around them.
    for &header in cfg.order.iter().rev() {
        let Some((entry, latch)) = cfg.entry_and_latch(header) else { continue };
        let Some(blocks) = cfg.natural_loop(function, header, latch, &mut effort) else { return };
        let moved = costly_invariants(function, cfg, &blocks, latch);
        if moved.is_empty() {
            continue;
        }
        let is_moved = FxHashSet::from_iter(moved.iter().copied());
        blocks.iter().for_each(|&block| function.retain(block, |value| !is_moved.contains(&value)));
        function.insert_at_end(entry, &moved);
    }
}

/// An intrinsic that takes floats is likely to be one of the target's own divisions or roots.
fn is_costly(function: &Function, value: Value) -> bool {
    let takes_floats = || function.operands(value).iter().any(|&operand| function[operand].ty.kind() == Kind::Float);
    matches!(function[value].op, op::FDIV | op::FREM | op::SQRT)
        || function.target.operation(function[value].op).role == Role::Intrinsic && takes_floats()
}

/// Those that each whole trip works out, with all that they need from the loop, each after its operands.
fn costly_invariants(function: &Function, cfg: &Cfg, blocks: &[Block], latch: Block) -> Vec<Value> {
    let body = || blocks.iter().flat_map(|&block| function.body(block).iter().map(move |&value| (block, value)));
    if !body().any(|(_, value)| is_costly(function, value)) {
        return Vec::new();
    }
    // Whether each value of the loop is the same in every trip.
    let (mut is_invariant, mut candidates) = (FxHashMap::default(), Vec::new());
    for (block, value) in body() {
        let can_move = function.target.properties(function[value].op).has(Properties::SPECULATABLE)
            && function[value].op != op::PHI
            && function.results(value).eq([value])
            && cfg.dominates(block, latch)
            && function.operands(value).iter().all(|operand| is_invariant.get(operand) != Some(&false));
        is_invariant.extend(function.results(value).map(|result| (result, can_move)));
        candidates.extend(can_move.then_some(value));
    }
    let mut needed = FxHashSet::<Value>::default();
    candidates.reverse();
    candidates.retain(|&value| {
        let moves = is_costly(function, value) || needed.contains(&value);
        needed.extend(function.operands(value).iter().filter(|_| moves));
        moves
    });
    candidates.reverse();
    candidates
}
