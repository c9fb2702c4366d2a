//! The blocks of a function, and the order of their instructions.

use std::ops::Range;

use tdgen_rules::Type;

use super::{Block, Function, Value};
use crate::target::op;

impl Function {
    /// A block that is empty, and not in the layout yet.
    pub fn add_block(&mut self) -> Block {
        let label = self.create(op::BLOCK_LABEL, Type::LABEL, &[], self.blocks.len() as u64);
        self.blocks.push((label, 0..0));
        Block(self.blocks.len() as u32 - 1)
    }

    #[inline]
    pub fn label(&self, block: Block) -> Value {
        self.blocks[block.index()].0
    }

    #[inline]
    pub fn block_of(&self, label: Value) -> Block {
        Block(self[label].data as u32)
    }

    #[inline]
    pub fn body(&self, block: Block) -> &[Value] {
        &self.order[self.places(block)]
    }

    /// Where a block's instructions are, for `at`. They stay there while the block is filled anew.
    #[inline]
    pub fn places(&self, block: Block) -> Range<usize> {
        let range = &self.blocks[block.index()].1;
        range.start as usize..range.end as usize
    }

    #[inline]
    pub fn at(&self, place: usize) -> Value {
        self.order[place]
    }

    /// Starts to fill a block anew, and returns the places of what it held.
    #[inline]
    pub fn open(&mut self, block: Block) -> Range<usize> {
        let old = self.places(block);
        self.blocks[block.index()].1.start = self.order.len() as u32;
        self.close(block);
        old
    }

    #[inline]
    pub fn close(&mut self, block: Block) {
        self.blocks[block.index()].1.end = self.order.len() as u32;
    }

    /// How many instructions the block being filled has so far.
    #[inline]
    pub fn filled(&self, block: Block) -> usize {
        self.order.len() - self.places(block).start
    }

    /// Puts instructions at the start of a block.
    pub fn prepend(&mut self, block: Block, values: &[Value]) {
        let old = self.open(block);
        self.order.extend_from_slice(values);
        self.order.extend_from_within(old);
        self.close(block);
    }

    pub fn insert_after_phis(&mut self, block: Block, values: impl Iterator<Item = Value>) {
        let (phis, old) = (self.phis(block).len(), self.open(block));
        self.order.extend_from_within(old.start..old.start + phis);
        self.order.extend(values);
        self.order.extend_from_within(old.start + phis..old.end);
        self.close(block);
    }

    /// Puts instructions at the end of a block, before its terminator.
    pub fn insert_at_end(&mut self, block: Block, values: &[Value]) {
        let (terminator, old) = (self.terminator(block), self.open(block));
        self.order.extend_from_within(old.start..old.end - 1);
        self.order.extend(values.iter().chain([&terminator]));
        self.close(block);
    }

    /// Puts each second block in the layout, after the first and after those that came before it in the list.
    pub fn insert_blocks(&mut self, mut added: Vec<(Block, Block)>) {
        if !added.is_empty() {
            added.sort_by_key(|&(after, _)| after);
            let following = |block| {
                added[added.partition_point(|&(after, _)| after < block)..]
                    .iter()
                    .take_while(move |(after, _)| *after == block)
            };
            self.layout = self
                .layout
                .iter()
                .flat_map(|&block| [block].into_iter().chain(following(block).map(|&(_, new)| new)))
                .collect();
        }
    }

    pub fn retain(&mut self, block: Block, mut keep: impl FnMut(Value) -> bool) {
        let places = self.places(block);
        let mut end = places.start;
        for place in places {
            self.order[end] = self.order[place];
            end += usize::from(keep(self.order[place]));
        }
        self.blocks[block.index()].1.end = end as u32;
    }

    /// Takes instructions out of their blocks.
    pub fn remove(&mut self, values: &[Value]) {
        let mut is_removed = vec![false; self.value_count()];
        values.iter().for_each(|value| is_removed[value.index()] = true);
        (0..self.layout.len()).for_each(|index| self.retain(self.layout[index], |value| !is_removed[value.index()]));
    }

    /// All instructions, in layout order.
    pub fn instructions(&self) -> impl Iterator<Item = Value> {
        self.layout.iter().flat_map(|&block| self.body(block)).copied()
    }

    pub fn instruction_count(&self) -> usize {
        self.layout.iter().map(|&block| self.places(block).len()).sum()
    }

    /// The same as filtering and collecting `instructions`, but twice as fast.
    #[inline]
    pub fn find_all(&self, mut is_wanted: impl FnMut(Value) -> bool) -> Vec<Value> {
        let mut found = Vec::new();
        self.instructions().filter(|&value| is_wanted(value)).for_each(|value| found.push(value));
        found
    }

    #[inline]
    pub fn phis(&self, block: Block) -> &[Value] {
        let body = self.body(block);
        &body[..body.iter().take_while(|&&value| self[value].op == op::PHI).count()]
    }

    /// A phi's values, each with the block that it comes from.
    pub fn incoming(&self, phi: Value) -> impl Iterator<Item = (Value, Block)> {
        self.operands(phi).chunks_exact(2).map(|pair| (pair[0], self.block_of(pair[1])))
    }

    pub fn incoming_from(&self, phi: Value, from: Block) -> Value {
        self.incoming(phi).find(|&(_, block)| block == from).expect("a phi has a value for each predecessor").0
    }

    /// The condition of a branch, and whether it holds when control takes this edge.
    #[inline]
    pub fn condition_of_edge(&self, from: Block, to: Block) -> Option<(Value, bool)> {
        match (self[self.terminator(from)].op, self.operands(self.terminator(from))) {
            (op::BR_IF, &[condition, then, otherwise]) if then != otherwise => {
                Some((condition, then == self.label(to)))
            }
            _ => None,
        }
    }

    pub fn terminator(&self, block: Block) -> Value {
        self.order[self.places(block).end - 1]
    }

    /// Once for each edge.
    #[inline]
    pub fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        let labels =
            self.operands(self.terminator(block)).iter().filter(|&&operand| self[operand].op == op::BLOCK_LABEL);
        labels.map(|&label| self.block_of(label))
    }
}
