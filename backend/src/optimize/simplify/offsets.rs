//! Compares and subtracts values that are offsets from one base, as the two ends of a range are.

use tdgen_rules::{Machine, Traits, Type};

use super::Simplifier;
use crate::analysis::intervals::{Range, Relation};
use crate::analysis::pointers::Derived;
use crate::ir::Value;
use crate::target::{op, traits};

impl Simplifier<'_, '_> {
    /// A value as a base and a constant, with the flags that say that the sum does not wrap.
    fn as_sum(&self, value: Value) -> (Value, i64, Traits) {
        let inst = &self.function[value];
        match (inst.op, self.function.operands(value)) {
            (op::ADD | op::PTRADD, &[base, offset]) if self.function.known(offset).is_some() => {
                (base, self.function.known_signed(offset).unwrap_or(0), inst.traits())
            }
            _ => (value, 0, traits::NSW | traits::NUW),
        }
    }

    pub(super) fn compare_offsets(&mut self, comparison: Value, wanted: Relation) -> Option<Value> {
        let (inst, &[a, b]) = (self.function[comparison], self.function.operands(comparison)) else { return None };
        let ty = Some(self.type_of(a)).filter(|ty| !ty.is_vector() && ty.bits() <= 64)?;
        let ((base, first, first_flags), (other, second, second_flags)) = (self.as_sum(a), self.as_sum(b));
        if base != other || self.function[base].op == op::UNDEFINED {
            return matches!(inst.op, op::EQ | op::NE).then(|| self.compare_as_pointers(comparison, a, b))?;
        }
        let needed = match inst.op {
            op::EQ | op::NE => Traits::NONE,
            op::SLT | op::SLE | op::SGT | op::SGE => traits::NSW,
            _ => traits::NUW,
        };
        let [first, second] =
            [first, second].map(|offset| Range::only(offset as u64 & crate::ir::mask(ty.bits()), ty.bits()));
        let holds = Relation::between(first, second).decides(wanted)?;
        (first_flags & second_flags & needed == needed).then(|| self.function.int(Type::I1, holds.into()))
    }

    /// Whether a pointer into a stack variable is another into the same, and whether a generic pointer is null.
    fn compare_as_pointers(&mut self, comparison: Value, a: Value, b: Value) -> Option<Value> {
        let (op, pointer) = (self.function[comparison].op, self.as_pointer(a).unwrap_or(a));
        let ty = Some(self.type_of(pointer)).filter(|ty| ty.is_pointer())?;
        let is_null = self.function.known(b) == Some(0) && ty.space() == self.target.conventions.generic;
        let (_, offset, flags) = self.as_sum(pointer);
        let are_equal = match [pointer, b].map(|pointer| Derived::on_stack(self.function, pointer, 0)) {
            [Some(first), Some(second)] if first.base == second.base => first.offset == second.offset,
            // No object has null among its addresses.
            [variable, _] if is_null && (variable.is_some() || offset != 0 && flags.has(traits::INBOUNDS)) => false,
            _ if is_null && self.origin_in_bounds(pointer) != a => {
                let operands = [self.origin_in_bounds(pointer), self.function.zero(ty)];
                return Some(self.compute(op, &operands));
            }
            _ => return None,
        };
        Some(self.function.int(Type::I1, (are_equal == (op == op::EQ)).into()))
    }

    /// An offset within an object makes no pointer null, and null has no offset but zero.
    fn origin_in_bounds(&self, pointer: Value) -> Value {
        const STEPS: usize = 8;
        let step = |&derived: &Value| {
            let is_in_bounds =
                self.function[derived].op == op::PTRADD && self.function[derived].traits().has(traits::INBOUNDS);
            is_in_bounds.then(|| self.function.operands(derived)[0])
        };
        std::iter::successors(Some(pointer), step).take(STEPS).last().unwrap_or(pointer)
    }

    /// The pointer that a number is the address of.
    fn as_pointer(&self, number: Value) -> Option<Value> {
        let pointer = (self.function[number].op == op::BITCAST).then(|| self.function.operands(number)[0])?;
        self.type_of(pointer).is_pointer().then_some(pointer)
    }

    /// The distance between two addresses, of which each is a third or one offset from it.
    pub(super) fn subtract_addresses(&mut self, difference: Value) -> Option<Value> {
        let &[a, b] = self.function.operands(difference) else { return None };
        let (a, b, ty) = (self.as_pointer(a)?, self.as_pointer(b)?, self.type_of(difference));
        let zero = self.function.zero(ty);
        let forms = |pointer: Value| {
            let sum = self.function.operands(pointer);
            [Some((pointer, zero)), (self.function[pointer].op == op::PTRADD).then(|| (sum[0], sum[1]))]
                .into_iter()
                .flatten()
        };
        let (first, second) = forms(a)
            .flat_map(|first| forms(b).map(move |second| (first, second)))
            .find(|(first, second)| first.0 == second.0)?;
        ty.is_int().then(|| self.compute(op::SUB, &[first.1, second.1]))
    }
}
