//! The tools for editing control flow. `copy.rs` clones regions.

use rustc_hash::FxHashSet;
use tdgen_rules::Type;

use crate::ir::{Block, Cfg, Function, Value};
use crate::target::op;

impl Function {
    /// Has the phis of `block` name `rename(from)` in place of each predecessor `from`.
    pub fn rename_predecessors(&mut self, block: Block, rename: impl Fn(Block) -> Block) {
        for place in self.places(block).take(self.phis(block).len()) {
            let phi = self.at(place);
            for index in (1..self.operands(phi).len()).step_by(2) {
                self.operands_mut(phi)[index] = self.label(rename(self.block_of(self.operands(phi)[index])));
            }
        }
    }

    /// Has the terminator of `block` name the label `new` in place of `old`. The caller sees to the phis.
    pub fn redirect(&mut self, block: Block, old: Value, new: Value) {
        self.operands_mut(self.terminator(block))
            .iter_mut()
            .filter(|label| **label == old)
            .for_each(|label| *label = new);
    }

    /// Puts one new block on all edges from some blocks to `to`, with phis of its own where they bring different
    /// values. With one block, this splits an edge. The caller gives it a place in the layout.
    pub fn split_predecessors(&mut self, from: &[Block], to: Block) -> Block {
        let (middle, old) = (self.add_block(), self.label(to));
        let (new, mut hints) = (self.label(middle), 0);
        for &block in from {
            self.redirect(block, old, new);
            self.stand_at(self.terminator(block));
            // If it was a loop's back edge, the new branch is now.
            hints |= self[self.terminator(block)].data & Function::NO_UNROLLING;
        }
        let (phis, from) = (self.phis(to).to_vec(), FxHashSet::from_iter(from));
        self.open(middle);
        for phi in phis {
            let pairs = self.operands(phi).chunks_exact(2);
            let (moved, kept): (Vec<_>, Vec<_>) = pairs.partition(|pair| from.contains(&self.block_of(pair[1])));
            let (is_one, moved, mut kept) =
                (moved.iter().all(|pair| pair[0] == moved[0][0]), moved.concat(), kept.concat());
            kept.extend([if is_one { moved[0] } else { self.append(op::PHI, self[phi].ty, &moved, 0) }, new]);
            self.set_operands(phi, &kept);
        }
        self.append(op::BR, Type::VOID, &[old], hints);
        self.close(middle);
        middle
    }
}

/// New instructions, each of which goes before an old one.
#[derive(Default)]
pub struct Insertions(Vec<(Value, Value)>);

impl Insertions {
    /// Those for one place keep their order. Gives `new`.
    pub fn before(&mut self, old: Value, new: Value) -> Value {
        self.0.push((old, new));
        new
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Also takes out the instructions that have been replaced, and brings their uses up to date.
    pub fn apply(mut self, function: &mut Function) {
        self.0.sort_by_key(|&(old, _)| old);
        let mut firsts = vec![u32::MAX; function.value_count()];
        self.0.iter().zip(0..self.0.len() as u32).rev().for_each(|((old, _), index)| firsts[old.index()] = index);
        for index in 0..function.layout.len() {
            let block = function.layout[index];
            for place in function.open(block) {
                let value = function.at(place);
                let rest = self.0.get(firsts[value.index()] as usize..).unwrap_or_default();
                rest.iter().take_while(|&&(old, _)| old == value).for_each(|&(_, new)| function.place(new));
                if function[value].op != op::REPLACED {
                    function.place(value);
                }
            }
            function.close(block);
        }
        function.resolve_all();
    }
}

/// Computes `cfg` anew, and drops unreachable blocks and the values that phis have for edges that are gone.
pub fn tidy_control_flow(function: &mut Function, cfg: &mut Cfg) {
    cfg.compute(function);
    if cfg.order.len() != function.layout.len() {
        function.layout.retain(|&block| cfg.is_reachable(block));
        cfg.find_predecessors(function);
    }
    let (mut leads_to, mut kept) = (vec![Block::ENTRY; function.block_count()], Vec::<Value>::new());
    for &block in &cfg.order {
        let phis = function.places(block).take(function.phis(block).len());
        if phis.len() > 0 {
            cfg.predecessors(block).iter().for_each(|from| leads_to[from.index()] = block);
        }
        for place in phis {
            let (phi, is_edge) =
                (function.at(place), |pair: &&[Value]| leads_to[function.block_of(pair[1]).index()] == block);
            let pairs = function.operands(phi).chunks_exact(2);
            if !pairs.clone().all(|pair| is_edge(&pair)) {
                kept.clear();
                kept.extend(pairs.filter(is_edge).flatten());
                function.set_operands(phi, &kept);
            }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Copier, verify_after_pass};
    use crate::target::NVPTX;

    /// An entry block, a loop of one block that counts, and a block that returns the count.
    fn counting_loop() -> (Function, [Block; 3]) {
        let mut function = Function::new(&NVPTX);
        let blocks = [(); 3].map(|()| function.add_block());
        let [entry, body, exit] = blocks.map(|block| function.label(block));
        let [zero, one] = [0, 1].map(|number| function.int(Type::I32, number));
        function.open(blocks[0]);
        function.append(op::BR, Type::VOID, &[body], 0);
        function.close(blocks[0]);
        function.open(blocks[1]);
        let count = function.append(op::PHI, Type::I32, &[], 0);
        let next = function.append(op::ADD, Type::I32, &[count, one], 0);
        function.set_operands(count, &[zero, entry, next, body]);
        let again = function.append(op::NE, Type::I1, &[next, zero], 0);
        function.append(op::BR_IF, Type::VOID, &[again, body, exit], 0);
        function.close(blocks[1]);
        function.open(blocks[2]);
        function.append(op::RET, Type::VOID, &[], 0);
        function.close(blocks[2]);
        function.layout.extend(blocks);
        (function, blocks)
    }

    fn verified(function: &Function) -> Cfg {
        let mut cfg = Cfg::default();
        cfg.compute(function);
        verify_after_pass(function, &cfg).unwrap();
        cfg
    }

    #[test]
    fn a_split_edge_keeps_the_phis_in_step() {
        let (mut function, [entry, body, _]) = counting_loop();
        let latch = function.split_predecessors(&[body], body);
        function.layout.push(latch);
        assert_eq!(verified(&function).predecessors(body), [entry, latch]);
    }

    #[test]
    fn a_cloned_region_has_values_of_its_own_and_keeps_its_exits() {
        let (mut function, [entry, body, exit]) = counting_loop();
        let original = function.clone();
        let [copy] = Copier::within(&original, &mut function).copy_blocks(&[body])[..] else { panic!() };
        let (branch, condition) = (function.terminator(entry), function.undefined(Type::I1));
        function.redefine(branch, op::BR_IF, &[condition, function.label(body), function.label(copy)], 0);
        function.layout.push(copy);
        let cfg = verified(&function);
        assert_eq!((cfg.predecessors(copy), cfg.predecessors(exit)), (&[entry, copy][..], &[body, copy][..]));
    }

    #[test]
    fn the_verifier_finds_an_operand_that_was_removed() {
        let (mut function, [_, body, _]) = counting_loop();
        let cfg = verified(&function);
        function.remove(&[function.body(body)[1]]);
        assert!(verify_after_pass(&function, &cfg).is_err());
    }
}
