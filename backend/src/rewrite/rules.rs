//! Finds the rule for each query: a fold, a combine, or what lowers it.

use tdgen_rules::{Action, Machine, Properties, Query, RuleId, Type, actions};

use super::matcher::{Matcher, Names};
use super::{Rewriter, Stage, fold};
use crate::ir::{Inst, Value};
use crate::limits;
use crate::target::{Subtarget, TABLES, is_register, op, properties};

impl Rewriter<'_, '_> {
    /// The value of a generic operation. `existing` is the instruction for it, if there is one already.
    pub(super) fn rewrite(&mut self, query: Query, operands: &[Value], existing: Option<Value>) -> Value {
        if let Some(bits) = fold::fold(self.function, query, operands) {
            let ty = self.evaluate(TABLES.results(query.op)[0].ty, query.types);
            return self.function.small_constant(ty, bits);
        }
        match *operands {
            _ if self.fault.is_some() => return self.nothing(),
            _ if self.depth > limits::RULE_DEPTH => {
                return self.fail(format!("the rules for `{}` never end", TABLES.name(query.op)));
            }
            // Constants go last, so that equal values look alike.
            [first, second]
                if self.function.known(first).is_some()
                    && self.function.known(second).is_none()
                    && properties(query.op).has(Properties::COMMUTATIVE) =>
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
        let value = self.combine(query, operands).unwrap_or_else(|| self.lower(query, operands, existing));
        self.depth -= 1;
        value
    }

    /// Moves a name into a register once, for all the addresses that are worked out from it.
    pub(super) fn share_named_base(&mut self, address: Value) {
        if let &[base, offset] = self.function.operands(address)
            && matches!(self.function[base].op, op::SYMBOL | op::STACK_SLOT)
            && self.function.known(offset).is_none()
        {
            self.function.operands_mut(address)[0] = self.compute(op::COPY, &[base]);
        }
    }

    /// Gives an instruction its rule, if that is all that is left to do for it.
    #[inline]
    pub(super) fn is_legal_as_it_is(&mut self, value: Value, query: Query) -> bool {
        let Some(rule) = self.unit.subtarget.instruction(query) else { return false };
        self.needs.note_rule(rule);
        self.function[value].rule = rule;
        true
    }

    #[inline]
    fn combine(&mut self, query: Query, operands: &[Value]) -> Option<Value> {
        let (mut rules, mut names) = (TABLES.operation(query.op).combines.range(), Names::new());
        while !rules.is_empty() {
            let matcher = Matcher { function: self.function, subtarget: &self.unit.subtarget, uses: self.uses };
            let id = matcher.first(rules.clone(), query.op, operands, || query, &mut names)?;
            // Before legalizing, the values of other types have no parts for a rule to work on.
            if self.stage != Stage::Legalize && !is_register(query.types[0]) {
                break;
            }
            let rule = &TABLES.rules[id.index()];
            rules.start = id.index() + 1;
            let verdict = rule.guard.map(|guard| actions::expand(self, guard, query, &[Type::I1], &names));
            if verdict.is_none_or(|verdict| self.function.known(verdict) == Some(1)) {
                self.needs.note_rule(id);
                return Some(actions::perform(self, rule.action, query, &names));
            }
        }
        None
    }

    #[inline]
    fn lower(&mut self, query: Query, operands: &[Value], existing: Option<Value>) -> Value {
        let rule = match self.stage {
            Stage::Prepare | Stage::Simplify => RuleId(0),
            Stage::Legalize => {
                let Some(rule) = self.choose_rule(query, operands, |subtarget| {
                    TABLES.lowering(query, |features| subtarget.has(features))
                }) else {
                    return self.nothing();
                };
                match TABLES.rules[rule.index()].action {
                    Action::Instruction(_) => rule,
                    Action::Alias => Inst::ALIAS,
                    action => return actions::perform(self, action, query, operands),
                }
            }
        };
        match existing.map(|value| self.function[value].ty).filter(|&ty| ty != Type::TUPLE) {
            Some(ty) => self.keep((query.op, query.traits.0, rule), &[ty], operands, existing),
            None => self.keep((query.op, query.traits.0, rule), &self.result_types(query), operands, existing),
        }
    }

    /// The rule that `find` gives with the lowest version at which that is no refusal.
    #[inline]
    fn choose_rule(
        &mut self,
        query: Query,
        operands: &[Value],
        find: impl Fn(&Subtarget) -> Option<RuleId>,
    ) -> Option<RuleId> {
        let works = |subtarget: &Subtarget| {
            find(subtarget)
                .filter(|rule| !matches!(TABLES.rules[rule.index()].action, Action::Unsupported(_) | Action::Todo(_)))
        };
        let Some((rule, version)) = self.unit.subtarget.lowest_that(works) else {
            let remedy = self.unit.subtarget.remedy(|subtarget| works(subtarget).is_some());
            self.refuse(query, operands, find(&self.unit.subtarget), remedy);
            return None;
        };
        self.needs.version = self.needs.version.max(version);
        self.needs.note_rule(rule);
        Some(rule)
    }

    pub(super) fn legalize_intrinsic(&mut self, value: Value) -> Value {
        let (op, operands, results) =
            (self.function[value].op, self.function.copy_operands(value), self.result_types_of(value));
        let types = [results.first().copied(), operands.first().map(|&first| self.function[first].ty)]
            .map(Option::unwrap_or_default);
        let query = Query { op, types, traits: self.modes };
        let matcher = Matcher { function: self.function, subtarget: &self.unit.subtarget, uses: &[] };
        let fitting: smallvec::SmallVec<[usize; 4]> = TABLES
            .operation(op)
            .lowerings
            .range()
            .filter(|&index| matcher.signature(&TABLES.rules[index], &results, &operands))
            .collect();
        let find = |subtarget: &Subtarget| {
            fitting
                .iter()
                .find(|&&index| subtarget.has(TABLES.rules[index].features))
                .map(|&index| RuleId(index as u16))
        };
        let Some(rule) = self.choose_rule(query, &operands, find) else { return value };
        match TABLES.rules[rule.index()].action {
            Action::Expand(node) => actions::expand(self, node, query, &results, &operands),
            _ if results.iter().copied().chain(operands.iter().map(|&value| self.type_of(value))).all(is_register) => {
                self.keep((op, 0, rule), &results, &operands, Some(value))
            }
            _ => self.keep_in_registers(op, rule, &results, &operands),
        }
    }
}
