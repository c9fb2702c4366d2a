//! Jump threading: a predecessor whose constants, or whose own branch, decide a block's branch gets its own copy of that block.
//!
//! Front ends make such blocks for `&&`, for flags, and for the tag of an enum that a callee returns.

use super::evaluate::evaluate;
use super::{Region, is_cheap_to_copy, peel};
use crate::ir::{Block, Cfg, Function};
use crate::optimize::{Conversion, convert_ifs, simplify_control_flow};
use crate::rules::{Context, RuleSet, Workspace};
use crate::support::diagnostic::Result;
use crate::target::op;

const LONGEST_BLOCK: usize = 8;
/// These keep the time linear.
const MOST_PHIS: usize = 16;
const MOST_PREDECESSORS: usize = 16;
const MOST_NEW_OPERANDS: usize = 64;
const MOST_CASES: usize = 64;
const ROUNDS: usize = 4;
/// A round folds the whole function, so a long one must have many blocks to thread, and twice as many for each round.
const ALWAYS_THREADED: usize = 4000;
const INSTRUCTIONS_PER_REGION: usize = 200;

/// Returns whether any was threaded.
pub fn thread_jumps(context: Context, work: &mut Workspace, applied: &mut RuleSet) -> Result<bool> {
    for round in 0..ROUNDS {
        simplify_control_flow(&mut work.function, &mut work.cfg);
        convert_ifs(context.module, &mut work.function, &mut work.cfg, Conversion::Early);
        let regions: Vec<_> =
            work.cfg.order.iter().filter_map(|&block| choose(&work.function, &work.cfg, block)).collect();
        let is_worth_it =
            work.function.instruction_count() <= (ALWAYS_THREADED + regions.len() * INSTRUCTIONS_PER_REGION) >> round;
        if !is_worth_it || !peel(context, work, applied, regions)? {
            return Ok(round > 0);
        }
    }
    simplify_control_flow(&mut work.function, &mut work.cfg);
    Ok(true)
}

fn choose(function: &Function, cfg: &Cfg, block: Block) -> Option<Region> {
    let (predecessors, phis, branch) = (cfg.predecessors(block), function.phis(block), function.terminator(block));
    let is_worth_a_look = matches!(function[branch].op, op::BR_IF | op::SWITCH)
        && phis.len() <= MOST_PHIS
        && function.operands(branch).len() <= 2 * MOST_CASES
        && (2..=MOST_PREDECESSORS).contains(&predecessors.len())
        && function.successors(block).all(|next| cfg.predecessors(next).len() <= MOST_PREDECESSORS)
        && is_cheap_to_copy(function, block, LONGEST_BLOCK);
    // A copy of a loop's header could give the loop a second entry, and one of its latch a second back edge.
    if !is_worth_a_look
        || predecessors.iter().any(|&from| cfg.dominates(block, from))
        || function.successors(block).any(|next| cfg.dominates(next, block))
    {
        return None;
    }
    let outcome_from = |from: Block| {
        let earlier =
            || if let [only] = *cfg.predecessors(from) { function.condition_of_edge(only, from) } else { None };
        let edge = function
            .condition_of_edge(from, block)
            .or_else(earlier)
            .map(|(condition, holds)| (condition, holds.into()));
        let known = |&phi| Some((phi, evaluate(function, edge.as_slice(), function.incoming_from(phi, from))?));
        evaluate(function, &Vec::from_iter(phis.iter().filter_map(known).chain(edge)), function.operands(branch)[0])
    };
    let mut decided: Vec<(u64, Block)> =
        predecessors.iter().filter_map(|&from| Some((outcome_from(from)?, from))).collect();
    decided.sort_unstable();
    decided.dedup();
    let entries: Vec<_> = decided.into_iter().map(|(_, from)| vec![from]).collect();
    let added_operands =
        || entries.len() * function.successors(block).map(|next| function.phis(next).len()).sum::<usize>();
    (!entries.is_empty() && added_operands() <= MOST_NEW_OPERANDS).then(|| Region {
        blocks: vec![block],
        entries,
        repeats: 1,
    })
}
