//! Tries the cheap ways to the value of a generic operation: a fold, then a combine, and only then the stage's own.

use tdgen_rules::{Action, Candidate, DecisionId, Machine, Origin, Properties, Query, Rule, Type, actions};

use super::fold;
use super::fold_lanes::{fold_lanes, lanes};
use super::matcher::{self, Bindings, Matcher};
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
        if query.types[0].is_vector()
            && let [result] = self.result_types(query)[..]
            && let Some(bits) = fold_lanes(self.function, query.op, operands, result)
        {
            return self.function.constant(result, &bits.0);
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
        let tree = Some(self.target.operation(query.op).combine_tree).filter(|&tree| tree != DecisionId(0))?;
        let candidates = matcher::candidates(self.function, tree, operands);
        if candidates.is_empty() { None } else { self.try_combines(candidates, query, operands) }
    }

    fn try_combines(&mut self, candidates: &[Candidate], query: Query, operands: &[Value]) -> Option<Value> {
        let mut names = Bindings::new();
        for &candidate @ Candidate(id, _) in candidates {
            let matcher = Matcher { function: self.function, subtarget: &self.context.subtarget, uses: &self.uses };
            let rule = &self.target.rules[id.index()];
            if !matcher.fits(candidate, operands, || query, &mut names)
                || !self.suits_stage(rule, query)
                || self.could_cycle(rule, operands)
            {
                continue;
            }
            let verdict = rule.guard.map(|guard| actions::expand(self, guard, query, &[Type::I1], &names));
            let holds = |verdict| match self.function[verdict].ty {
                Type::I1 => self.function.known(verdict) == Some(1),
                _ => matcher::is_splat(self.function, verdict, -1),
            };
            if verdict.is_none_or(holds) {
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
        if S::HAS_PARTS {
            return rule.while_legalizing;
        }
        // The values of other types have no parts yet.
        self.target.is_register(query.types[0])
            || matches!(rule.action, Action::Expand(node) if !actions::needs_parts(&self.target.tables, node))
    }

    /// The proof that combines end leaves out these cases, in which constants could trade places for ever.
    fn could_cycle(&self, rule: &Rule, operands: &[Value]) -> bool {
        let is_small_constant = |&operand: &Value| lanes(self.function, operand).is_some();
        rule.reassociates && operands.iter().any(|&operand| self.function.limbs(operand).is_some())
            || operands.len() <= 2 && operands.iter().all(is_small_constant)
    }

    #[cold]
    fn fail_to_end(&mut self, query: Query) -> Value {
        let mut message = format!("the rules for `{}` never end", self.target.name(query.op));
        let mut rules = self.combining.split_off(self.combining.len() / 2);
        rules.sort_unstable();
        let mut places = Vec::from_iter(
            rules.iter().map(|rule| self.target.origins[self.target.rules[rule.index()].origin as usize]),
        );
        places.dedup();
        for (index, Origin(file, line)) in places.into_iter().enumerate() {
            let lead = if index == 0 { "; among them are the combines at " } else { ", " };
            message += &format!("{lead}{}:{line}", self.target.str(file));
        }
        self.fail(message)
    }
}
