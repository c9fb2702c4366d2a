//! Loop rotation: a loop that tests at its top is entered through a copy of that test, and so tests at its bottom.

use super::{Region, is_cheap_to_copy, peel};
use crate::ir::{Block, Cfg, Function};
use crate::rules::{Context, RuleSet, Workspace};
use crate::support::diagnostic::Result;
use crate::target::op;

const LONGEST_HEADER: usize = 16;
/// Of the blocks that lead into the loop, or to where it ends. It keeps the time linear.
const MOST_PREDECESSORS: usize = 16;

pub fn rotate_loops(context: Context, work: &mut Workspace, applied: &mut RuleSet) -> Result<()> {
    let (function, cfg, mut regions) = (&mut work.function, &work.cfg, Vec::new());
    for &header in &cfg.order {
        let Some(latch) = rotatable_latch(function, cfg, header) else { continue };
        // The header's branch becomes the back edge.
        let (old, new) = (function.terminator(latch), function.terminator(header));
        function[new].data |= function[old].data & Function::NO_UNROLLING;
        let mut entries: Vec<Block> = cfg.predecessors(header).iter().copied().filter(|&from| from != latch).collect();
        entries.dedup();
        regions.push(Region { blocks: vec![header], entries: vec![entries], repeats: 1 });
    }
    peel(context, work, applied, regions).map(drop)
}

/// The block that goes back to a header which can leave the loop, if it does so with no test of its own.
fn rotatable_latch(function: &Function, cfg: &Cfg, header: Block) -> Option<Block> {
    let latch = cfg.only_latch(header)?;
    let has_few_edges = |block| cfg.predecessors(block).len() <= MOST_PREDECESSORS;
    // If every way to the latch is through one successor, the other leaves the loop.
    let is_body = |next| cfg.predecessors(next) == [header] && cfg.dominates(next, latch);
    let can_rotate = [latch, header].map(|block| function[function.terminator(block)].op) == [op::BR, op::BR_IF]
        && function.successors(header).any(is_body)
        && function.successors(header).chain([header]).all(has_few_edges)
        && is_cheap_to_copy(function, header, LONGEST_HEADER);
    can_rotate.then_some(latch)
}
