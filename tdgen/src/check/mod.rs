//! The five checks: total, terminating, unambiguous, live and typed.
//!
//! Rules see only a type's class, so one or two types stand for each class. Traits and processors are not
//! enumerated: each query carries the whole region of them in which it arises.

mod components;
mod explore;
mod instructions;
mod optional;
mod overlap;
mod region;
mod shapes;
mod size;
mod termination;
mod typing;

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};
use tdgen_rules::{Op, Pattern, Query, Role, RuleId, SetId, Tables, Traits, Type};

use crate::Diagnostic;
use crate::lang::Location;
use crate::model::{Author, Target};
pub use region::bits;
use region::{Region, Space};
use termination::Graph;
pub use typing::{Abstract, Typer};

/// Classes, traits and patterns multiply, so a short target could ask for a proof that takes years.
const MOST_STEPS: usize = 1 << 30;
/// The steps that it costs to keep something, so that they bound memory too.
const KEEPING: usize = 64;

/// An operation and its types.
type Typed = (Op, [Type; 2]);

struct Checker<'t> {
    target: &'t Target,
    tables: &'t Tables<'t>,
    space: Space,
    representatives: Vec<Type>,
    /// The regions in which each query is known to end.
    finished: FxHashMap<Typed, Vec<Region>>,
    /// The queries being lowered, each with the rule that led on from it.
    path: Vec<(Typed, Region, RuleId)>,
    /// Queries that arise, but not as part of the path.
    pending: Vec<(Typed, Region)>,
    simplifying: Graph,
    legalizing: Graph,
    /// For each origin: whether a program can reach it, and what takes its queries first.
    used: Vec<bool>,
    shadowed_by: Vec<Option<RuleId>>,
    shipped_rule_wins: bool,
    steps_taken: Cell<usize>,
    errors: Vec<Diagnostic>,
    /// One error for each problem and record or operation is enough.
    reported: FxHashSet<(&'static str, usize)>,
}

/// What the checks found.
pub struct Findings {
    pub errors: Vec<Diagnostic>,
    /// Whether a shipped rule takes something that a rule of the user matches.
    pub shipped_rule_wins: bool,
}

pub fn check(target: &Target) -> Findings {
    let tables = &target.tables();
    let space = match Space::new(target) {
        Ok(space) => space,
        Err(error) => return Findings { errors: vec![error], shipped_rule_wins: false },
    };
    let mut checker = Checker {
        target,
        tables,
        space,
        representatives: target.universe.representatives(&generic_sets(tables)),
        finished: FxHashMap::default(),
        path: Vec::new(),
        pending: Vec::new(),
        simplifying: Graph::default(),
        legalizing: Graph::default(),
        used: vec![false; target.origins.len()],
        shadowed_by: vec![None; target.origins.len()],
        shipped_rule_wins: false,
        steps_taken: Cell::new(0),
        errors: Vec::new(),
        reported: FxHashSet::default(),
    };
    checker.run();
    Findings { errors: checker.errors, shipped_rule_wins: checker.shipped_rule_wins }
}

/// Whether `T` or `U` is the type of one of an operation's results or operands.
pub fn has_variable(tables: &Tables, op: Op, variable: usize) -> bool {
    tables.results(op).iter().chain(tables.operands(op)).any(|slot| tables.variable(slot) == Some(variable))
}

/// The sets that bear on the proof. The signatures of intrinsics have many more, which would slow it.
fn generic_sets(tables: &Tables) -> FxHashSet<SetId> {
    let mut sets: FxHashSet<SetId> = tables.signatures.iter().flat_map(|signature| signature.domain).collect();
    let generic = tables.operations.iter().filter(|operation| operation.role != Role::Intrinsic);
    let runs = generic.flat_map(|operation| [operation.combines, operation.lowerings, operation.fusions]);
    for rule in runs.flat_map(|run| &tables.rules[run.range()]) {
        sets.extend(rule.types);
        sets.extend(tables.patterns[rule.pattern.range()].iter().flat_map(|&node| match node {
            Pattern::Defined(_, types, ..) => types,
            leaf => [optional::set_of(leaf); 2],
        }));
    }
    sets
}

