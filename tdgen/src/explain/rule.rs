//! One rule, and how an example of what it takes is lowered.

use rustc_hash::FxHashSet;
use tdgen_rules::{Op, Query, Role, RuleId, Type};

use super::Explainer;
use super::text::section;
use crate::Target;
use crate::check::has_variable;
use crate::describe::when;
use crate::lang::Location;

/// Of the operations that one record serves.
const MOST_OPERATIONS: usize = 2;

impl Target {
    /// For the record at a location.
    pub(crate) fn explain_rule(&self, location: Location) -> String {
        let rules = self.operations.iter().zip((0..=u16::MAX).map(Op)).flat_map(|(operation, op)| {
            let runs = [operation.combines, operation.lowerings, operation.fusions];
            runs.into_iter().flat_map(|run| run.range()).map(move |rule| (op, RuleId(rule as u16)))
        });
        let own = rules.filter(|(_, rule)| self.rule_locations[self.rules[rule.index()].origin as usize] == location);
        let explain = |(op, rule)| {
            let wording = self.wording(rule);
            let names = self.conditions.processors.iter().rev().map(|processor| Some(processor.name.as_str()));
            let mut explainers = [None].into_iter().chain(names).flat_map(|name| self.explainer(name, None));
            let example = explainers.find_map(|mut explainer| explainer.example(op, rule)).unwrap_or_default();
            format!("{}{}\n{example}", wording.whole(op), when(wording.conditions()))
        };
        own.take(MOST_OPERATIONS).map(explain).collect()
    }
}

impl Explainer<'_> {
    /// A rule that looks at its operands has none, as they are not known here.
    fn example(&mut self, op: Op, rule: RuleId) -> Option<String> {
        let (tables, own) = (self.tables, self.tables.rules[rule.index()]);
        let operation = tables.operation(op);
        (operation.role != Role::Intrinsic && operation.lowerings.range().contains(&rule.index())).then_some(())?;
        let traits = self.target.witness(op, own.test);
        let all = Vec::from_iter(self.usual_types().into_iter().chain(self.target.universe.ends_of_classes()));
        let [first, second] = [0, 1].map(|variable| match has_variable(&tables, op, variable) {
            true => Vec::from_iter(all.iter().copied().filter(|&ty| tables.holds(own.types[variable], ty))),
            false => vec![Type::VOID],
        });
        let mut queries = first.iter().flat_map(|&t| second.iter().map(move |&u| Query { op, types: [t, u], traits }));
        let query = queries.find(|&query| tables.accepts(op, query.types) && self.choose(query) == Some(rule))?;
        let (step, mut lines) = (self.follow(query), Vec::new());
        self.add_lines((step, 1), 0, &mut FxHashSet::default(), &mut lines);
        Some(section(&format!("\nSuch as, for {}", self.machine_name()), lines))
    }
}

impl Target {
    /// The fewest traits that pass a test.
    fn witness(&self, op: Op, test: tdgen_rules::TestId) -> tdgen_rules::Traits {
        let (test, possible) = (self.conditions.tests[test.index()], self.tables().signature(op).traits.0);
        let choice = |&(choices, default): &(u64, u64)| {
            let allowed = choices & possible & !test.forbidden;
            if allowed & default != 0 { 0 } else { allowed & allowed.wrapping_neg() }
        };
        tdgen_rules::Traits(self.conditions.dimensions.iter().map(choice).fold(test.required, |all, bit| all | bit))
    }
}
