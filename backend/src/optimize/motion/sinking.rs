//! Sinking: a pure instruction goes down to the last block that dominates its uses, if a branch may skip that block.
//! This is the late schedule of Click's global code motion. It enters no loop, and so never runs more often.

use crate::analysis::loops::Loops;
use crate::ir::{Block, Cfg, Function, Value};
use crate::support::limits;
use crate::target::op;

pub fn sink_into_branches(function: &mut Function, cfg: &Cfg) {
    let Some(loops) = Loops::find(function, cfg) else { return };
    // How many of each block's dominators, with itself, are one side of a branch.
    let mut sides = vec![0u32; function.block_count()];
    for &block in &cfg.order[1..] {
        let is_side = matches!(*cfg.predecessors(block), [from] if function[function.terminator(from)].op != op::BR);
        sides[block.index()] = sides[cfg.immediate_dominator(block).index()] + u32::from(is_side);
    }
    // The last block that dominates the uses of each value so far.
    let mut needed = vec![None::<Block>; function.value_count()];
    let mut effort = limits::effort(function.value_count());
    let mut note = |needed: &mut [Option<Block>], value: Value, block: Block| {
        let known = &mut needed[function.definer(value).index()];
        *known = Some(known.map_or(block, |other| cfg.common_dominator(other, block, &mut effort)));
    };
    for &phi in cfg.order.iter().flat_map(|&block| function.phis(block)) {
        function.incoming(phi).for_each(|(value, from)| note(&mut needed, value, from));
    }
    let mut moved = Vec::<(Block, Value)>::new();
    for &home in cfg.order.iter().rev() {
        for &value in function.body(home)[function.phis(home).len()..].iter().rev() {
            // Arguments and the addresses of parameters belong to the entry.
            let op = function[value].op;
            let is_movable = || function.target.properties(op).is_pure() && !matches!(op, op::ARGUMENT | op::COPY);
            let mut block = home;
            if let Some(latest) = needed[value.index()].filter(|&latest| latest != home && is_movable()) {
                let entered = loops.around(loops.of(latest)).take_while(|&id| !loops.contains(id, loops.of(home)));
                let latest = entered.last().map_or(latest, |id| cfg.immediate_dominator(loops.header(id)));
                // That may be the end of an earlier loop.
                let enters_none = loops.contains(loops.of(latest), loops.of(home));
                if enters_none && cfg.dominates(home, latest) && sides[latest.index()] > sides[home.index()] {
                    block = latest;
                    moved.push((block, value));
                }
            }
            let is_placed = |&&operand: &&Value| !matches!(function[operand].op, op::CONSTANT | op::BLOCK_LABEL);
            function.operands(value).iter().filter(is_placed).for_each(|&operand| note(&mut needed, operand, block));
        }
    }
    if moved.is_empty() {
        return;
    }
    function.remove(&Vec::from_iter(moved.iter().map(|&(_, value)| value)));
    moved.reverse();
    moved.sort_by_key(|&(block, _)| block);
    for group in moved.chunk_by(|a, b| a.0 == b.0) {
        function.insert_after_phis(group[0].0, group.iter().map(|pair| pair.1));
    }
}