impl<'t> Checker<'t> {
    fn run(&mut self) {
        // All other checks take values apart, which is safe only once their shapes are sound.
        self.check_shapes();
        if !self.errors.is_empty() {
            return;
        }
        self.check_literals();
        let ops = || (0..self.target.operations.len()).map(|index| Op(index as u16));
        let (roots, internal): (Vec<Op>, Vec<Op>) =
            ops().partition(|op| self.target.operation_sources[op.index()].is_root);
        for op in roots {
            self.explore_operation(op);
        }
        let reached = self.used.clone();
        for op in internal {
            self.explore_operation(op);
        }
        for index in 0..self.target.operations.len() {
            self.check_overlaps(Op(index as u16));
            self.report_exhaustion(Op(index as u16));
        }
        if self.errors.is_empty() {
            self.check_cycles();
        }
        if self.errors.is_empty() {
            self.report_dead_rules(&reached);
        }
    }

    fn explore_operation(&mut self, op: Op) {
        let operation = self.tables.operation(op);
        match operation.role {
            Role::Structural | Role::Folded | Role::Hint if operation.combines.is_empty() => {}
            Role::Intrinsic => self.check_intrinsic(op),
            _ => {
                let everywhere = self.space.everywhere(self.tables.signature(op).traits);
                self.domain(op, [None; 2]).for_each(|types| self.explore((op, types), everywhere));
            }
        }
        while let Some((query, region)) = self.pending.pop() {
            self.explore(query, region);
        }
        self.report_exhaustion(op);
    }

    /// Counts some work, and says whether it may be done. Once that is refused, each loop of the checker ends early.
    fn affords(&self, steps: usize) -> bool {
        self.steps_taken.set(self.steps_taken.get().saturating_add(steps));
        self.steps_taken.get() <= MOST_STEPS
    }

    fn report_exhaustion(&mut self, op: Op) {
        if !self.affords(0) {
            self.report("finite", 0, |checker| {
                Diagnostic::error(format!("checking the rules takes more than {MOST_STEPS} steps"))
                    .label(checker.target.operation_sources[op.index()].location, "they ran out at this operation")
                    .help("tell fewer types or traits apart, or give the inner operations of patterns narrower sets")
            });
        }
    }

