//! Catches up with edges that were added or removed.

use crate::ir::{Block, Cfg, Function, Value};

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
