//! Code motion: the passes that move instructions out of loops, and into the branches that need them.

mod hoisting;
mod promotion;
mod sinking;
mod strength;
mod summary;

pub use hoisting::hoist_invariants;
pub use promotion::promote_in_loops;
pub use sinking::sink_into_branches;
pub use strength::reduce_strength;

use crate::analysis::loops::{Loop, Loops};
use crate::ir::{Block, Cfg, Function, Value};
use crate::target::op;

/// The loops, if there are any, once each has a preheader: one block that leads into it and nowhere else.
fn with_preheaders(function: &mut Function, cfg: &mut Cfg) -> Option<Loops> {
    let (loops, mut added) = (Loops::find(function, cfg).filter(|loops| loops.count() > 1)?, Vec::new());
    for header in loops.all().map(|id| loops.header(id)) {
        let mut entries = Vec::from_iter(entries(cfg, header));
        entries.dedup();
        if !matches!(entries[..], [only] if function[function.terminator(only)].op == op::BR) {
            added.push((entries[entries.len() - 1], function.split_predecessors(&entries, header)));
        }
    }
    if added.is_empty() {
        return Some(loops);
    }
    function.insert_blocks(added);
    cfg.compute(function);
    Loops::find(function, cfg)
}

fn entries(cfg: &Cfg, header: Block) -> impl Iterator<Item = Block> {
    cfg.predecessors(header).iter().copied().filter(move |&from| !cfg.dominates(header, from))
}

fn preheader(cfg: &Cfg, loops: &Loops, id: Loop) -> Block {
    cfg.immediate_dominator(loops.header(id))
}

/// The innermost loop that defines each value.
struct Homes(Vec<Loop>);

impl Homes {
    fn new(function: &Function, loops: &Loops) -> Homes {
        let mut homes = Homes(vec![Loop::NONE; function.value_count()]);
        for &block in function.layout.iter().filter(|&&block| loops.of(block) != Loop::NONE) {
            function.body(block).iter().for_each(|&value| homes.0[value.index()] = loops.of(block));
        }
        homes
    }

    /// A value that is newer than this table is taken to be in no loop.
    #[inline]
    fn is_invariant(&self, function: &Function, loops: &Loops, id: Loop, value: Value) -> bool {
        self.0.get(function.definer(value).index()).is_none_or(|&home| !loops.contains(id, home))
    }
}
