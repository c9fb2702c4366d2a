//! A scope or a variable's range is given by two labels, so the blocks between those must stay where they are. ptxas lays
//! blocks out in reverse postorder even for debugging, following a branch before what falls through. It leaves as it is a
//! function that is printed in such an order.

use smallvec::SmallVec;

use crate::ir::{Block, Cfg, Function};
use crate::support::limits;
use crate::target::op;

/// Of the reverse postorders, it takes one that keeps loops together and is otherwise close to the front end's order.
pub fn order_blocks(function: &mut Function, cfg: &Cfg) {
    if function.layout.len() < 3 {
        return;
    }
    let (depths, mut places) = (loop_depths(function, cfg), vec![0; function.block_count()]);
    function.layout.iter().enumerate().for_each(|(place, block)| places[block.index()] = place);
    // The last is followed first, and so ends up last.
    let successors = |block: Block| {
        let mut next: SmallVec<[Block; 2]> = function.successors(block).collect();
        if function[function.terminator(block)].op != op::SWITCH {
            next.sort_by_key(|next| (std::cmp::Reverse(depths[next.index()]), places[next.index()]));
        }
        (block, next)
    };
    let (mut is_seen, mut path, mut order) =
        (vec![false; function.block_count()], vec![successors(Block::ENTRY)], Vec::new());
    while let Some((block, rest)) = path.last_mut() {
        match rest.pop() {
            Some(next) if !std::mem::replace(&mut is_seen[next.index()], true) => path.push(successors(next)),
            Some(_) => {}
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    function.layout = order;
}

/// How many natural loops each block is in, as far as the effort goes.
fn loop_depths(function: &Function, cfg: &Cfg) -> Vec<u32> {
    let (mut depths, mut headers) = (vec![0; function.block_count()], vec![None; function.block_count()]);
    let (mut effort, mut pending) = (limits::effort(function.value_count()), Vec::new());
    for &header in &cfg.order {
        pending.extend(cfg.predecessors(header).iter().copied().filter(|&latch| cfg.dominates(header, latch)));
        while let Some(block) = pending.pop().filter(|_| effort > 0) {
            effort -= 1;
            if headers[block.index()].replace(header) != Some(header) {
                depths[block.index()] += 1;
                pending.extend(cfg.predecessors(block).iter().filter(|_| block != header));
            }
        }
    }
    depths
}
