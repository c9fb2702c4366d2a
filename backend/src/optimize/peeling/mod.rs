//! The passes that give some edges into a region a copy of it: jump threading, loop rotation and full unrolling.
//!
//! Peeling is right for any region with one entry, as each path runs the same instructions as before. So these passes
//! only choose regions, and leave it to folding to find which branches of a copy are decided. Values that leave a
//! region go through stack variables, and SROA then puts their phis where they belong.

mod demote;
mod evaluate;
mod rotate;
mod thread;
mod trip_count;
mod unroll;

pub use rotate::rotate_loops;
use tdgen_rules::Properties;
pub use thread::thread_jumps;
pub use unroll::{unroll_loops, why_not_unrolled};

use crate::ir::{Block, Copier, Function, Value, join_blocks, tidy_control_flow};
use crate::rules::{Context, RuleSet, Workspace};
use crate::support::diagnostic::Result;
use crate::target::op;

struct Region {
    /// Only the first is entered from outside.
    blocks: Vec<Block>,
    /// Each group of its predecessors gets its own copies.
    entries: Vec<Vec<Block>>,
    /// How many copies follow each other. The edges of one that lead back to the entry lead to the next.
    repeats: usize,
}

/// Whether a block is short, and has nothing that threads must reach together or that costs much to have twice.
fn is_cheap_to_copy(function: &Function, block: Block, most: usize) -> bool {
    let body = &function.body(block)[function.phis(block).len()..];
    let is_plain = |&value: &Value| !function.target.properties(function[value].op).has(Properties::CONVERGENT);
    body.len() <= most && body.iter().all(is_plain)
}

/// The regions must share no block. Returns whether any was peeled.
fn peel(context: Context, work: &mut Workspace, applied: &mut RuleSet, mut regions: Vec<Region>) -> Result<bool> {
    let Workspace { function, cfg, .. } = work;
    if !regions.is_empty() {
        demote::demote_escaping(context, function, &mut regions);
    }
    if regions.is_empty() {
        return Ok(false);
    }
    let (original, mut added) = (function.clone(), Vec::new());
    let mut copier = Copier::within(&original, function);
    for region in &regions {
        for entries in &region.entries {
            let mut from = entries.clone();
            for _ in 0..region.repeats {
                let copies;
                (copies, from) = peel_once(&mut copier, &original, &region.blocks, &from);
                added.extend(copies.into_iter().map(|copy| (entries[0], copy)));
            }
        }
    }
    function.insert_blocks(added);
    tidy_control_flow(function, cfg);
    super::promote_in_rounds(context, work, applied, true)?;
    join_blocks(&mut work.function, &mut work.cfg);
    Ok(true)
}

/// Leads `entries` to a copy. Gives its blocks, and those of them that lead back to the region's entry.
fn peel_once(
    copier: &mut Copier,
    original: &Function,
    region: &[Block],
    entries: &[Block],
) -> (Vec<Block>, Vec<Block>) {
    let (header, copies) = (original.label(region[0]), copier.copy_blocks(region));
    let new_header = copier.copy_of(header);
    // The phis of the entry are taken as they are now, with the edges from earlier copies.
    for &phi in original.phis(region[0]) {
        let copy = copier.copy_of(phi);
        let function = copier.destination();
        let pairs = function.operands(phi).chunks_exact(2).filter(|pair| entries.contains(&function.block_of(pair[1])));
        let operands: Vec<Value> = pairs.flatten().copied().collect();
        function.set_operands(copy, &operands);
    }
    let mut latches = Vec::new();
    for (&block, &copy) in region.iter().zip(&copies) {
        let stays = |&next: &Block| next != region[0] && copier.copy_of(original.label(next)) != original.label(next);
        let mut exits: Vec<Block> = original.successors(block).filter(|next| !stays(next)).collect();
        exits.sort_unstable();
        exits.dedup();
        for &phi in exits.iter().flat_map(|&exit| original.phis(exit)) {
            let value = copier.copy_of(original.incoming_from(phi, block));
            let function = copier.destination();
            function.push_operands(phi, &[value, function.label(copy)]);
        }
        if exits.contains(&region[0]) {
            let function = copier.destination();
            function.redirect(copy, new_header, header);
            // It closes no loop now.
            let terminator = function.terminator(copy);
            function[terminator].data &= if function[terminator].op == op::SWITCH { u64::MAX } else { 0 };
            latches.push(copy);
        }
    }
    entries.iter().for_each(|&entry| copier.destination().redirect(entry, header, new_header));
    copier.forget(region);
    (copies, latches)
}
