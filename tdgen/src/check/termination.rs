//! The cycles of queries that `explore` lets pass, which go through a combine.
//!
//! Rewriting is innermost: a rule's steps are rewritten as they are built, so it runs for ever only if some chain of
//! steps does. Such a chain ends up going round cycles of queries, on one processor and in one stage. A cycle is
//! harmless if each step on it is a smaller expression than the one that its rule matched, as sizes cannot fall for
//! ever. An operand that the rule builds is rewritten first, so it counts at its written size only if no rule that can
//! follow makes anything larger.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use tdgen_rules::RuleId;

use super::{Checker, Typed};
use crate::Diagnostic;

/// A step of a rule, beside what the rule matched.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Progress {
    /// Smaller, with only constants and parts of the match as its operands.
    Descends,
    /// Smaller as written.
    Shrinks,
    None,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Edge {
    pub to: Typed,
    pub rule: RuleId,
    pub progress: Progress,
    /// Whether the rule's result may be larger than what it matched.
    pub grows: bool,
    /// The groups of processors on which the rule applies.
    pub machines: u128,
}

/// The steps that queries lead to in one stage of the compiler.
#[derive(Default)]
pub struct Graph {
    edges: FxHashMap<Typed, Vec<Edge>>,
    /// The edges that the search for plain loops did not follow.
    deferred: Vec<(Typed, Edge)>,
}

impl Graph {
    pub fn add(&mut self, from: Typed, edge: Edge, is_deferred: bool) {
        let edges = self.edges.entry(from).or_default();
        if !is_deferred {
            edges.push(edge);
        } else if !edges.contains(&edge) {
            edges.push(edge);
            self.deferred.push((from, edge));
        }
    }

    fn edges(&self, from: Typed) -> &[Edge] {
        self.edges.get(&from).map_or(&[], Vec::as_slice)
    }

    fn can_grow(&self, start: Typed) -> bool {
        let (mut seen, mut pending) = (FxHashSet::from_iter([start]), vec![start]);
        while let Some(query) = pending.pop() {
            if self.edges(query).iter().any(|edge| edge.grows) {
                return true;
            }
            pending.extend(self.edges(query).iter().map(|edge| edge.to).filter(|&to| seen.insert(to)));
        }
        false
    }
}

/// A query on a path, and whether some step so far may have made no progress.
type State = (Typed, bool);

impl Checker<'_> {
    pub(super) fn check_cycles(&mut self) {
        for graph in [std::mem::take(&mut self.simplifying), std::mem::take(&mut self.legalizing)] {
            let mut can_grow = FxHashMap::default();
            let mut stalls = |from: Typed, edge: &Edge| match edge.progress {
                Progress::Descends => false,
                Progress::Shrinks => *can_grow.entry(from).or_insert_with(|| graph.can_grow(from)),
                Progress::None => true,
            };
            for &(from, edge) in &graph.deferred {
                if let Some(cycle) = self.stalling_cycle(&graph, from, edge, &mut stalls) {
                    self.report_cycle(&cycle);
                }
                self.report_exhaustion(from.0);
            }
        }
    }

    /// The shortest cycle that starts with `first`, and has a step that stalls.
    fn stalling_cycle(
        &self,
        graph: &Graph,
        start: Typed,
        first: Edge,
        stalls: &mut impl FnMut(Typed, &Edge) -> bool,
    ) -> Option<Vec<(Typed, RuleId)>> {
        // Each visit has the one before it, and the query and rule that led from that.
        let mut visits: Vec<(Option<usize>, Typed, RuleId)> = vec![(None, start, first.rule)];
        let mut pending = VecDeque::from([(0, (first.to, stalls(start, &first)), first.machines)]);
        let mut reached = FxHashMap::<State, u128>::default();
        while let Some((visit, state @ (query, has_stalled), machines)) = pending.pop_front() {
            if state == (start, true) {
                let path = std::iter::successors(Some(visits[visit]), |&(before, ..)| Some(visits[before?]));
                let mut cycle: Vec<_> = path.map(|(_, query, rule)| (query, rule)).collect();
                cycle.reverse();
                return Some(cycle);
            }
            if !self.affords(1 + graph.edges(query).len()) {
                break;
            }
            for edge in graph.edges(query) {
                let next = (edge.to, has_stalled || stalls(query, edge));
                let known = reached.entry(next).or_default();
                let new = machines & edge.machines & !*known;
                if new != 0 {
                    *known |= new;
                    visits.push((Some(visit), query, edge.rule));
                    pending.push_back((visits.len() - 1, next, new));
                }
            }
        }
        None
    }

    fn report_cycle(&mut self, cycle: &[(Typed, RuleId)]) {
        // The newest rule is the likeliest cause, and may lie on many cycles.
        let last_rule = cycle.iter().map(|&(_, rule)| self.origin(rule)).max().unwrap_or_default();
        self.report("terminating", last_rule, |checker| {
            let error = Diagnostic::error(format!("rewriting {} may never end", checker.describe(cycle[0].0)))
                .note("rules may lead back to a query only if each step on the way is smaller than what it came from");
            cycle.iter().zip(cycle.iter().cycle().skip(1)).fold(error, |error, (&(query, rule), &(next, _))| {
                let step = format!("{} leads to {}", checker.describe(query), checker.describe(next));
                error.label(checker.location(rule), step)
            })
        });
    }
}
