//! Catches up with edges that were added or removed.

use crate::ir::{Block, Cfg, Function, Value};
use crate::target::op;

/// Computes `cfg` anew, and drops unreachable blocks and the values that phis have for edges that are gone.
pub fn tidy_control_flow(function: &mut Function, cfg: &mut Cfg) {
    cfg.compute(function);
    if cfg.order.len() != function.layout.len() {
        function.layout.retain(|&block| cfg.is_reachable(block));
        cfg.compute(function);
    }
    let (mut leads_to, mut kept) = (vec![Block::ENTRY; function.block_count()], Vec::<Value>::new());
    for &block in &cfg.order {
        cfg.predecessors(block).iter().for_each(|from| leads_to[from.index()] = block);
        for index in 0..function.phis(block).len() {
            let phi = function.body(block)[index];
            kept.clear();
            kept.extend(
                function
                    .operands(phi)
                    .chunks_exact(2)
                    .filter(|pair| leads_to[function.block_of(pair[1]).index()] == block)
                    .flatten(),
            );
            function.set_operands(phi, &kept);
        }
    }
}

/// Appends each block to its only predecessor, where that leads nowhere else. All blocks must be reachable.
pub fn join_blocks(function: &mut Function, cfg: &mut Cfg) {
    let mut is_joined = vec![false; function.block_count()];
    for &block in &function.layout {
        is_joined[block.index()] =
            matches!(*cfg.predecessors(block), [from] if function[function.terminator(from)].op == op::BR);
    }
    if !is_joined.contains(&true) {
        return;
    }
    function.layout.retain(|block| !is_joined[block.index()]);
    for index in 0..function.layout.len() {
        let head = function.layout[index];
        let (mut places, mut is_past_head) = (function.open(head), false);
        while let Some(place) = places.next() {
            let value = function.at(place);
            match (function[value].op, function.operands(value)) {
                (op::PHI, &[only, ..]) if is_past_head => function.replace(value, only),
                (op::BR, &[label]) if is_joined[function.block_of(label).index()] => {
                    (places, is_past_head) = (function.places(function.block_of(label)), true);
                    // Phis further on name it.
                    function.replace(label, function.label(head));
                }
                _ => function.place(value),
            }
        }
        function.close(head);
    }
    function.resolve_all();
    cfg.compute(function);
}
