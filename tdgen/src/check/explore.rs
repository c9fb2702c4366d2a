//! Follows each query through the rules: something must match, only one thing may, and the chain must end.

use tdgen_rules::{Action, Query, Role, RuleId, actions};

use super::region::Region;
use super::termination::Edge;
use super::typing::{Abstract, Typer};
use super::{Checker, KEEPING, Typed};
use crate::Diagnostic;
use crate::model::Answer;

/// Far above any real chain. It stops expansions whose types keep changing.
const LONGEST_CHAIN: usize = 200;

/// Chunking asks only for accesses of registers, so wider types show nothing new.
const WIDEST_CHUNKED: u32 = 384;

impl Checker<'_> {
    pub(super) fn explore(&mut self, query: Typed, region: Region) {
        let done = self.finished.get(&query).map_or(&[][..], Vec::as_slice);
        if !self.affords(1 + done.len() / 8) || done.iter().any(|done| done.includes(region)) {
            return;
        }
        let again = self.path.iter().position(|&(earlier, within, _)| earlier == query && within == region);
        if let Some(start) = again.or((self.path.len() > LONGEST_CHAIN).then_some(LONGEST_CHAIN - 4)) {
            return self.report_loop(start, region);
        }
        let errors = self.reported.len();
        for (rule, part) in self.resolve(query, region, self.tables.operation(query.0).role == Role::Generic) {
            let origin = self.origin(rule);
            self.used[origin] = true;
            self.path.push((query, region, rule));
            if self.tables.rules[rule.index()].action == Action::Chunk {
                if query.1[0].bits() <= WIDEST_CHUNKED {
                    self.space.by_alignment(part).for_each(|part| self.follow(query, part, rule));
                }
            } else {
                self.follow(query, part, rule);
            }
            self.path.pop();
        }
        if self.reported.len() == errors {
            self.explore_optional_rules(query, region);
        }
        self.affords(KEEPING);
        self.finished.entry(query).or_default().push(region);
    }

    /// Shares a region out among the rules that apply in it. If it `needs_cover`, what is left is an error.
    pub(super) fn resolve(&mut self, query: Typed, region: Region, needs_cover: bool) -> Vec<(RuleId, Region)> {
        let (tables, operation) = (self.tables, self.tables.operation(query.0));
        let classes = query.1.map(|ty| tables.class(ty));
        let (mut open, mut rest, mut taken) = (vec![region], Vec::new(), Vec::<(RuleId, Region)>::new());
        self.affords(operation.lowerings.range().len() / 4);
        for index in operation.lowerings.range() {
            let (id, rule) = (RuleId(index as u16), &tables.rules[index]);
            if !tables.contains(rule.types[0], classes[0]) || !tables.contains(rule.types[1], classes[1]) {
                continue;
            }
            if !self.affords(4 * open.len() + taken.len()) {
                return Vec::new();
            }
            let wanted = self.space.of_rule(rule);
            for &(other, part) in &taken {
                let Some(both) = self.space.intersect(part, wanted).filter(|_| other != id) else { continue };
                self.shadowed_by[rule.origin as usize].get_or_insert(other);
                self.note_loss([other, id]);
                if self.target.ranks[other.index()] == self.target.ranks[index] {
                    self.report_tie([other, id], |checker| checker.example(query, both));
                }
            }
            for part in open.drain(..) {
                match self.space.intersect(part, wanted) {
                    Some(both) => {
                        taken.push((id, both));
                        self.space.subtract(part, both, &mut rest);
                    }
                    None => rest.push(part),
                }
            }
            std::mem::swap(&mut open, &mut rest);
        }
        if let (Some(&hole), true) = (open.first(), needs_cover) {
            self.report_hole(query, hole);
        }
        taken
    }

    /// Runs a rule's action on types alone, and explores the queries that it asks.
    fn follow(&mut self, query: Typed, region: Region, rule: RuleId) {
        if !self.affords(1) {
            return;
        }
        let (op, types) = query;
        let action = self.tables.rules[rule.index()].action;
        let mut typer = Typer::new(self.target, self.tables);
        let concrete = Query { op, types, traits: self.space.witness(region) };
        let operands: Vec<Abstract> = typer.operand_types(concrete).map(Abstract::of).collect();
        let results = typer.results_of(concrete);
        match (self.target.operation_sources[op.index()].answers, action) {
            (Answer::Instruction, _) => typer.check_printed(op, action, &results, &operands),
            (_, Action::Unsupported(_) | Action::Todo(_)) | (Answer::Shape, Action::Hold(_)) => {}
            (Answer::Declaration, Action::Declare(directive, holder)) => {
                typer.check_declaration(types, self.tables.str(directive), holder)
            }
            (Answer::Declaration, Action::DeclareBytes) => {}
            (Answer::Code, Action::Instruction(_) | Action::Alias) => {
                typer.check_instruction(action, &results, &operands)
            }
            (Answer::Code, _) => {
                let value = actions::perform(&mut typer, action, concrete, &operands);
                typer.check_results(value, &results);
            }
            _ => typer.note("this kind of rule does not answer this kind of question".into()),
        }
        for (step, part) in self.steps(typer, rule, query, region) {
            self.legalizing.add(query, Edge::of_lowering(rule, region, step, part));
            self.explore(step, part);
        }
    }

    /// The queries that a run of an action asked, unless it was ill-typed.
    pub(super) fn steps(&mut self, typer: Typer, rule: RuleId, query: Typed, region: Region) -> Vec<(Typed, Region)> {
        self.affords(typer.work);
        if let Some(problem) = typer.problem {
            self.report("typed", self.origin(rule), |checker| {
                let problem = checker.target.universe.name_opaque_types(problem);
                Diagnostic::error(format!("this rule is ill-typed: {problem}"))
                    .label(checker.location(rule), format!("for {}", checker.describe(query)))
            });
            return Vec::new();
        }
        if let Some(index) = typer.unprinted.filter(|_| !self.target.wording(rule).written.ignores_operands) {
            self.report("printed", self.origin(rule), |checker| {
                let is_intrinsic = checker.tables.operation(query.0).role == Role::Intrinsic;
                let name = checker.target.wording(rule).written.names.get(index).filter(|_| !is_intrinsic);
                let name = name.cloned().unwrap_or_else(|| format!("a{index}"));
                let error = Diagnostic::error(format!("the template never prints the operand `${name}`"))
                    .label(checker.location(rule), format!("for {}", checker.describe(query)))
                    .help("if the instruction has no use for it, say `let IgnoresOperands = true`");
                if is_intrinsic { error.note("an intrinsic's operands are numbered by register") } else { error }
            });
        }
        let steps = Vec::from_iter(typer.steps.iter().map(|&(step, _)| self.place_of(step, region)));
        // The back end asks whether an optional operation has a rule before it builds one, but an action does not.
        let tables = self.tables;
        for &(step, part) in steps.iter().filter(|((op, _), _)| tables.operation(*op).role == Role::Optional) {
            self.path.push((query, region, rule));
            self.resolve(step, part, true);
            self.path.pop();
        }
        steps
    }

    /// A step of a rule that applies in `region`, and the region in which that step is asked.
    pub(super) fn place_of(&self, step: Query, region: Region) -> (Typed, Region) {
        let witness = self.tables.with_defaults(self.space.witness(region));
        let (traits, possible) = (self.tables.with_defaults(step.traits), self.tables.signature(step.op).traits);
        ((step.op, step.types), self.space.of_step(region, witness, traits, possible))
    }

    pub(super) fn report_tie(&mut self, rules: [RuleId; 2], subject: impl FnOnce(&Self) -> String) {
        self.report("unambiguous", self.origin(rules[1]), |checker| {
            let priority = checker.target.ranks[rules[0].index()].priority;
            Diagnostic::error(format!("two rules match {}", subject(checker)))
                .label(checker.location(rules[1]), format!("this one has priority {priority}"))
                .label(checker.location(rules[0]), "and so has this one")
                .help("give one a higher `Priority`, or narrow its types or conditions")
        });
    }

    fn report_hole(&mut self, query: Typed, hole: Region) {
        self.report("total", query.0.index(), |checker| {
            let error = Diagnostic::error(format!("no rule covers {}", checker.example(query, hole))).label(
                checker.target.operation_sources[query.0.index()].location,
                "the operation is defined for this type",
            );
            let error = match checker.path.last() {
                Some(&(earlier, _, rule)) => {
                    error.label(checker.location(rule), format!("{} leads to it", checker.describe(earlier)))
                }
                None => error,
            };
            error.help(match checker.target.operation_sources[query.0.index()].answers {
                Answer::Code => "add an instruction or an action for it, or refuse it with `Unsupported` or `Todo`",
                Answer::Instruction => "add an `Instruction` for it",
                Answer::Shape => "put the type in a `RegisterClass`, or widen, split, halve or bitcast it into one",
                Answer::Declaration => "add a `Declare` or a `DeclareBytes` for it",
            })
        });
    }

    pub(super) fn report_loop(&mut self, start: usize, region: Region) {
        let first_rule = self.path[start..].iter().map(|&(.., rule)| self.origin(rule)).min().unwrap_or_default();
        self.report("terminating", first_rule, |checker| {
            let chain = &checker.path[start..];
            let error = Diagnostic::error(format!("lowering {} never ends", checker.example(chain[0].0, region)));
            chain.iter().zip(chain.iter().cycle().skip(1)).fold(error, |error, (&(query, _, rule), &(next, ..))| {
                error.label(
                    checker.location(rule),
                    format!("{} leads to {}", checker.describe(query), checker.describe(next)),
                )
            })
        });
    }
}
