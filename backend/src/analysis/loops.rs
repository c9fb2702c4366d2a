//! The natural loops of a function, as a tree.

use crate::ir::{Block, Cfg, Function};

/// A function with deeper nests is left as it is, so passes may walk each loop's blocks and still take linear time.
const DEEPEST_NEST: u32 = 24;

/// Loops are numbered in preorder, so each comes right before those within it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub struct Loop(u32);

impl Loop {
    /// Stands for the whole function.
    pub const NONE: Loop = Loop(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Default)]
struct Node {
    header: Block,
    parent: Loop,
    /// It and the loops within it.
    size: u32,
}

pub struct Loops {
    innermost: Vec<Loop>,
    nodes: Vec<Node>,
}

impl Loops {
    /// Gives nothing if some cycle has several entries, or a nest is too deep.
    pub fn find(function: &Function, cfg: &Cfg) -> Option<Loops> {
        let mut found = Loops { innermost: vec![Loop::NONE; function.block_count()], nodes: vec![Node::default()] };
        let mut pending = Vec::new();
        for &header in cfg.order.iter().rev().filter(|&&block| cfg.is_reentered(block)) {
            pending.extend(cfg.predecessors(header).iter().filter(|&&from| cfg.rank(from) >= cfg.rank(header)));
            pending.iter().all(|&latch| cfg.dominates(header, latch)).then_some(())?;
            found.collect(cfg, header, &mut pending)?;
        }
        found.in_preorder()
    }

    /// Walks back from the latches. Inner loops have been found already, and are passed in one step.
    fn collect(&mut self, cfg: &Cfg, header: Block, pending: &mut Vec<Block>) -> Option<()> {
        let new = Loop(self.nodes.len() as u32);
        self.nodes.push(Node { header, parent: Loop::NONE, size: 1 });
        self.innermost[header.index()] = new;
        while let Some(block) = pending.pop() {
            match self.around(self.of(block)).zip(1..).last() {
                Some((_, DEEPEST_NEST..)) => return None,
                Some((outermost, _)) if outermost == new => {}
                Some((inner, _)) => {
                    self.nodes[inner.index()].parent = new;
                    self.nodes[new.index()].size += self.nodes[inner.index()].size;
                    pending.extend(cfg.predecessors(self.header(inner)));
                }
                None => {
                    self.innermost[block.index()] = new;
                    pending.extend(cfg.predecessors(block));
                }
            }
        }
        Some(())
    }

    fn in_preorder(mut self) -> Option<Loops> {
        let count = self.nodes.len();
        let (mut numbers, mut next_child, mut depths) = (vec![Loop::NONE; count], vec![1; count], vec![0; count]);
        let mut nodes = vec![Node { size: count as u32, ..Node::default() }; count];
        for (old, node) in self.nodes.iter().enumerate().skip(1).rev() {
            let (parent, new) = (node.parent.index(), next_child[node.parent.index()]);
            next_child[parent] += node.size;
            (numbers[old], next_child[old], depths[old]) = (Loop(new), new + 1, depths[parent] + 1);
            nodes[new as usize] = Node { parent: numbers[parent], ..*node };
        }
        self.innermost.iter_mut().for_each(|each| *each = numbers[each.index()]);
        depths.iter().all(|&depth| depth <= DEEPEST_NEST).then_some(Loops { innermost: self.innermost, nodes })
    }

    /// Outer ones first.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = Loop> + use<> {
        (1..self.nodes.len() as u32).map(Loop)
    }

    /// With `Loop::NONE`.
    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    /// The innermost loop that has a block.
    #[inline]
    pub fn of(&self, block: Block) -> Loop {
        self.innermost[block.index()]
    }

    pub fn header(&self, id: Loop) -> Block {
        self.nodes[id.index()].header
    }

    pub fn parent(&self, id: Loop) -> Loop {
        self.nodes[id.index()].parent
    }

    /// A loop and those around it, from the inside out.
    pub fn around(&self, id: Loop) -> impl Iterator<Item = Loop> {
        std::iter::successors(Some(id), |&inner| Some(self.parent(inner))).take_while(|&each| each != Loop::NONE)
    }

    #[inline]
    pub fn contains(&self, outer: Loop, inner: Loop) -> bool {
        inner.0.wrapping_sub(outer.0) < self.nodes[outer.index()].size
    }
}