    /// The representative types that an operation is defined on, of which some may be given.
    fn domain(&self, op: Op, given: [Option<Type>; 2]) -> impl Iterator<Item = [Type; 2]> + use<'t> {
        let tables = self.tables;
        let [mut first, second]: [Vec<Type>; 2] = [0, 1].map(|variable| {
            let all = self
                .representatives
                .iter()
                .copied()
                .filter(|&ty| tables.holds(tables.signature(op).domain[variable], ty));
            match given[variable] {
                Some(ty) => vec![ty],
                None if has_variable(tables, op, variable) => all.collect(),
                None => vec![Type::VOID],
            }
        });
        if !self.affords(self.representatives.len() + first.len() * second.len()) {
            first.clear();
        }
        let count = first.len() * second.len();
        let pairs = (0..count).map(move |index| [first[index / second.len()], second[index % second.len()]]);
        pairs.filter(move |&types| tables.accepts(op, types))
    }

    fn report_dead_rules(&mut self, reached: &[bool]) {
        let may_be_dead = &self.target.may_be_dead;
        for origin in (0..reached.len()).filter(|&origin| !reached[origin] && !may_be_dead[origin]) {
            let location = self.target.rule_locations[origin];
            self.errors.push(match self.shadowed_by[origin] {
                _ if self.used[origin] => Diagnostic::error("no program reaches this rule")
                    .label(location, "no expansion builds its operation on these types"),
                Some(other) => Diagnostic::error("this rule never applies")
                    .label(location, "all that it matches goes to rules of higher priority")
                    .label(self.location(other), "such as this one"),
                None => Diagnostic::error("this rule never applies").label(location, self.why_never(origin)),
            });
        }
    }

    /// The first of a rule's conditions that nothing meets.
    fn why_never(&self, origin: usize) -> String {
        let tables = self.tables;
        let has_origin = |index: &usize| usize::from(tables.rules[*index].origin) == origin;
        let found = (0..tables.operations.len()).map(|index| Op(index as u16)).find_map(|op| {
            let operation = tables.operation(op);
            let runs = [operation.combines, operation.lowerings, operation.fusions];
            Some((op, &tables.rules[runs.into_iter().flat_map(|run| run.range()).find(has_origin)?]))
        });
        let Some((op, rule)) = found else { return "it names no operation".into() };
        let (name, test) = (self.target.op_name(op), tables.tests[rule.test.index()]);
        let first_of = |traits: u64| self.target.trait_names(traits).next();
        if self.target.conditions.row(rule.features).iter().all(|&versions| versions == 0) {
            "no processor and version meets its conditions".into()
        } else if let Some(flag) = first_of(test.required & test.forbidden) {
            format!("it asks both for `{flag}` and for its absence")
        } else if let Some(flag) = first_of(test.required & !tables.signature(op).traits.0) {
            format!("`{name}` never has `{flag}`")
        } else if tables.operation(op).role == Role::Intrinsic {
            "one of its sets of types is empty".into()
        } else if !self.domain(op, [None; 2]).any(|types| tables.holds_both(rule.types, types)) {
            format!("`{name}` is defined on none of its types")
        } else if let Some(node) = self.first_misfit(op, rule) {
            match node {
                Pattern::Defined(inner, ..) => {
                    format!("its inner `{}` gives no type that fits its place", self.target.op_name(inner))
                }
                Pattern::Immediate(..) => "no constant of at most 64 bits has the type and bounds of its `Imm`".into(),
                Pattern::Literal(number) => format!("the number {number} stands where no integer can"),
                Pattern::Real(_) => "a `Real` stands where no float can".into(),
                Pattern::Same(_) => "a name stands in places of different types".into(),
                Pattern::Bind(_) | Pattern::Result(_) => "the type of one of its names does not fit its place".into(),
            }
        } else if !tables.operation(op).combines.range().any(|index| has_origin(&index)) {
            "it can join only instructions, and one of its operations is none on these types".into()
        } else if rule.while_legalizing {
            "it needs the parts of values, so it is tried only while legalizing, where an inner operation must be an instruction".into()
        } else {
            "it needs the parts of values, which only legalizing has, where a pattern with `freeze` or poison is not tried".into()
        }
    }

    fn note_loss(&mut self, rules: [RuleId; 2]) {
        let [winner, loser] = rules.map(|rule| self.target.ranks[rule.index()].author);
        self.shipped_rule_wins |= winner != Author::User && loser == Author::User;
    }

    fn origin(&self, rule: RuleId) -> usize {
        self.tables.rules[rule.index()].origin.into()
    }

    fn location(&self, rule: RuleId) -> Location {
        self.target.rule_locations[self.origin(rule)]
    }

    fn report(&mut self, problem: &'static str, subject: usize, error: impl FnOnce(&Self) -> Diagnostic) {
        if self.reported.insert((problem, subject)) {
            self.errors.push(error(self));
        }
    }

    fn describe(&self, (op, types): Typed) -> String {
        self.target.describe_query(Query { op, types, traits: Traits::NONE })
    }

    /// One concrete case of a query in a region.
    fn example(&self, (op, types): Typed, region: Region) -> String {
        let query = Query { op, types, traits: self.space.witness(region) };
        format!("{} for {}", self.target.describe_query(query), self.space.processor_in(region))
    }
}
