//! Jump threading: a predecessor whose constants decide a block's branch gets its own copy of that block.
//!
//! Front ends make such blocks for `&&`, for flags, and for the tag of an enum that a callee returns.

use super::evaluate::evaluate;
use super::{Region, is_cheap_to_copy, peel};
use crate::ir::{Block, Cfg, Function};
use crate::rules::{Context, RuleSet, Workspace};
use crate::support::diagnostic::Result;
use crate::target::op;

const LONGEST_BLOCK: usize = 6;
/// These keep the time linear.
const MOST_PHIS: usize = 16;
const MOST_PREDECESSORS: usize = 16;
const ROUNDS: usize = 3;

pub fn thread_jumps(context: Context, work: &mut Workspace, applied: &mut RuleSet) -> Result<()> {
    for _ in 0..ROUNDS {
        let regions = work.cfg.order.iter().filter_map(|&block| choose(&work.function, &work.cfg, block)).collect();
        if !peel(context, work, applied, regions)? {
            break;
        }
    }
    Ok(())
}

fn choose(function: &Function, cfg: &Cfg, block: Block) -> Option<Region> {
    let (predecessors, phis, branch) = (cfg.predecessors(block), function.phis(block), function.terminator(block));
    let is_worth_a_look = matches!(function[branch].op, op::BR_IF | op::SWITCH)
        && (1..=MOST_PHIS).contains(&phis.len())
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
        let known = |&phi| Some((phi, function.known(function.incoming(phi).find(|&(_, source)| source == from)?.0)?));
        evaluate(function, &Vec::from_iter(phis.iter().filter_map(known)), function.operands(branch)[0])
    };
    let mut decided: Vec<(u64, Block)> =
        predecessors.iter().filter_map(|&from| Some((outcome_from(from)?, from))).collect();
    decided.sort_unstable();
    decided.dedup();
    let entries: Vec<_> = decided.into_iter().map(|(_, from)| vec![from]).collect();
    (!entries.is_empty()).then(|| Region { blocks: vec![block], entries, repeats: 1 })
}
