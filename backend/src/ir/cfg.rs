//! Predecessors and dominators. Nothing here recurses, however deep the control flow is.

use std::iter::repeat_n;

use rustc_hash::FxHashSet;

use super::{Block, Function, Value};

const NONE: u32 = u32::MAX;

#[derive(Default)]
pub struct Cfg {
    /// Each block's run of `predecessors` starts here and ends where the next one's starts.
    starts: Vec<u32>,
    predecessors: Vec<Block>,
    /// The reachable blocks. Each comes right before those that it dominates, and after all its forward predecessors.
    pub order: Vec<Block>,
    /// A block dominates the run of `order` that starts at its rank and has its size.
    ranks: Vec<u32>,
    sizes: Vec<u32>,
    parents: Vec<Block>,
    scratch: Scratch,
}

/// Tables that are kept only for their memory.
#[derive(Default)]
struct Scratch {
    edges: Vec<(Block, Block)>,
    preorder: Vec<Block>,
    postorder: Vec<Block>,
    /// Each block's place in `preorder`, by which the rest go.
    numbers: Vec<u32>,
    search_parents: Vec<u32>,
    /// A block to enter from a parent, or with no parent, to leave.
    stack: Vec<(Block, u32)>,
    forest: Forest,
    dominators: Vec<u32>,
    /// Lists of the nodes with each semidominator, threaded through `next`.
    buckets: Vec<u32>,
    next: Vec<u32>,
}

fn refill<T>(table: &mut Vec<T>, values: impl Iterator<Item = T>) {
    table.clear();
    table.extend(values);
}

impl Cfg {
    pub fn compute(&mut self, function: &Function) {
        self.find_predecessors(function);
        let count = function.block_count();
        if function.layout.len() == 1 {
            return self.start(count);
        }
        let mut scratch = std::mem::take(&mut self.scratch);
        scratch.search_depth_first(function);
        self.find_dominators(&mut scratch);
        let Scratch { preorder, postorder, dominators, next: free, .. } = &mut scratch;
        self.start(count);
        for (number, &block) in preorder.iter().enumerate().skip(1).rev() {
            let parent = preorder[dominators[number] as usize];
            self.parents[block.index()] = parent;
            self.sizes[parent.index()] += self.sizes[block.index()];
        }
        // In reverse postorder, each block takes the next free ranks of its dominator.
        refill(free, repeat_n(1, count));
        self.order.resize(preorder.len(), Block::ENTRY);
        for &block in postorder.iter().rev().skip(1) {
            let rank = free[self.parents[block.index()].index()];
            free[self.parents[block.index()].index()] += self.sizes[block.index()];
            (self.ranks[block.index()], free[block.index()], self.order[rank as usize]) = (rank, rank + 1, block);
        }
        self.scratch = scratch;
    }

    /// As if only the entry could be reached.
    fn start(&mut self, count: usize) {
        refill(&mut self.ranks, repeat_n(NONE, count));
        refill(&mut self.sizes, repeat_n(1, count));
        refill(&mut self.parents, repeat_n(Block::ENTRY, count));
        refill(&mut self.order, repeat_n(Block::ENTRY, 1));
        self.ranks[0] = 0;
    }

    /// All that changes when blocks that nothing reaches leave the layout.
    pub(super) fn find_predecessors(&mut self, function: &Function) {
        let edges = &mut self.scratch.edges;
        edges.clear();
        refill(&mut self.starts, repeat_n(0, function.block_count() + 1));
        for &from in &function.layout {
            for to in function.successors(from) {
                self.starts[to.index()] += 1;
                edges.push((from, to));
            }
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.predecessors.resize(total as usize, Block::ENTRY);
        for &(from, to) in edges.iter().rev() {
            self.starts[to.index()] -= 1;
            self.predecessors[self.starts[to.index()] as usize] = from;
        }
    }

    /// Lengauer and Tarjan's algorithm, on preorder numbers.
    fn find_dominators(&self, scratch: &mut Scratch) {
        let Scratch { preorder, numbers, search_parents: parents, forest, dominators, buckets, next, .. } = scratch;
        [&mut forest.least, &mut forest.semi].into_iter().for_each(|table| refill(table, 0..preorder.len() as u32));
        for table in [&mut forest.ancestors, &mut *dominators, &mut *buckets, &mut *next] {
            refill(table, repeat_n(NONE, preorder.len()));
        }
        for node in (1..preorder.len()).rev() {
            for from in
                self.predecessors(preorder[node]).iter().map(|from| numbers[from.index()]).filter(|&from| from != NONE)
            {
                // An earlier node is not in the forest yet.
                let least = if (from as usize) < node { from as usize } else { forest.least_on_path(from as usize) };
                forest.semi[node] = forest.semi[node].min(forest.semi[least]);
            }
            if forest.semi[node] == parents[node] {
                dominators[node] = parents[node];
            } else {
                next[node] = std::mem::replace(&mut buckets[forest.semi[node] as usize], node as u32);
            }
            forest.ancestors[node] = parents[node];
            let mut waiting = std::mem::replace(&mut buckets[parents[node] as usize], NONE);
            while waiting != NONE {
                let least = forest.least_on_path(waiting as usize);
                let is_lower = forest.semi[least] < forest.semi[waiting as usize];
                dominators[waiting as usize] = if is_lower { least as u32 } else { parents[node] };
                waiting = next[waiting as usize];
            }
        }
        for node in 1..preorder.len() {
            if dominators[node] != forest.semi[node] {
                dominators[node] = dominators[dominators[node] as usize];
            }
        }
    }

    /// The instructions of the reachable blocks, each after its operands unless it is a phi.
    pub fn instructions<'c>(&'c self, function: &'c Function) -> impl Iterator<Item = Value> + 'c {
        self.order.iter().flat_map(|&block| function.body(block)).copied()
    }

    /// Once for each edge, from unreachable blocks too.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }

    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.ranks[block.index()] != NONE
    }

