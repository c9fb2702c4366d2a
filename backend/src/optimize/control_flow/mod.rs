//! Control-flow simplification: the passes that take blocks and branches away, and copy nothing.

mod if_conversion;
mod shortcuts;

pub use if_conversion::{Conversion, convert_ifs};
use shortcuts::{bypass_empty_blocks, shorten_terminators};

use crate::ir::{Block, Cfg, Function, join_blocks, tidy_control_flow};

/// Loops with more ways in or round stay as they are, which keeps the time linear.
const MOST_PREDECESSORS: usize = 16;

/// It also leaves each loop with one edge into it and one back, which the passes on loops look for.
pub fn simplify_control_flow(function: &mut Function, cfg: &mut Cfg) {
    if function.layout.len() == 1 {
        return;
    }
    if shorten_terminators(function) {
        tidy_control_flow(function, cfg);
    }
    join_blocks(function, cfg);
    for step in [bypass_empty_blocks, merge_loop_edges] {
        if step(function, cfg) {
            cfg.compute(function);
        }
    }
}

fn merge_loop_edges(function: &mut Function, cfg: &Cfg) -> bool {
    let mut added = Vec::new();
    for &header in cfg.order.iter().filter(|&&block| (3..=MOST_PREDECESSORS).contains(&cfg.predecessors(block).len())) {
        let (latches, entries): (Vec<Block>, Vec<Block>) =
            cfg.predecessors(header).iter().partition(|&&from| cfg.dominates(header, from));
        for group in [&entries, &latches].into_iter().filter(|group| group.len() > 1 && !latches.is_empty()) {
            added.push((group[group.len() - 1], function.split_predecessors(group, header)));
        }
    }
    let has_changed = !added.is_empty();
    function.insert_blocks(added);
    has_changed
}
