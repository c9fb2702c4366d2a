//! Brings each address into the form `base + constant`, so that neighbours share a base and the constant is free.

use tdgen_rules::{Machine, Op, Type};

use super::Rewriter;
use crate::ir::{Value, sign_extend};
use crate::target::{op, traits};

/// How deep in an index a constant is looked for.
const DEPTH: u32 = 5;

/// An index that is extended by `extend`, if at all, to the width of addresses.
#[derive(Clone, Copy)]
struct Term {
    value: Value,
    extend: Option<Op>,
}

/// How a term's constant comes from its operands'.
enum Shape {
    Constant(i64),
    Sum(Term, Term),
    Difference(Term, Term),
    Scaled(Term, i64),
    Same(Term),
    Opaque,
}

impl Rewriter<'_, '_> {
    pub(super) fn at_offset(&mut self, pointer: Value, offset: i64) -> Value {
        let offset = self.function.int(self.type_of(pointer).as_ints(), offset);
        self.compute(op::PTRADD, &[pointer, offset])
    }

    pub(super) fn move_constants_last(&mut self, address: Value) -> Option<Value> {
        let &[pointer, offset] = self.function.operands(address) else { return None };
        let ty = self.type_of(offset);
        if ty.is_vector() || self.known(offset).is_some() {
            return None;
        }
        let ((base, outer), term) = (self.function.base_and_offset(pointer), Term { value: offset, extend: None });
        let inner = self.constant_in(term, DEPTH);
        if (outer, inner) == (0, 0) {
            return None;
        }
        let rest = self.without_constant(term, ty, DEPTH);
        let base = self.compute(op::PTRADD, &[base, rest]);
        Some(self.at_offset(base, outer.wrapping_add(inner)))
    }

    fn shape(&self, Term { value, extend }: Term, depth: u32) -> Shape {
        let (inst, term) = (&self.function[value], |value| Term { value, extend });
        let read = |value: Value| {
            let bits = self.known(value)?;
            Some(if extend == Some(op::ZEXT) { bits as i64 } else { sign_extend(bits, self.type_of(value).bits()) })
        };
        // An extension distributes only over what cannot wrap.
        let is_exact =
            extend.is_none_or(|extend| inst.traits().has(if extend == op::SEXT { traits::NSW } else { traits::NUW }));
        match (inst.op, self.function.operands(value)) {
            (op::CONSTANT, _) => read(value).map_or(Shape::Opaque, Shape::Constant),
            _ if depth == 0 || inst.ty.bits() > 64 => Shape::Opaque,
            (op::ADD, &[a, b]) if is_exact => Shape::Sum(term(a), term(b)),
            (op::OR, &[a, b]) if inst.traits().has(traits::DISJOINT) => Shape::Sum(term(a), term(b)),
            (op::SUB, &[a, b]) if is_exact => Shape::Difference(term(a), term(b)),
            (op::MUL, &[a, b]) if is_exact => read(b).map_or(Shape::Opaque, |factor| Shape::Scaled(term(a), factor)),
            (op::SHL | op::SHL_BY, &[a, b]) if is_exact => self
                .known(b)
                .filter(|&distance| distance < 63)
                .map_or(Shape::Opaque, |distance| Shape::Scaled(term(a), 1 << distance)),
            (op::SEXT, &[value]) if extend != Some(op::ZEXT) => Shape::Same(Term { value, extend: Some(op::SEXT) }),
            (op::ZEXT, &[value]) => {
                // What is not negative extends the same way as either.
                let wraps_unsigned = self.function[value].traits() & (traits::NSW | traits::NUW) == traits::NSW;
                let as_signed = inst.traits().has(traits::NNEG)
                    && wraps_unsigned
                    && matches!(self.function[value].op, op::ADD | op::SUB);
                Shape::Same(Term { value, extend: Some(if as_signed { op::SEXT } else { op::ZEXT }) })
            }
            _ => Shape::Opaque,
        }
    }

    fn constant_in(&self, term: Term, depth: u32) -> i64 {
        let inner = |term| self.constant_in(term, depth - 1);
        match self.shape(term, depth) {
            Shape::Constant(number) => number,
            Shape::Sum(a, b) => inner(a).wrapping_add(inner(b)),
            Shape::Difference(a, b) => inner(a).wrapping_sub(inner(b)),
            Shape::Scaled(a, factor) => inner(a).wrapping_mul(factor),
            Shape::Same(a) => inner(a),
            Shape::Opaque => 0,
        }
    }

    /// The rest of a term, in the type of addresses.
    fn without_constant(&mut self, term: Term, ty: Type, depth: u32) -> Value {
        let shape = if self.constant_in(term, depth) == 0 { Shape::Opaque } else { self.shape(term, depth) };
        let mut inner = |term| self.without_constant(term, ty, depth - 1);
        let (op, operands) = match shape {
            Shape::Constant(_) => return self.function.int(ty, 0),
            Shape::Opaque => return self.convert(term.extend.unwrap_or(op::ZEXT), ty, term.value),
            Shape::Same(a) => return inner(a),
            Shape::Sum(a, b) => (op::ADD, [inner(a), inner(b)]),
            Shape::Difference(a, b) => (op::SUB, [inner(a), inner(b)]),
            Shape::Scaled(a, factor) => (op::MUL, [inner(a), self.function.int(ty, factor)]),
        };
        self.compute(op, &operands)
    }
}
