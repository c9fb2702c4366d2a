//! Full unrolling: a loop with a constant trip count is peeled that often, and folding then finds it unreachable.
//!
//! All threads that enter it make those trips unless they leave early, so its convergent operations pair up as before.
//! Other unrolling is left to ptxas, which however never takes an array out of the stack.

use rustc_hash::{FxHashMap, FxHashSet};

use super::trip_count::trip_count;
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
/// Each takes one level of a nest.
const ROUNDS: usize = 5;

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

struct Counted {
    entry: Block,
    latch: Block,
    trips: usize,
    counters: Vec<Value>,
}

/// Or why the loop cannot be unrolled at any size.
fn count(function: &Function, cfg: &Cfg, header: Block) -> std::result::Result<Counted, &'static str> {
    let (entry, latch) = cfg.entry_and_latch(header).ok_or("it has several ways in or round")?;
    if function[function.terminator(latch)].data == Function::NO_UNROLLING {
        return Err("the source forbids unrolling it");
    }
    let (trips, counters) =
        trip_count(function, cfg, header, entry, latch).ok_or("it makes no small constant number of trips")?;
    Ok(Counted { entry, latch, trips, counters })
}

/// For a block that may head a loop: a branch that closes the loop, and the reason.
pub fn why_not_unrolled(function: &Function, cfg: &Cfg, header: Block) -> Option<(Value, &'static str)> {
    let latch = cfg.predecessors(header).iter().find(|&&from| cfg.dominates(header, from))?;
    let size = if function.is_raw { "its copies would be too long" } else { "another optimizer has left it" };
    Some((function.terminator(*latch), count(function, cfg, header).err().unwrap_or(size)))
}

impl Chooser<'_, '_> {
    fn choose(&mut self, header: Block) -> Option<Region> {
        let (function, cfg) = (self.function, self.cfg);
        let Counted { entry, latch, trips, counters } = count(function, cfg, header).ok()?;
        let back_edge = function.terminator(latch);
        let blocks = cfg.natural_loop(function, header, latch, self.effort)?;
        blocks.iter().all(|block| !self.taken.contains(block)).then_some(())?;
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
        (self.size_of_trip(&blocks, &counters) * (trips - 1).max(1) <= limit).then_some(())?;
        *self.effort = self.effort.checked_sub(body().count() * trips)?;
        self.taken.extend(&blocks);
        Some(Region { blocks, entries: vec![vec![entry]], repeats: trips })
    }

    /// The instructions of one trip that folding will leave: not those that constants and counters alone decide.
    fn size_of_trip(&self, blocks: &[Block], counters: &[Value]) -> usize {
        let (function, mut size) = (self.function, 0);
        let mut is_decided = FxHashSet::from_iter(counters.iter().copied());
        for &value in blocks.iter().flat_map(|&block| function.body(block)) {
            let (op, operands) = (function[value].op, function.operands(value));
            let is_known = |operand: &Value| function.known(*operand).is_some() || is_decided.contains(operand);
            match op {
                op::PHI | op::BR | op::LIFETIME_START | op::LIFETIME_END | op::ADDRSPACECAST => {}
                op::BR_IF | op::SWITCH if is_known(&operands[0]) => {}
                // A constant offset is part of its access.
                op::PTRADD if is_known(&operands[1]) => {}
                _ if function.target.properties(op).is_pure() && operands.iter().all(is_known) => {
                    _ = is_decided.insert(value)
                }
                _ => size += 1,
            }
        }
        size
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
