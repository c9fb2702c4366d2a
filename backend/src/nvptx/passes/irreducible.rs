//! Gives each loop with several entries one header, which passes control on to the entry that was meant.
//!
//! ptxas does not bring a warp's lanes together again after such a loop, so a shuffle there would read from lanes that
//! have not arrived. The entries of one loop have the same immediate dominator, so they are found as the cycles among
//! siblings of the dominator tree. No value that they use is defined between that dominator and them, so only their phis
//! need moving.

use rustc_hash::FxHashMap;
use tdgen_rules::Type;

use crate::ir::{Block, Cfg, Function};
use crate::support::graph::for_each_component;
use crate::support::limits;
use crate::target::op;

pub fn make_loops_reducible(function: &mut Function, cfg: &mut Cfg) {
    let entering = |block: Block| {
        cfg.predecessors(block).iter().copied().filter({
            let cfg = &*cfg;
            move |&from| !cfg.dominates(block, from)
        })
    };
    let reentered: Vec<Block> = cfg
        .order
        .iter()
        .copied()
        .filter(|&block| entering(block).any(|from| cfg.rank(from) > cfg.rank(block)))
        .collect();
    if reentered.is_empty() {
        return;
    }
    let mut children = FxHashMap::<Block, Vec<Block>>::default();
    cfg.order[1..].iter().for_each(|&block| children.entry(cfg.immediate_dominator(block)).or_default().push(block));
    // The siblings from whose subtrees an edge comes.
    let earlier = |block: Block| {
        let (cfg, siblings) = (&*cfg, &children[&cfg.immediate_dominator(block)]);
        entering(block).filter_map(move |from| {
            siblings[..siblings.partition_point(|&each| cfg.rank(each) <= cfg.rank(from))].last().copied()
        })
    };
    let (mut added, mut effort) = (Vec::new(), limits::effort(function.value_count()));
    for_each_component(reentered, earlier, |entries| {
        let operands = entries.len() * entries.iter().map(|&entry| function.phis(entry).len()).sum::<usize>();
        if let Some(left) = effort.checked_sub(operands).filter(|_| entries.len() > 1) {
            effort = left;
            let doors: Vec<Block> = entries
                .iter()
                .map(|&entry| function.split_predecessors(&Vec::from_iter(entering(entry)), entry))
                .collect();
            let header = add_header(function, entries, &doors);
            added.extend(doors.into_iter().chain([header]).map(|block| (cfg.immediate_dominator(entries[0]), block)));
        }
    });
    function.insert_blocks(added);
    cfg.compute(function);
}

/// Each door is the only way into its entry but for the entry's own back edges.
fn add_header(function: &mut Function, entries: &[Block], doors: &[Block]) -> Block {
    let (header, mut cases, mut choices) = (function.add_block(), Vec::new(), Vec::new());
    function.open(header);
    for ((&entry, &door), number) in entries.iter().zip(doors).zip(0..) {
        let number = function.int(Type::I32, number);
        cases.extend([number, function.label(entry)]);
        choices.extend([number, function.label(door)]);
        function.redirect(door, function.label(entry), function.label(header));
        for phi in function.phis(entry).to_vec() {
            let (ty, last) = (function[phi].ty, function.operands(phi).len() - 2);
            let (value, other) = (function.operands(phi)[last], function.undefined(ty));
            let operands = Vec::from_iter(
                doors.iter().flat_map(|&each| [if each == door { value } else { other }, function.label(each)]),
            );
            let moved = [function.append(op::PHI, ty, &operands, 0), function.label(header)];
            function.operands_mut(phi)[last..].copy_from_slice(&moved);
        }
    }
    // The first entry is the default.
    cases[0] = function.append(op::PHI, Type::I32, &choices, 0);
    function.append(op::SWITCH, Type::VOID, &cases, 0);
    function.close(header);
    header
}
