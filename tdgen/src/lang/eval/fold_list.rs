//! Operators on lists.

use super::fold::{Folded, known};
use super::resolve::{Binding, Stage};
use super::{Eval, Evaluator, Parts};
use crate::lang::limits::LIST_LENGTH;
use crate::lang::store::{Kind, TypeId, ValueId};
use crate::lang::symbol::Symbol;
use crate::lang::syntax::Op;

impl Evaluator {
    pub(super) fn elements(&self, list: ValueId) -> Option<&[ValueId]> {
        self.store.values.parts_of(Kind::List, list)
    }

    pub(super) fn head_or_tail(&mut self, op: Op, list: ValueId) -> Folded {
        match *known!(self.elements(list)) {
            // Like an index out of range, this is an error only if its value is ever needed.
            [] => Ok(None),
            [head, ..] if op == Op::Head => Ok(Some(head)),
            [_, ref tail @ ..] => self.list(self.ty(list), &Parts::from_slice(tail)).map(Some),
        }
    }

    /// An index out of range is left waiting, as it may stand in a branch that is never taken.
    pub(super) fn element(&self, list: ValueId, index: ValueId) -> Option<ValueId> {
        self.elements(list)?.get(usize::try_from(self.literal(index)?).ok()?).copied()
    }

    pub(super) fn slice(&mut self, list: ValueId, indices: ValueId) -> Folded {
        known!(self.elements(list));
        let chosen: Option<Parts> = known!(self.elements(indices)).iter().map(|&at| self.element(list, at)).collect();
        self.list(self.ty(list), &known!(chosen)).map(Some)
    }

    fn progression(&mut self, first: i64, step: i64, count: u64) -> Eval<ValueId> {
        self.within(LIST_LENGTH, usize::try_from(count).unwrap_or(usize::MAX))?;
        self.count_turns(count as usize)?;
        let numbers: Parts = (0..count as i64).map(|n| self.int(first.wrapping_add(n.wrapping_mul(step)))).collect();
        self.list(TypeId::INT_LIST, &numbers)
    }

    /// The numbers from `first` to `last`, both included, upward or downward.
    pub(super) fn through(&mut self, first: i64, last: i64) -> Eval<ValueId> {
        self.progression(first, if first <= last { 1 } else { -1 }, first.abs_diff(last).saturating_add(1))
    }

    pub(super) fn range(&mut self, start: ValueId, end: ValueId, step: ValueId) -> Folded {
        let (start, end, step) = (known!(self.literal(start)), known!(self.literal(end)), known!(self.literal(step)));
        if step == 0 {
            return self.fail(self.at, "the step of `!range` cannot be 0");
        }
        let count = if (start < end) == (step > 0) { start.abs_diff(end).div_ceil(step.unsigned_abs()) } else { 0 };
        self.progression(start, step, count).map(Some)
    }

    pub(super) fn concat_lists(&mut self, lists: &[ValueId], ty: TypeId) -> Folded {
        let lengths = lists.iter().map(|&list| self.elements(list).map(<[_]>::len));
        let length = known!(lengths.sum::<Option<usize>>());
        self.within(LIST_LENGTH, length)?;
        let mut elements = Parts::with_capacity(length);
        lists.iter().for_each(|&list| elements.extend_from_slice(self.store.values.parts(list)));
        self.list(ty, &elements).map(Some)
    }

    pub(super) fn splat(&mut self, value: ValueId, count: ValueId) -> Folded {
        let count = known!(self.literal(count).filter(|_| value != ValueId::UNSET));
        let Ok(count) = usize::try_from(count) else {
            return self.fail(self.at, format!("`!listsplat` cannot make {count} copies"));
        };
        self.within(LIST_LENGTH, count)?;
        let ty = self.list_type(self.ty(value))?;
        self.list(ty, &Parts::from_elem(value, count)).map(Some)
    }

    pub(super) fn remove(&mut self, list: ValueId, unwanted: ValueId) -> Folded {
        let comparisons = known!(self.elements(list)).len() * known!(self.elements(unwanted)).len();
        self.count_steps(comparisons / 4)?;
        let (elements, unwanted) = (self.store.values.parts(list), self.store.values.parts(unwanted));
        let is_kept = |&element: &ValueId| unwanted.iter().all(|&other| self.equal(element, other) != Some(true));
        let kept: Parts = elements.iter().copied().filter(is_kept).collect();
        self.list(self.ty(list), &kept).map(Some)
    }

