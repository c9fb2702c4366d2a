//! Finds the rule that lowers each operation, at the lowest version that has one.

use tdgen_rules::{Action, Machine, Query, RuleId, actions};

use crate::ir::{Inst, Value};
use crate::legalize::Legalizer;
use crate::rules::matcher::Matcher;
use crate::target::{Subtarget, op};

impl Legalizer<'_, '_, '_> {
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
        let Some(rule) = self.context.subtarget.instruction(query) else { return false };
        self.applied.note(rule);
        self.function[value].rule = rule;
        true
    }

    #[inline]
    pub(super) fn lower(&mut self, query: Query, operands: &[Value], existing: Option<Value>) -> Value {
        let find = |subtarget: &Subtarget| subtarget.target.lowering(query, |features| subtarget.has(features));
        let Some(rule) = self.choose_rule(query, operands, find) else { return self.nothing() };
        match self.target.rules[rule.index()].action {
            Action::Instruction(_) => self.emit_query(query, rule, operands, existing),
            Action::Alias => self.emit_query(query, Inst::ALIAS, operands, existing),
            action => actions::perform(self, action, query, operands),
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
        let target = self.target;
        let works = |subtarget: &Subtarget| {
            find(subtarget)
                .filter(|rule| !matches!(target.rules[rule.index()].action, Action::Unsupported(_) | Action::Todo(_)))
        };
        let Some((rule, version)) = self.context.subtarget.lowest_that(works) else {
            let remedy = self.context.subtarget.remedy(|subtarget| works(subtarget).is_some());
            self.refuse(query, operands, find(&self.context.subtarget), remedy);
            return None;
        };
        self.stage.required.version = self.stage.required.version.max(version);
        self.applied.note(rule);
        Some(rule)
    }

    pub(super) fn legalize_intrinsic(&mut self, value: Value) -> Value {
        let (op, operands, results) =
            (self.function[value].op, self.function.copy_operands(value), self.result_types_of(value));
        let types = [results.first().copied(), operands.first().map(|&first| self.function[first].ty)]
            .map(Option::unwrap_or_default);
        let query = Query { op, types, traits: self.stage.modes };
        let matcher = Matcher { function: self.function, subtarget: &self.context.subtarget, uses: &[] };
        let fitting: smallvec::SmallVec<[usize; 4]> = self
            .target
            .operation(op)
            .lowerings
            .range()
            .filter(|&index| matcher.signature(&self.target.rules[index], &results, &operands))
            .collect();
        let target = self.target;
        let find = |subtarget: &Subtarget| {
            fitting
                .iter()
                .find(|&&index| subtarget.has(target.rules[index].features))
                .map(|&index| RuleId(index as u16))
        };
        let Some(rule) = self.choose_rule(query, &operands, find) else { return value };
        match self.target.rules[rule.index()].action {
            Action::Expand(node) => actions::expand(self, node, query, &results, &operands),
            _ if results
                .iter()
                .copied()
                .chain(operands.iter().map(|&value| self.type_of(value)))
                .all(|ty| target.is_register(ty)) =>
            {
                self.emit((op, 0, rule), &results, &operands, Some(value))
            }
            _ => self.emit_in_registers(op, rule, &results, &operands),
        }
    }
}
