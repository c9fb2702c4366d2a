//! Full unrolling: a loop with a constant trip count is peeled that often, and folding then finds it unreachable.
//!
//! All threads that enter it make those trips unless they leave early, so its convergent operations pair up as before.
//! Other unrolling is left to ptxas, which however never takes an array out of the stack.

use rustc_hash::{FxHashMap, FxHashSet};

use super::evaluate::evaluate;
use super::{Region, peel};
use crate::analysis::pointers::Derived;
use crate::ir::{Annotation, Block, Cfg, Function, NodeRef, Value};
use crate::read;
use crate::rules::{Context, RuleSet, Workspace};
use crate::support::diagnostic::Result;
use crate::support::limits;
use crate::target::op;

/// The instructions that a loop may come to: by default, if it indexes a stack variable, and if the source asks.
const SMALL: usize = 300;
const FREEING_STACK: usize = 3000;
const REQUESTED: usize = 1 << 14;
const MOST_TRIPS: usize = 256;
const MOST_COUNTERS: usize = 8;
/// Each takes one level of a nest.
const ROUNDS: usize = 4;

struct Chooser<'c, 'a> {
    context: Context<'c, 'a>,
    function: &'c Function,
    cfg: &'c Cfg,
    hints: FxHashMap<Value, NodeRef>,
    /// The blocks of the loops that have been chosen.
    taken: FxHashSet<Block>,
    /// What is left for looking at loops and for their copies, in instructions.
    effort: &'c mut usize,
}

/// Returns whether any loop was unrolled.
pub fn unroll_loops(context: Context, work: &mut Workspace, applied: &mut RuleSet) -> Result<bool> {
    let mut effort = limits::effort(work.function.value_count());
    for round in 0..ROUNDS {
        let (function, cfg) = (&work.function, &work.cfg);
        let hint = |&(value, annotation): &_| {
            if let Annotation::LoopHints(node) = annotation { Some((value, node)) } else { None }
        };
        let hints = function.annotations.iter().filter_map(hint).collect();
        let mut chooser = Chooser { context, function, cfg, hints, taken: FxHashSet::default(), effort: &mut effort };
        // Inner loops come first.
        let regions = cfg.order.iter().rev().filter_map(|&header| chooser.choose(header)).collect();
        if !peel(context, work, applied, regions)? {
            return Ok(round > 0);
        }
    }
    Ok(true)
}

impl Chooser<'_, '_> {
    fn choose(&mut self, header: Block) -> Option<Region> {
        let (function, cfg) = (self.function, self.cfg);
        let latch = cfg.only_latch(header)?;
        let back_edge = function.terminator(latch);
        let (&[first, second], false) = (cfg.predecessors(header), function[back_edge].data == Function::NO_UNROLLING)
        else {
            return None;
        };
        let entry = if first == latch { second } else { first };
        let counters = counters(function, header, entry, latch)?;
        let blocks = self.natural_loop(header, latch)?;
        let trips = self.trip_count(&blocks, latch, counters)?;
        let body = || blocks.iter().flat_map(|&block| function.body(block));
        let is_on_stack = |(pointer, _)| function[Derived::of(function, pointer).base].op == op::STACK_SLOT;
        let walks_stack = |value: Value| function[value].op == op::PHI && function.incoming(value).any(is_on_stack);
        let indexes_stack = |&value: &Value| {
            let Derived { base, offset } = Derived::of(function, value);
            offset.is_none() && function[base].op == op::STACK_SLOT || walks_stack(value)
        };
        let limit = match self.hints.get(&back_edge) {
            Some(&hints) if self.asks_for_unrolling(hints, trips) => REQUESTED,
            _ if body().any(indexes_stack) => FREEING_STACK,
            _ => SMALL,
        };
        // A test at the top runs once more than the body.
        let size = Some(body().count() * (trips - 1).max(1)).filter(|&size| size <= limit)?;
        *self.effort = self.effort.checked_sub(size)?;
        self.taken.extend(&blocks);
        Some(Region { blocks, entries: vec![vec![entry]], repeats: trips })
    }

