//! An explanation as text: a line for each step, under the step that led to it.

use rustc_hash::FxHashSet;
use tdgen_rules::{Op, Query, Role, RuleId};

use super::Explainer;
use crate::Error;
use crate::describe::when;

/// A `file:line`, and what it says.
type Line = (String, String);

impl Explainer<'_> {
    /// How an operation is lowered on its types, `T` and then `U`. For an intrinsic, its signatures.
    pub fn explain(&mut self, operation: &str, types: &[&str], traits: &[&str]) -> Result<String, Error> {
        let op = self.find_operation(operation).map_err(Error::unlocated)?;
        let name = self.target.op_name(op);
        match self.tables.operation(op).role {
            Role::Structural | Role::Folded => Ok(format!("The back end handles `{name}` itself, without rules.\n")),
            Role::Hint => Ok(format!("A call of `{name}` is dropped.\n")),
            Role::Intrinsic => Ok(self.signatures(op)),
            Role::Generic | Role::Optional => {
                let query = self.find_query(op, types, traits).map_err(Error::unlocated)?;
                Ok(self.lowering(query))
            }
        }
    }

    fn lowering(&mut self, query: Query) -> String {
        let (first, mut lines) = (self.follow(query), Vec::new());
        self.add_lines((first, 1), 0, &mut FxHashSet::default(), &mut lines);
        let (subject, outcome) = (self.target.describe_query(query), self.steps[first].outcome.meaning());
        let operation = self.tables.operation(query.op);
        let fits = |id: &RuleId| {
            let rule = &self.tables.rules[id.index()];
            self.tables.holds_both(rule.types, query.types)
                && self.tables.passes(rule.test, query.traits)
                && self.is_available(*id)
        };
        let optional =
            operation.combines.range().chain(operation.fusions.range()).map(|index| RuleId(index as u16)).filter(fits);
        section(&format!("{subject} for {}: {outcome}", self.machine_name()), lines)
            + &section("\nWhere their operands match, these come first", self.rule_lines(query.op, optional))
    }

    pub(super) fn add_lines(
        &self,
        (index, count): (usize, usize),
        depth: usize,
        shown: &mut FxHashSet<usize>,
        lines: &mut Vec<Line>,
    ) {
        let step = &self.steps[index];
        let [place, query, action] = self.describe(step);
        let is_repeat = !step.next.is_empty() && !shown.insert(index);
        let times = if count > 1 { format!("{count} * ") } else { String::new() };
        let action = if is_repeat { "as above" } else { &action };
        lines.push((place, format!("{}{times}{query} => {action}", "  ".repeat(depth))));
        if !is_repeat {
            step.next.iter().for_each(|&next| self.add_lines(next, depth + 1, shown, lines));
        }
    }

    fn is_available(&self, rule: RuleId) -> bool {
        self.tables.versions(self.tables.rules[rule.index()].features, self.processor) & self.versions != 0
    }

    fn signatures(&self, op: Op) -> String {
        let rules = self.tables.operation(op).lowerings.range().map(|index| RuleId(index as u16));
        let (available, others): (Vec<_>, Vec<_>) = rules.partition(|&rule| self.is_available(rule));
        let machine = self.machine_name();
        section(&format!("Signatures for {machine}"), self.rule_lines(op, available))
            + &section(&format!("Signatures that {machine} lacks"), self.rule_lines(op, others))
    }

    fn rule_lines(&self, op: Op, rules: impl IntoIterator<Item = RuleId>) -> Vec<Line> {
        let line = |rule| {
            let wording = self.target.wording(rule);
            (wording.place(), wording.whole(op) + &when(wording.conditions()))
        };
        rules.into_iter().map(line).collect()
    }
}

/// Nothing if there are no lines.
pub(super) fn section(title: &str, lines: Vec<Line>) -> String {
    let Some(width) = lines.iter().map(|(place, _)| place.len()).max() else { return String::new() };
    lines.iter().fold(format!("{title}\n"), |text, (place, line)| text + &format!("  {place:width$}  {line}\n"))
}
