//! Shows that combines end, by the method of dependency pairs. `explore` has done so for lowerings alone.
//!
//! Rewriting is innermost: a rule's steps are rewritten as they are built, so it runs for ever only if some chain of
//! steps does. Such a chain ends up in one strongly connected component of the graph of steps, on one processor and in
//! one stage. If some measure rises on no step of the component, the chain takes the steps on which it falls only so
//! often. Those are removed, and the components that remain are tried in turn, until none is left.
//!
//! The measures are the size of the whole expression, and the sizes of its first and second operands. An operand that
//! the rule builds is rewritten first, so it counts at its written size only if no rule that can follow makes anything
//! larger. A step with a constant operand leads only to the rules that can match a constant there.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use tdgen_rules::{Op, Pattern, Properties, Query, RuleId, actions};

use super::components::cyclic_components;
use super::region::Region;
use super::size::{Size, Trend};
use super::typing::{Abstract, Typer};
use super::{Checker, KEEPING, Typed};
use crate::Diagnostic;
use crate::model::PatternTree;

const MEASURES: usize = 3;

/// A bit for each of the first operands.
type Operands = u8;

/// A query, as a rule asks it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Step {
    query: Typed,
    region: Region,
    constants: Operands,
}

/// A rule that leads from a query to a step.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Edge {
    rule: RuleId,
    within: Region,
    to: Step,
    /// Nothing for a lowering, which may make anything of any size.
    combine: Option<Box<Rewrite>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Rewrite {
    /// The operands that it matches only if they are constants, and only if they are not.
    constants: Operands,
    variables: Operands,
    /// Whether its result may be larger than what it matched.
    grows: bool,
    /// Each measure of the step as it is written, beside that of the match.
    trends: [Trend; MEASURES],
    /// The steps that may have built its operands.
    earlier: Vec<Step>,
}

impl Edge {
    pub fn of_lowering(rule: RuleId, within: Region, query: Typed, region: Region) -> Edge {
        Edge { rule, within, to: Step { query, region, constants: 0 }, combine: None }
    }
}

/// The steps that queries lead to in one stage of the compiler.
#[derive(Default)]
pub struct Graph {
    edges: FxHashMap<Typed, Vec<Edge>>,
    /// Many ways to type a pattern give the same edge.
    of_combines: FxHashSet<(Typed, Edge)>,
}

impl Graph {
    pub fn add(&mut self, from: Typed, edge: Edge) {
        if edge.combine.is_none() || self.of_combines.insert((from, edge.clone())) {
            self.edges.entry(from).or_default().push(edge);
        }
    }
}

/// An edge that can follow a step, with its trends once its operands have been rewritten.
#[derive(Clone, Copy)]
struct Link<'g> {
    from: Step,
    to: Step,
    edge: &'g Edge,
    trends: [Trend; MEASURES],
}

fn mask(each: impl Iterator<Item = bool>) -> Operands {
    each.zip(0..Operands::BITS).fold(0, |all, (is_set, bit)| all | Operands::from(is_set) << bit)
}

