//! Loop-invariant code motion: an instruction goes before the outermost loop in which its operands do not change.
//!
//! One that may trap moves only if the loop was sure to reach it. A load moves only if nothing in the loop may write
//! there or wait for another thread, so another thread could have changed it only in a data race.

use rustc_hash::FxHashSet;
use tdgen_rules::{Properties, Type};

use super::summary::{Summary, summarize};
use super::{Homes, preheader, with_preheaders};
use crate::analysis::aliasing::Aliasing;
use crate::analysis::loops::Loop;
use crate::analysis::pointers::is_always_loadable;
use crate::ir::{Block, Cfg, Function, Value};
use crate::rules::Context;
use crate::target::{op, traits};

pub fn hoist_invariants(context: Context, function: &mut Function, cfg: &mut Cfg) {
    let Some(loops) = with_preheaders(function, cfg) else { return };
    let aliasing = Aliasing::new(context.module, context.header(), function, cfg);
    let summaries = summarize(function, cfg, &loops, &aliasing);
    let (mut homes, mut moved) = (Homes::new(function, &loops), Vec::<(Loop, Value)>::new());
    for &block in cfg.order.iter().filter(|&&block| loops.of(block) != Loop::NONE) {
        for &value in &function.body(block)[function.phis(block).len()..] {
            let can_leave = |&id: &Loop| {
                function.operands(value).iter().all(|&operand| homes.is_invariant(function, &loops, id, operand))
                    && may_move(context, function, cfg, &aliasing, &summaries[id.index()], block, value)
            };
            if let Some(outermost) = loops.around(loops.of(block)).take_while(can_leave).last() {
                homes.0[value.index()] = loops.parent(outermost);
                moved.push((outermost, value));
            }
        }
    }
    // What costs nothing where it is used would only take a register, so it moves only with a user.
    let mut needed = FxHashSet::default();
    moved.reverse();
    moved.retain(|&(_, value)| {
        let moves = !is_free(function, value) || needed.contains(&value);
        needed.extend(function.operands(value).iter().filter(|_| moves).map(|&operand| function.definer(operand)));
        moves
    });
    moved.reverse();
    if moved.is_empty() {
        return;
    }
    function.remove(&Vec::from_iter(moved.iter().map(|&(_, value)| value)));
    moved.sort_by_key(|&(id, _)| id);
    for group in moved.chunk_by(|a, b| a.0 == b.0) {
        function.insert_at_end(preheader(cfg, &loops, group[0].0), &Vec::from_iter(group.iter().map(|pair| pair.1)));
    }
}

fn is_free(function: &Function, value: Value) -> bool {
    match (function[value].op, function.operands(value)) {
        (op::ZEXT, &[narrow]) => function[narrow].ty == Type::I32,
        (op::PTRADD, &[_, offset]) => function.known(offset).is_some(),
        (op, _) => matches!(op, op::TRUNC | op::BITCAST | op::FREEZE),
    }
}

fn may_move(
    context: Context,
    function: &Function,
    cfg: &Cfg,
    aliasing: &Aliasing,
    summary: &Summary,
    block: Block,
    value: Value,
) -> bool {
    let effects = function.target.properties(function[value].op);
    if effects.is_pure() {
        return effects.has(Properties::SPECULATABLE) || summary.is_certain(cfg, block);
    }
    let Some(location) = aliasing.location(function, value).filter(|_| function[value].op == op::LOAD) else {
        return false;
    };
    let is_unchanged = || {
        summary.knows_writers(&location)
            && !summary.stores.iter().any(|store| store.location.may_alias(&location, function.target))
    };
    (function[value].traits().has(traits::INVARIANT) && !summary.has_barrier || is_unchanged())
        && (summary.is_certain(cfg, block)
            || is_always_loadable(context.module, function, value, function.operands(value)[0]))
}