    /// The blocks that reach the latch without passing the header, in dominator order.
    fn natural_loop(&mut self, header: Block, latch: Block) -> Option<Vec<Block>> {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![latch]);
        while let Some(block) = pending.pop() {
            if seen.insert(block) {
                *self.effort = self
                    .effort
                    .checked_sub(self.function.body(block).len())
                    .filter(|_| !self.taken.contains(&block))?;
                pending.extend(self.cfg.predecessors(block).iter().filter(|_| block != header));
            }
        }
        let mut blocks = Vec::from_iter(seen);
        blocks.sort_unstable_by_key(|&block| self.cfg.rank(block));
        Some(blocks)
    }

    /// How often the header runs at most, found by stepping the counters until the header or the latch leaves.
    fn trip_count(&self, blocks: &[Block], latch: Block, mut counters: Vec<Counter>) -> Option<usize> {
        let function = self.function;
        let is_inside = |label| {
            blocks.binary_search_by_key(&self.cfg.rank(function.block_of(label)), |&block| self.cfg.rank(block)).is_ok()
        };
        // Each test, and the value with which it leaves.
        let exit =
            |block| match (function[function.terminator(block)].op, function.operands(function.terminator(block))) {
                (op::BR_IF, &[test, then, otherwise]) if is_inside(then) != is_inside(otherwise) => {
                    Some((test, u64::from(is_inside(otherwise))))
                }
                _ => None,
            };
        let exits: Vec<(Value, u64)> = [blocks[0], latch].into_iter().filter_map(exit).collect();
        for trip in 1..=MOST_TRIPS {
            let now: Vec<_> = counters.iter().map(|counter| (counter.phi, counter.bits)).collect();
            let outcomes: Vec<_> =
                exits.iter().filter_map(|&(test, leaves)| Some(evaluate(function, &now, test)? == leaves)).collect();
            if outcomes.is_empty() || outcomes.contains(&true) {
                return outcomes.contains(&true).then_some(trip);
            }
            counters
                .retain_mut(|counter| evaluate(function, &now, counter.next).map(|bits| counter.bits = bits).is_some());
        }
        None
    }

    fn asks_for_unrolling(&self, hints: NodeRef, trips: usize) -> bool {
        let decode = |node| read::node(self.context.module, node).ok();
        let asks = |hint: crate::ir::Node| match (hint.at(0).string(), hint.at(1).number()) {
            (Some(b"llvm.loop.unroll.full" | b"llvm.loop.unroll.enable"), _) => true,
            (Some(b"llvm.loop.unroll.count"), Some(count)) => count.saturating_add(1) >= trips as u64,
            _ => false,
        };
        // The reader has decoded these already, and reported any error.
        decode(hints)
            .is_some_and(|list| list.operands.iter().skip(1).filter_map(|(_, hint)| decode(hint.node()?)).any(asks))
    }
}

/// A phi of the header that starts as a constant.
struct Counter {
    phi: Value,
    bits: u64,
    next: Value,
}

fn counters(function: &Function, header: Block, entry: Block, latch: Block) -> Option<Vec<Counter>> {
    let from = |phi, block| function.incoming(phi).find(|&(_, source)| source == block).map(|(value, _)| value);
    let counter = |&phi: &Value| {
        let (bits, next) = (evaluate(function, &[], from(phi, entry)?)?, from(phi, latch)?);
        // A sum of loaded values starts as a constant too.
        evaluate(function, &[(phi, bits)], next).map(|_| Counter { phi, bits, next })
    };
    Some(function.phis(header).iter().filter_map(counter).take(MOST_COUNTERS).collect::<Vec<_>>())
        .filter(|all| !all.is_empty())
}