impl Checker<'_> {
    /// `typer` has run the rule's expansion, whose result has the size `result`.
    pub(super) fn edges_of_combine(
        &self,
        id: RuleId,
        op: Op,
        within: Region,
        typer: &Typer,
        result: Size,
    ) -> Vec<Edge> {
        let rule = &self.tables.rules[id.index()];
        let (pattern, mut names) = (PatternTree::of(self.tables, op, rule), Vec::new());
        let matched_operands: Vec<Size> = pattern.operands.iter().map(|tree| self.size_of(tree, &mut names)).collect();
        let matched = self.size_of(&pattern, &mut Vec::new());
        let (mut edges, mut earlier) = (Vec::new(), Vec::new());
        for (query, operands, size) in &typer.built {
            let (step, region) = self.place_of(*query, within);
            let to = Step { query: step, region, constants: mask(operands.iter().map(|operand| operand.is_constant)) };
            // The operands of a commutative operation have no order.
            let are_ordered = !self.commutes(op) && !self.commutes(query.op);
            let of_operand = |index: usize| match operands.get(index).zip(matched_operands.get(index)) {
                Some((operand, &before)) if are_ordered => operand.size.beside(before),
                _ => Trend::MayRise,
            };
            let builds_operands = operands.iter().any(|operand| operand.size.has_operations());
            let rewrite = Rewrite {
                constants: mask(pattern.operands.iter().map(|operand| operand.node.is_constant())),
                variables: mask(pattern.operands.iter().map(|operand| rule.reassociates || operand.op().is_some())),
                grows: result.beside(matched) == Trend::MayRise,
                trends: [size.beside(matched), of_operand(0), of_operand(1)],
                earlier: if builds_operands { earlier.clone() } else { Vec::new() },
            };
            if !self.affords(1 + earlier.len()) {
                break;
            }
            edges.push(Edge { rule: id, within, to, combine: Some(Box::new(rewrite)) });
            if !earlier.contains(&to) {
                earlier.push(to);
            }
        }
        edges
    }

    fn size_of(&self, pattern: &PatternTree, names: &mut Vec<Size>) -> Size {
        match pattern.node {
            Pattern::Defined(op, ..) => {
                let is_freeze = self.target.freeze == Some(op);
                let own = if is_freeze { Size::FREEZE } else { Size::of_operation(pattern.operands.len()) };
                pattern.operands.iter().fold(own, |size, operand| size.plus(self.size_of(operand, names)))
            }
            Pattern::Bind(_) | Pattern::Immediate(..) => {
                names.push(if pattern.node.is_constant() { Size::CONSTANT } else { Size::of_name(names.len()) });
                names[names.len() - 1]
            }
            Pattern::Same(index) => names[index as usize],
            _ => Size::CONSTANT,
        }
    }

    fn commutes(&self, op: Op) -> bool {
        self.tables.operation(op).properties.has(Properties::COMMUTATIVE)
    }

    pub(super) fn check_cycles(&mut self) {
        for graph in [std::mem::take(&mut self.simplifying), std::mem::take(&mut self.legalizing)] {
            // Few queries lie on any cycle, and only those are told apart by their regions and constants.
            let all = graph.edges.iter().flat_map(|(&from, edges)| edges.iter().map(move |edge| (from, edge)));
            let mut can_grow = FxHashMap::default();
            for component in cyclic_components(all.collect(), |&(from, edge)| [from, edge.to.query]) {
                let queries: FxHashSet<Typed> = component.iter().map(|&(from, _)| from).collect();
                let of_combines = component.iter().filter(|(_, edge)| edge.combine.is_some());
                let mut seen: FxHashSet<Step> = of_combines.map(|(_, edge)| edge.to).collect();
                let (mut pending, mut links) = (Vec::from_iter(seen.iter().copied()), Vec::new());
                while let Some(from) = pending.pop().filter(|_| self.affords(KEEPING)) {
                    for edge in self.edges_after(&graph, from).filter(|edge| queries.contains(&edge.to.query)) {
                        let mut grows = |&step: &Step| self.can_grow(&graph, step, &mut can_grow);
                        let rewrite = edge.combine.as_ref().filter(|rewrite| !rewrite.earlier.iter().any(&mut grows));
                        let trends = rewrite.map_or([Trend::MayRise; MEASURES], |rewrite| rewrite.trends);
                        for to in self.destinations(from, edge) {
                            links.extend(self.affords(KEEPING).then_some(Link { from, to, edge, trends }));
                            pending.extend(seen.insert(to).then_some(to));
                        }
                    }
                }
                self.remove_falling_steps(links);
                self.report_exhaustion(component[0].0.0);
            }
        }
    }

    fn edges_after<'g>(&self, graph: &'g Graph, step: Step) -> impl Iterator<Item = &'g Edge> {
        let (op, edges) = (step.query.0, graph.edges.get(&step.query).map_or(&[][..], Vec::as_slice));
        let (arity, commutes) = (self.tables.operands(op).len(), self.commutes(op));
        let can_match = move |rewrite: &Rewrite, constants: Operands| {
            // The compiler tries no combine on one or two operands that are all constants.
            let are_all_constant = arity <= 2 && (constants | rewrite.constants).count_ones() as usize == arity;
            constants & rewrite.variables == 0 && !(are_all_constant && self.has_small_operands(step.query))
        };
        let reversed = step.constants >> 1 & 1 | (step.constants & 1) << 1;
        edges.iter().take_while(|_| self.affords(1)).filter(move |edge| {
            self.space.intersect(step.region, edge.within).is_some()
                && edge.combine.as_ref().is_none_or(|rewrite| {
                    can_match(rewrite, step.constants) || commutes && can_match(rewrite, reversed)
                })
        })
    }

    /// A lowering passes traits on, so it is run again for a step that has only some of those that it was explored with.
    fn destinations(&self, from: Step, edge: &Edge) -> Vec<Step> {
        let narrower = self.space.intersect(from.region, edge.within).filter(|&both| both != edge.within);
        let Some(region) = narrower.filter(|_| edge.combine.is_none()) else { return vec![edge.to] };
        let mut typer = Typer::new(self.target, self.tables);
        let query = Query { op: from.query.0, types: from.query.1, traits: self.space.witness(region) };
        let operands: Vec<Abstract> = typer.operand_types(query).map(Abstract::of).collect();
        actions::perform(&mut typer, self.tables.rules[edge.rule.index()].action, query, &operands);
        self.affords(typer.work);
        let steps = typer.steps.iter().map(|&(step, _)| self.place_of(step, region));
        steps.filter(|&(query, _)| query == edge.to.query).map(|(_, region)| Step { region, ..edge.to }).collect()
    }

    fn has_small_operands(&self, (_, types): Typed) -> bool {
        types.iter().all(|ty| ty.element_bits() <= Pattern::IMMEDIATE_BITS)
    }

    /// Whether a step can lead to a rule whose result is larger than its match.
    fn can_grow(&self, graph: &Graph, start: Step, known: &mut FxHashMap<Step, bool>) -> bool {
        let (mut seen, mut pending) = (FxHashSet::from_iter([start]), vec![start]);
        while let Some(step) = pending.pop() {
            let is_growing = |edge: &Edge| edge.combine.as_ref().is_none_or(|rewrite| rewrite.grows);
            match known.get(&step) {
                Some(false) => {}
                None if !self.edges_after(graph, step).any(is_growing) => {
                    pending.extend(self.edges_after(graph, step).map(|edge| edge.to).filter(|&to| seen.insert(to)));
                }
                _ => {
                    known.insert(start, true);
                    return true;
                }
            }
        }
        known.extend(seen.into_iter().map(|step| (step, false)));
        false
    }

    fn remove_falling_steps(&mut self, links: Vec<Link>) {
        let mut pending = vec![(links, u128::MAX)];
        while let Some((mut links, machines)) = pending.pop().filter(|(links, _)| self.affords(links.len())) {
            links.retain(|link| link.edge.within.machines & machines != 0);
            for mut component in cyclic_components(links, |link| [link.from, link.to]) {
                if component.iter().all(|link| link.edge.combine.is_none()) {
                    continue;
                }
                let has = |measure: usize, trend| component.iter().any(|link| link.trends[measure] == trend);
                let of_link = |link: &Link| link.edge.within.machines & machines;
                if let Some(measure) = (0..MEASURES).find(|&m| has(m, Trend::Falls) && !has(m, Trend::MayRise)) {
                    component.retain(|link| link.trends[measure] != Trend::Falls);
                    pending.push((component, machines));
                } else if let Some(some) = component.iter().map(of_link).find(|&some| some != machines) {
                    // The steps of a cycle must all apply on one processor.
                    pending.extend([(component.clone(), machines & !some), (component, some)]);
                } else {
                    self.report_cycle(&component);
                }
            }
        }
    }

    /// Shows the shortest cycle through the newest rule, which is the likeliest cause, and a step that may be larger.
    fn report_cycle(&mut self, component: &[Link]) {
        let may_rise = |link: &Link| link.trends[0] == Trend::MayRise;
        let key =
            |link: &&Link| (self.origin(link.edge.rule), std::cmp::Reverse(link.from.query.1.map(|ty| ty.bits())));
        let Some(first) = component.iter().max_by_key(key) else { return };
        let mut leaving = FxHashMap::<Step, Vec<&Link>>::default();
        component.iter().for_each(|link| leaving.entry(link.from).or_default().push(link));
        let mut pending = VecDeque::from([(vec![first], may_rise(first) || !component.iter().any(may_rise))]);
        let mut seen = FxHashSet::default();
        let cycle = loop {
            let (path, has_risen) = pending.pop_front().expect("each step of a component leads to each other");
            let last = path[path.len() - 1].to;
            if last == first.from && has_risen {
                break path;
            }
            for &link in &leaving[&last] {
                if seen.insert((link.to, has_risen || may_rise(link))) {
                    pending.push_back(([&path[..], &[link]].concat(), has_risen || may_rise(link)));
                }
            }
        };
        self.report("terminating", self.origin(first.edge.rule), |checker| {
            let error = Diagnostic::error(format!("rewriting {} may never end", checker.describe(first.from.query)))
                .note("rules may lead back to a query only if no step on the way is larger than its match, and one is smaller");
            cycle.iter().fold(error, |error, link| {
                let [from, to] = [link.from, link.to].map(|step| checker.describe(step.query));
                let size = if may_rise(link) { ", which may be larger" } else { "" };
                error.label(checker.location(link.edge.rule), format!("{from} leads to {to}{size}"))
            })
        });
    }
}