    pub(super) fn flatten(&mut self, list: ValueId) -> Folded {
        let lists = known!(self.elements(list));
        let ty = known!(self.store.types.element(self.ty(list)));
        if self.store.types.element(ty).is_none() {
            return Ok(Some(list));
        }
        self.concat_lists(&Parts::from_slice(lists), ty)
    }

    /// A copy of the elements that an operator is about to loop over.
    fn turns_over(&mut self, list: ValueId) -> Eval<Option<Parts>> {
        let elements = Parts::from_slice(known!(self.elements(list)));
        self.count_turns(elements.len())?;
        Ok(Some(elements))
    }

    pub(super) fn foreach(&mut self, operands: &[ValueId], ty: TypeId, stage: Stage) -> Folded {
        let (variable, source, body) = (known!(self.store.values.symbol(operands[0])), operands[1], operands[2]);
        if self.kind(source) == Kind::Dag {
            return self.map_dag(variable, source, body, stage).map(Some);
        }
        let mut elements = known!(self.turns_over(source)?);
        for element in &mut elements {
            *element = self.substitute(body, &[Binding::new(variable, *element)], stage)?;
        }
        self.list(ty, &elements).map(Some)
    }

    fn map_dag(&mut self, variable: Symbol, dag: ValueId, body: ValueId, stage: Stage) -> Eval<ValueId> {
        let mut parts = Parts::from_slice(self.store.values.parts(dag));
        self.count_turns(parts.len() / 2)?;
        for (index, part) in parts.iter_mut().step_by(2).enumerate() {
            *part = match self.kind(*part) {
                Kind::Dag if index > 0 => self.deeper(|this| this.map_dag(variable, *part, body, stage))?,
                _ => self.substitute(body, &[Binding::new(variable, *part)], stage)?,
            };
        }
        self.make(Kind::Dag, TypeId::DAG, &parts)
    }

    pub(super) fn filter(&mut self, operands: &[ValueId], ty: TypeId, stage: Stage) -> Folded {
        let variable = known!(self.store.values.symbol(operands[0]));
        let mut kept = Parts::new();
        for element in known!(self.turns_over(operands[1])?) {
            let verdict = self.substitute(operands[2], &[Binding::new(variable, element)], stage)?;
            if known!(self.number(verdict)) != 0 {
                kept.push(element);
            }
        }
        self.list(ty, &kept).map(Some)
    }

    pub(super) fn foldl(&mut self, operands: &[ValueId], stage: Stage) -> Folded {
        let total_name = known!(self.store.values.symbol(operands[2]));
        let element_name = known!(self.store.values.symbol(operands[3]));
        let elements = known!(self.turns_over(operands[1])?);
        let (mut total, body) = (operands[0], operands[4]);
        if let Some((op, addition)) = self.as_append(body, total_name).filter(|_| self.store.values.is_constant(total))
        {
            let mut pieces = Parts::from_slice(&[total]);
            for element in elements {
                // `total` is bound only so that an element that mentions itself is resolved as on the general path.
                let bindings = [Binding::new(total_name, total), Binding::new(element_name, element)];
                pieces.push(self.substitute(addition, &bindings, stage)?);
            }
            return self.apply_from_left(op, self.ty(body), &pieces).map(Some);
        }
        for element in elements {
            let bindings = [Binding::new(total_name, total), Binding::new(element_name, element)];
            total = self.substitute(body, &bindings, stage)?;
        }
        Ok(Some(total))
    }

    /// Recognizes `total # addition`, for which a turn at a time would take quadratic time and space.
    fn as_append(&self, body: ValueId, total: Symbol) -> Option<(Op, ValueId)> {
        let Kind::Operation(op @ (Op::StrConcat | Op::ListConcat)) = self.kind(body) else { return None };
        let (left, addition) = (self.part(body, 0), self.part(body, 1));
        (self.kind(left) == Kind::Variable(total) && !self.mentions(addition, &|name| name == total))
            .then_some((op, addition))
    }
}