    /// Its place in `order`.
    #[inline]
    pub fn rank(&self, block: Block) -> u32 {
        self.ranks[block.index()]
    }

    #[inline]
    pub fn dominates(&self, outer: Block, inner: Block) -> bool {
        self.is_reachable(outer) && self.rank(inner).wrapping_sub(self.rank(outer)) < self.sizes[outer.index()]
    }

    /// The block that goes back to a loop's header, if the loop has just one back edge.
    pub fn only_latch(&self, header: Block) -> Option<Block> {
        let mut latches = self.predecessors(header).iter().copied().filter(|&from| self.dominates(header, from));
        latches.next().filter(|_| latches.next().is_none())
    }

    /// The block that leads into a loop and the one that goes back, if its header has no other predecessors.
    #[inline]
    pub fn entry_and_latch(&self, header: Block) -> Option<(Block, Block)> {
        let &[first, second] = self.predecessors(header) else { return None };
        self.only_latch(header).map(|latch| (if first == latch { second } else { first }, latch))
    }

    /// The blocks that reach the latch without passing the header, in dominator order. Their instructions come out of
    /// `effort`, as a nest would otherwise take quadratic time.
    pub fn natural_loop(
        &self,
        function: &Function,
        header: Block,
        latch: Block,
        effort: &mut usize,
    ) -> Option<Vec<Block>> {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![latch]);
        while let Some(block) = pending.pop() {
            if seen.insert(block) {
                *effort = effort.checked_sub(function.body(block).len())?;
                pending.extend(self.predecessors(block).iter().filter(|_| block != header));
            }
        }
        let mut blocks = Vec::from_iter(seen);
        blocks.sort_unstable_by_key(|&block| self.rank(block));
        Some(blocks)
    }

    /// Whether some edge into the block comes from one that is not before it, as into a loop.
    pub fn is_reentered(&self, block: Block) -> bool {
        self.predecessors(block).iter().any(|&from| self.rank(from) >= self.rank(block))
    }

    /// The nearest block that dominates both. It takes a step for each level that it climbs from the first.
    pub fn common_dominator(&self, mut first: Block, second: Block, effort: &mut usize) -> Block {
        while !self.dominates(first, second) {
            let Some(left) = effort.checked_sub(1) else { return Block::ENTRY };
            (first, *effort) = (self.immediate_dominator(first), left);
        }
        first
    }

    pub fn immediate_dominator(&self, block: Block) -> Block {
        self.parents[block.index()]
    }
}

impl Scratch {
    fn search_depth_first(&mut self, function: &Function) {
        let Scratch { preorder, postorder, numbers, search_parents, stack, .. } = self;
        preorder.clear();
        postorder.clear();
        search_parents.clear();
        refill(numbers, repeat_n(NONE, function.block_count()));
        stack.push((Block::ENTRY, 0));
        while let Some((block, parent)) = stack.pop() {
            if parent == NONE {
                postorder.push(block);
            } else if numbers[block.index()] == NONE {
                numbers[block.index()] = preorder.len() as u32;
                stack.push((block, NONE));
                stack.extend(function.successors(block).map(|next| (next, preorder.len() as u32)));
                preorder.push(block);
                search_parents.push(parent);
            }
        }
    }
}

#[derive(Default)]
struct Forest {
    ancestors: Vec<u32>,
    least: Vec<u32>,
    semi: Vec<u32>,
    path: Vec<usize>,
}

impl Forest {
    /// The node with the lowest semidominator on the way to the root, which it leaves out.
    fn least_on_path(&mut self, node: usize) -> usize {
        let mut top = node;
        while self.ancestors[top] != NONE && self.ancestors[self.ancestors[top] as usize] != NONE {
            self.path.push(top);
            top = self.ancestors[top] as usize;
        }
        while let Some(below) = self.path.pop() {
            if self.semi[self.least[top] as usize] < self.semi[self.least[below] as usize] {
                self.least[below] = self.least[top];
            }
            self.ancestors[below] = self.ancestors[top];
            top = below;
        }
        self.least[node] as usize
    }
}
