//! Tries the cheap ways to the value of a generic operation: a fold, then a combine, and only then the stage's own.

use tdgen_rules::{Action, Machine, Origin, Pattern, Properties, Query, Rule, TestId, Type, actions};

use super::fold;
use super::matcher::{Bindings, Matcher};
use crate::ir::Value;
use crate::rules::{Builder, Stage};
use crate::support::limits;
use crate::target::op;

impl<S: Stage> Builder<'_, '_, S> {
    /// The value of a generic operation. `existing` is the instruction for it, if there is one already.
    pub fn rewrite(&mut self, query: Query, operands: &[Value], existing: Option<Value>) -> Value {
        if let Some(bits) = fold::fold(self.function, query, operands) {
            let ty = self.evaluate(self.target.results(query.op)[0].ty, query.types);
            return self.function.small_constant(ty, bits);
        }
        match *operands {
            _ if self.fault.is_some() => return self.nothing(),
            _ if self.depth > limits::RULE_DEPTH => return self.fail_to_end(query),
            // Constants go last, so that equal values look alike.
            [first, second]
                if self.function.known(first).is_some()
                    && self.function.known(second).is_none()
                    && self.target.properties(query.op).has(Properties::COMMUTATIVE) =>
            {
                existing.into_iter().for_each(|value| self.function.operands_mut(value).reverse());
                return self.rewrite(query, &[second, first], existing);
            }
            // The rules would take an undefined half out again, even after a `freeze` of the whole.
            [low, high]
                if query.op == op::JOIN && [low, high].iter().any(|&half| self.function[half].op == op::UNDEFINED) =>
            {
                let zero = self.function.zero(self.function[low].ty);
                let halves = [low, high].map(|half| if self.function[half].op == op::UNDEFINED { zero } else { half });
                return self.rewrite(query, &halves, None);
            }
            [only]
                if self.function[only].op == op::UNDEFINED
                    && matches!(query.op, op::ANYEXT | op::TRUNC | op::REINTERPRET | op::HIGH_HALF) =>
            {
                return self.function.undefined(self.result_types(query)[0]);
            }
            _ => {}
        }
        self.depth += 1;
        let value = self.combine(query, operands).unwrap_or_else(|| S::lower(self, query, operands, existing));
        self.depth -= 1;
        value
    }

    #[inline]
    fn combine(&mut self, query: Query, operands: &[Value]) -> Option<Value> {
        let (mut rules, mut names) = (self.target.operation(query.op).combines.range(), Bindings::new());
        while !rules.is_empty() {
            let matcher = Matcher { function: self.function, subtarget: &self.context.subtarget, uses: self.uses };
            let id = matcher.first(rules.clone(), query.op, operands, || query, &mut names)?;
            let rule = &self.target.rules[id.index()];
            rules.start = id.index() + 1;
            if !self.suits_stage(rule, query) {
                continue;
            }
            let verdict = rule.guard.map(|guard| actions::expand(self, guard, query, &[Type::I1], &names));
            if verdict.is_none_or(|verdict| self.function.known(verdict) == Some(1)) {
                self.applied.note(id);
                self.combining.push(id);
                let value = actions::perform(self, rule.action, query, &names);
                self.combining.pop();
                return Some(value);
            }
        }
        None
    }

    fn suits_stage(&self, rule: &Rule, query: Query) -> bool {
        let tables = &self.target.tables;
        if !S::HAS_PARTS {
            // The values of other types have no parts yet.
            return self.target.is_register(query.types[0])
                || matches!(rule.action, Action::Expand(node) if !actions::needs_parts(tables, node));
        }
        // Legalizing drops each `freeze`, after which an operand's `nsw` or the like promises nothing.
        let is_promise = |test: TestId| tables.tests[test.index()].required & !tables.survive_widening.0 != 0;
        let pattern = &tables.patterns[rule.pattern.range()];
        !pattern.iter().any(|node| matches!(*node, Pattern::Defined(_, _, test, _) if is_promise(test)))
    }

    #[cold]
    fn fail_to_end(&mut self, query: Query) -> Value {
        let mut message = format!("the rules for `{}` never end", self.target.name(query.op));
        let mut rules = self.combining.split_off(self.combining.len() / 2);
        rules.sort_unstable();
        rules.dedup();
        for (index, rule) in rules.into_iter().enumerate() {
            let Origin(file, line) = self.target.origins[self.target.rules[rule.index()].origin as usize];
            let lead = if index == 0 { "; among them are the combines at " } else { ", " };
            message += &format!("{lead}{}:{line}", self.target.str(file));
        }
        self.fail(message)
    }
}
