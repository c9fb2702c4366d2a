//! Ranges such as `0...3, 7`: of bits, of list elements, and of loops.

use super::{Eval, Evaluator, Parts};
use crate::lang::limits::{BITS_WIDTH, LIST_LENGTH};
use crate::lang::source::Span;
use crate::lang::store::{TypeId, ValueId};
use crate::lang::syntax::Op;
use crate::lang::syntax::ast::{Expr, ExprKind, Range};

impl Evaluator {
    fn bound(&mut self, span: Span, value: ValueId) -> Eval<i64> {
        let bound = self.literal(value).filter(|&number| number >= 0);
        bound.ok_or_else(|| self.mismatch(span, "a known int that is not negative", value))
    }

    /// Appends the numbers of `range`, whose first value is already evaluated.
    fn extend_range(&mut self, numbers: &mut Vec<i64>, range: &Range, first: ValueId) -> Eval {
        let first = self.bound(range.first.span, first)?;
        let last = match &range.last {
            Some(last) => self.value(last, None).and_then(|value| self.bound(last.span, value))?,
            None => first,
        };
        self.at = range.span();
        self.within(
            LIST_LENGTH,
            usize::try_from(first.abs_diff(last)).unwrap_or(usize::MAX).saturating_add(numbers.len() + 1),
        )?;
        if first <= last {
            numbers.extend(first..=last)
        } else {
            numbers.extend((last..=first).rev())
        }
        Ok(())
    }

    fn numbers(&mut self, ranges: &[Range]) -> Eval<Vec<i64>> {
        let mut numbers = Vec::new();
        for range in ranges {
            let first = self.value(&range.first, None)?;
            self.extend_range(&mut numbers, range, first)?;
        }
        Ok(numbers)
    }

    /// The bits that `ranges` names, starting from the last written, which is the lowest of the result.
    pub(super) fn bit_indices(&mut self, ranges: &[Range]) -> Eval<Vec<usize>> {
        let numbers = self.numbers(ranges)?;
        self.within(BITS_WIDTH, numbers.len())?;
        Ok(numbers.into_iter().rev().map(|number| usize::try_from(number).unwrap_or(usize::MAX)).collect())
    }

    pub(super) fn require_bits_within(&mut self, span: Span, indices: &[usize], width: usize) -> Eval {
        match indices.iter().find(|&&index| index >= width) {
            Some(index) => self.fail(span, format!("there is no bit {index} in a value of {width} bits")),
            None => Ok(()),
        }
    }

    /// The list that a `foreach` statement runs over.
    pub(super) fn loop_list(&mut self, ranges: &[Range], braced: bool) -> Eval<ValueId> {
        let mut numbers = Vec::new();
        if braced {
            numbers = self.numbers(ranges)?;
        } else {
            let range = &ranges[0];
            let first = self.value(&range.first, None)?;
            if range.last.is_none() && self.literal(first).is_none() {
                let is_list = self.store.types.element(self.ty(first)).is_some();
                return if is_list { Ok(first) } else { Err(self.mismatch(range.span(), "a list or a range", first)) };
            }
            self.extend_range(&mut numbers, range, first)?;
        }
        let elements: Parts = numbers.into_iter().map(|number| self.int(number)).collect();
        self.list(TypeId::INT_LIST, &elements)
    }

    fn int_typed(&mut self, expr: &Expr, value: ValueId) -> Eval<ValueId> {
        if self.ty(value) == TypeId::INT { Ok(value) } else { Err(self.type_mismatch(expr.span, TypeId::INT, value)) }
    }

    /// An index, or a list of them.
    fn subscript_piece(&mut self, range: &Range) -> Eval<ValueId> {
        let first = self.value(&range.first, None)?;
        match &range.last {
            None if self.ty(first) == TypeId::INT_LIST => Ok(first),
            None => self.int_typed(&range.first, first),
            Some(last @ Expr { kind: ExprKind::Int(..0), .. })
                if self.store.sources.text(last.span).starts_with(|c| c != '-') =>
            {
                self.fail(last.span, "expected `,`, `...` or `]` before this number")
            }
            Some(last) => {
                let last = self.value(last, None).and_then(|value| self.int_typed(last, value))?;
                let first = self.int_typed(&range.first, first)?;
                self.apply_at(range.span(), Op::Through, TypeId::INT_LIST, &[first, last])
            }
        }
    }

    /// `list[...]`: one element for a lone index, and otherwise a list.
    pub(super) fn subscript(
        &mut self,
        span: Span,
        list: ValueId,
        ranges: &[Range],
        trailing_comma: bool,
    ) -> Eval<ValueId> {
        let element_type = self.store.types.element(self.ty(list));
        let element_type = element_type.ok_or_else(|| self.mismatch(span, "a list before the `[`", list))?;
        let pieces = ranges.iter().map(|range| self.subscript_piece(range)).collect::<Eval<Parts>>()?;
        let is_index: Vec<bool> = pieces.iter().map(|&piece| self.ty(piece) == TypeId::INT).collect();
        if is_index == [true] && !trailing_comma {
            return self.apply_at(span, Op::Element, element_type, &[list, pieces[0]]);
        }
        let (mut lists, mut start) = (Parts::new(), 0);
        for run in is_index.chunk_by(|&left, &right| left && right) {
            lists.push(if run[0] {
                self.list(TypeId::INT_LIST, &pieces[start..][..run.len()])?
            } else {
                pieces[start]
            });
            start += run.len();
        }
        self.at = span;
        let indices = self.apply_from_left(Op::ListConcat, TypeId::INT_LIST, &lists)?;
        self.apply_at(span, Op::Slice, self.ty(list), &[list, indices])
    }
}
