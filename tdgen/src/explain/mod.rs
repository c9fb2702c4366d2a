//! Shows how queries are lowered for one processor, by running the real actions on types alone.

mod coverage;
mod html;
mod names;
#[cfg(feature = "lsp")]
mod rule;
mod text;

use rustc_hash::FxHashMap;
use tdgen_rules::{Action, Query, RuleId, Shape, Tables, Traits, Type, actions};

pub use coverage::{Coverage, Finding};

use crate::check::{Abstract, Typer, bits};
use crate::model::Target;

/// Answers questions about one processor of a target. [`Target::explainer`] makes one.
pub struct Explainer<'t> {
    target: &'t Target,
    tables: Tables<'t>,
    processor: usize,
    /// A bit for each version that may be used. As in the compiler, a rule takes the lowest that will do.
    versions: u64,
    steps: Vec<Step>,
    known: FxHashMap<Query, usize>,
}

/// A query and the rule that takes it.
struct Step {
    query: Query,
    rule: Option<RuleId>,
    /// The steps that it leads to, and how often each.
    next: Vec<(usize, usize)>,
    outcome: Outcome,
}

/// The worst that a query comes to, from the best down.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Direct,
    Rewritten,
    Routine,
    Unsupported,
    Todo,
}

impl Outcome {
    const ALL: [Outcome; 5] =
        [Outcome::Direct, Outcome::Rewritten, Outcome::Routine, Outcome::Unsupported, Outcome::Todo];

    fn mark(self) -> char {
        ['#', '+', 'R', 'U', 'T'][self as usize]
    }

    fn meaning(self) -> &'static str {
        ["direct", "rewritten", "calls a routine", "unsupported", "to do"][self as usize]
    }
}

impl<'t> Explainer<'t> {
    /// Fills in the choices that the query leaves open, where IR cannot give the operation the default.
    fn with_usual_traits(&self, query: Query) -> Query {
        let usual = self.target.operation_sources[query.op.index()].usual;
        Query {
            traits: query.traits | usual.without(Traits(self.target.conditions.whole_dimensions(query.traits.0))),
            ..query
        }
    }

    /// That of the first refusal that a step leads to, which is where the compiler stops.
    fn reason(&self, step: usize) -> Option<&'t str> {
        let step = &self.steps[step];
        match self.tables.rules[step.rule?.index()].action {
            Action::Unsupported(reason) | Action::Todo(reason) => Some(self.tables.str(reason)),
            _ => self.reason(step.next.iter().find(|(next, _)| self.steps[*next].outcome >= Outcome::Unsupported)?.0),
        }
    }

    /// The index of a query's step, after adding it and all that it leads to.
    fn follow(&mut self, query: Query) -> usize {
        if let Some(&known) = self.known.get(&query) {
            return known;
        }
        let (index, rule) = (self.steps.len(), self.choose(query));
        let (asked, mut outcome) = rule.map_or((Vec::new(), Outcome::Unsupported), |rule| self.run(query, rule));
        self.known.insert(query, index);
        self.steps.push(Step { query, rule, next: Vec::new(), outcome });
        for (query, count) in asked {
            let next = self.follow(query);
            outcome = outcome.max(self.steps[next].outcome);
            self.steps[index].next.push((next, count));
        }
        self.steps[index].outcome = outcome;
        index
    }

    fn choose(&self, query: Query) -> Option<RuleId> {
        self.choose_on(self.processor, self.versions, query)
    }

    fn choose_on(&self, processor: usize, versions: u64, query: Query) -> Option<RuleId> {
        let tables = &self.tables;
        let has = |features, version: usize| tables.versions(features, processor) >> version & 1 != 0;
        let mut rules = bits(versions).filter_map(|version| tables.lowering(query, |rule| has(rule, version)));
        rules.clone().find(|&rule| !self.refuses(rule)).or_else(|| rules.next())
    }

    fn refuses(&self, rule: RuleId) -> bool {
        matches!(self.tables.rules[rule.index()].action, Action::Unsupported(_) | Action::Todo(_))
    }

    /// The nearest processor that has a rule for a query that is refused here.
    fn remedy(&self, query: Query) -> Option<&'t str> {
        let processors = &self.target.conditions.processors;
        let works = |&other: &usize| {
            self.choose_on(other, processors[other].versions, query).is_some_and(|rule| !self.refuses(rule))
        };
        let found = (self.processor + 1..processors.len()).chain((0..self.processor).rev()).find(works)?;
        Some(&processors[found].name)
    }

    /// The queries that a rule asks, and what it comes to apart from those.
    fn run(&self, query: Query, rule: RuleId) -> (Vec<(Query, usize)>, Outcome) {
        match self.tables.rules[rule.index()].action {
            Action::Unsupported(_) => (Vec::new(), Outcome::Unsupported),
            Action::Todo(_) => (Vec::new(), Outcome::Todo),
            Action::Instruction(_) | Action::Alias | Action::Declare(..) | Action::DeclareBytes => {
                (Vec::new(), Outcome::Direct)
            }
            Action::Hold(Shape::Register(_)) => (Vec::new(), Outcome::Direct),
            Action::Hold(_) => {
                let part =
                    |run: &[Type]| (Query { types: [run[0], Type::VOID], traits: Traits::NONE, ..query }, run.len());
                (self.tables.parts(query.types[0]).chunk_by(|a, b| a == b).map(part).collect(), Outcome::Rewritten)
            }
            action => {
                let mut typer = Typer::new(self.target, &self.tables);
                (typer.folds, typer.machine) = (true, Some((self.processor, self.lowest_version())));
                let operands: Vec<Abstract> = typer.operand_types(query).map(Abstract::of).collect();
                actions::perform(&mut typer, action, query, &operands);
                (typer.steps, if typer.calls_routine { Outcome::Routine } else { Outcome::Rewritten })
            }
        }
    }

    fn lowest_version(&self) -> usize {
        self.versions.trailing_zeros() as usize
    }

    fn machine_name(&self) -> String {
        let name = self.target.conditions.machine_name(self.processor, self.lowest_version());
        if self.versions.count_ones() > 1 { name + " or later" } else { name }
    }

    /// A step's `file:line`, its query, and what its rule does.
    fn describe(&self, step: &Step) -> [String; 3] {
        let query = self.target.describe_query(step.query).replace('`', "");
        let Some(rule) = step.rule else { return [String::new(), query, "no rule".into()] };
        let (wording, features) = (self.target.wording(rule), self.tables.rules[rule.index()].features);
        let needed = (self.tables.versions(features, self.processor) & self.versions).trailing_zeros() as usize;
        let mut action = wording.action();
        if needed > self.lowest_version() {
            action += &format!(" (from {})", self.target.conditions.version_names[needed]);
        }
        if let Some(processor) = self.refuses(rule).then(|| self.remedy(step.query)).flatten() {
            action += &format!(" ({processor} has it)");
        }
        [wording.place(), query, action]
    }
}
