//! What each loop does to memory, and which of its blocks are sure to run.

use crate::analysis::aliasing::{Aliasing, Location};
use crate::analysis::effects::is_barrier;
use crate::analysis::loops::{Loop, Loops};
use crate::ir::{Block, Cfg, Function, Value};
use crate::support::limits;
use crate::target::op;
use tdgen_rules::Properties;

/// A loop with more is taken to write anything, which keeps the time linear.
const MOST_STORES: usize = 128;

#[derive(Clone, Copy)]
pub struct Access {
    pub value: Value,
    pub block: Block,
    pub location: Location,
}

/// Of a loop, with those within it.
#[derive(Clone, Default)]
pub struct Summary {
    pub loads: Vec<Access>,
    pub stores: Vec<Access>,
    /// It has something that no access of shared memory may move across.
    pub has_barrier: bool,
    /// It reads memory other than by its loads.
    pub has_other_reads: bool,
    /// It may write anything, private variables too.
    pub is_opaque: bool,
    /// The edges that leave it.
    pub exits: Vec<(Block, Block)>,
    /// The last block that dominates all its exits and back edges.
    last_certain: Option<Block>,
}

impl Summary {
    /// Whether a block of the loop runs whenever the loop does.
    pub fn is_certain(&self, cfg: &Cfg, block: Block) -> bool {
        !self.has_barrier && self.last_certain.is_some_and(|last| cfg.dominates(block, last))
    }

    /// Whether only the plain stores that are listed can change it.
    pub fn knows_writers(&self, location: &Location) -> bool {
        !self.is_opaque && (location.is_private || !self.has_barrier)
    }
}

/// By `Loop::index`.
pub fn summarize(function: &Function, cfg: &Cfg, loops: &Loops, aliasing: &Aliasing) -> Vec<Summary> {
    let (mut all, mut effort) = (vec![Summary::default(); loops.count()], limits::effort(function.value_count()));
    for &block in cfg.order.iter().filter(|&&block| loops.of(block) != Loop::NONE) {
        let around = || loops.around(loops.of(block));
        for &value in function.body(block) {
            let effects = function.target.properties(function[value].op);
            if !effects.has(Properties(Properties::READS.0 | Properties::WRITES.0)) {
                continue;
            }
            let access = aliasing.location(function, value).map(|location| Access { value, block, location });
            for id in around() {
                let summary = &mut all[id.index()];
                match access {
                    Some(access) if function[value].op == op::LOAD => summary.loads.push(access),
                    Some(_) if summary.stores.len() == MOST_STORES => summary.is_opaque = true,
                    Some(access) => summary.stores.push(access),
                    None => {
                        summary.has_other_reads = true;
                        summary.has_barrier |= is_barrier(function, value);
                        summary.is_opaque |= aliasing.takes_private(function, value);
                    }
                }
            }
        }
        for (next, id) in function.successors(block).flat_map(|next| around().map(move |id| (next, id))) {
            let (summary, leaves) = (&mut all[id.index()], !loops.contains(id, loops.of(next)));
            summary.exits.extend(leaves.then_some((block, next)));
            if leaves || next == loops.header(id) {
                summary.last_certain =
                    Some(cfg.common_dominator(summary.last_certain.unwrap_or(block), block, &mut effort));
            }
        }
    }
    all
}
