//! Shorter ways through the control flow: past blocks that do nothing, and not into those that are never reached.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdgen_rules::Type;

use super::MOST_PREDECESSORS;
use crate::ir::{Block, Cfg, Function, Value};
use crate::target::op;

/// What bypassing one block may add to its successor's phis, in operands.
const MOST_NEW_OPERANDS: usize = 64;

/// Drops the edges to blocks that are just `unreachable`, and makes a branch of each switch with one case. Returns
/// whether any terminator changed.
pub fn shorten_terminators(function: &mut Function) -> bool {
    let mut has_changed = false;
    for index in 0..if function.may_have(&[op::UNREACHABLE, op::SWITCH]) { function.layout.len() } else { 0 } {
        let (block, terminator) = (function.layout[index], function.terminator(function.layout[index]));
        let is_dead = |label| function[function.body(function.block_of(label))[0]].op == op::UNREACHABLE;
        let (op, mut operands): (_, SmallVec<[Value; 8]>) =
            match (function[terminator].op, function.operands(terminator)) {
                (op::BR_IF, &[_, dead, live] | &[_, live, dead]) if is_dead(dead) => (op::BR, [live][..].into()),
                (op::SWITCH, &[key, default, ref cases @ ..]) if function[terminator].data != Function::TABLE => {
                    let live = || cases.chunks_exact(2).filter(|case| !is_dead(case[1]));
                    let last = live().next_back().filter(|_| is_dead(default)).map_or(default, |case| case[1]);
                    match live().filter(|case| case[1] != last).take(2).collect::<SmallVec<[_; 2]>>()[..] {
                        [] => (op::BR, [last][..].into()),
                        [&[number, label]] => (op::BR_IF, [key, label, last, number][..].into()),
                        _ => continue,
                    }
                }
                _ => continue,
            };
        if op == op::BR_IF {
            let number = operands.remove(3);
            function.stand_at(terminator);
            operands[0] = function.create(op::EQ, Type::I1, &[operands[0], number], 0);
            function.insert_at_end(block, &operands[..1]);
        }
        function.redefine(terminator, op, &operands, function[terminator].data & Function::NO_UNROLLING);
        has_changed = true;
    }
    has_changed
}

/// Leads the edges into a block that has only phis and a jump straight on to its successor, whose phis take in its own.
/// Blocks before a loop's header stay. Returns whether any went.
pub fn bypass_empty_blocks(function: &mut Function, cfg: &Cfg) -> bool {
    let is_header = |block| cfg.is_reentered(block);
    let is_empty = |function: &Function, block| {
        block != Block::ENTRY
            && function[function.terminator(block)].op == op::BR
            && function.body(block).len() == function.phis(block).len() + 1
            && cfg.predecessors(block).len() <= MOST_PREDECESSORS
    };
    // For each block, the last one that was seen to have it as a predecessor.
    let (mut leads_to, mut is_gone) = (vec![Block::ENTRY; function.block_count()], vec![false; function.block_count()]);
    for &join in cfg.order.iter().rev() {
        let from = cfg.predecessors(join);
        // A block that does not dominate its successor has no uses of its phis but those in the successor's phis.
        if from.len() < 2
            || is_gone[join.index()]
            || !from.iter().any(|&block| is_empty(function, block))
            || is_header(join)
        {
            continue;
        }
        let phis = function.phis(join).to_vec();
        let mut rows: FxHashMap<Block, SmallVec<[Value; 4]>> =
            from.iter().map(|&block| (block, SmallVec::new())).collect();
        for (&phi, count) in phis.iter().zip(1..) {
            function
                .incoming(phi)
                .for_each(|(value, block)| _ = rows.entry(block).and_modify(|row| row.resize(count, value)));
        }
        from.iter().for_each(|block| leads_to[block.index()] = join);
        let (mut pending, mut kept) = (from.to_vec(), Vec::new());
        pending.dedup();
        while let Some(block) = pending.pop() {
            let earlier = cfg.predecessors(block);
            let can_bypass = is_empty(function, block)
                && !is_header(block)
                // Each case of a switch would search all the others.
                && earlier.iter().all(|&from| function.operands(function.terminator(from)).len() <= MOST_NEW_OPERANDS)
                && phis.len() * (earlier.len() - 1) <= MOST_NEW_OPERANDS
                && function.phis(block).len() <= MOST_NEW_OPERANDS
                && (phis.is_empty() || earlier.iter().all(|from| leads_to[from.index()] != join));
            if !can_bypass {
                kept.push(block);
                continue;
            }
            is_gone[block.index()] = true;
            for &from in earlier {
                if std::mem::replace(&mut leads_to[from.index()], join) != join {
                    let is_own = |value| function.phis(block).contains(&value);
                    let row = rows[&block]
                        .iter()
                        .map(|&value| if is_own(value) { function.incoming_from(value, from) } else { value });
                    rows.insert(from, row.collect());
                    pending.push(from);
                }
                function.redirect(from, function.label(block), function.label(join));
            }
        }
        for (column, &phi) in phis.iter().enumerate() {
            let operands: Vec<Value> =
                kept.iter().rev().flat_map(|&block| [rows[&block][column], function.label(block)]).collect();
            function.set_operands(phi, &operands);
        }
    }
    let before = function.layout.len();
    function.layout.retain(|block| !is_gone[block.index()]);
    function.layout.len() != before
}
