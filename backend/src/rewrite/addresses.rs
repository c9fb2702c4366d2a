//! Brings each address into the form `base + constant`, so that neighbours share a base and the constant is free.

use tdgen_rules::{Machine, Op, Type};

use super::Rewriter;
use super::known_bits::possible_ones;
use crate::ir::{Value, mask, sign_extend};
use crate::target::{op, traits};

/// How deep in an index a constant is looked for.
const DEPTH: u32 = 6;

/// An index that is extended by `extend` to the width of addresses, or is at least that wide.
#[derive(Clone, Copy)]
struct Term {
    value: Value,
    extend: Option<Op>,
    /// The type of addresses' offsets.
    ty: Type,
    depth: u32,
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
        let term = Term { value: offset, extend: None, ty: self.type_of(offset), depth: DEPTH };
        if term.ty.is_vector() || self.known(offset).is_some() {
            return None;
        }
        let ((base, outer), inner) = (self.function.base_and_offset(pointer), self.constant_in(term));
        if (outer, inner) == (0, 0) && self.function[offset].op != op::TRUNC {
            return None;
        }
        let rest = self.without_constant(term);
        let base = self.compute(op::PTRADD, &[base, rest]);
        Some(self.at_offset(base, outer.wrapping_add(inner)))
    }

    fn shape(&self, outer: Term) -> Shape {
        let (inst, extend) = (&self.function[outer.value], outer.extend);
        let term = |value| Term { value, depth: outer.depth - 1, ..outer };
        let extended =
            |value, op| Term { extend: (self.type_of(value).bits() < outer.ty.bits()).then_some(op), ..term(value) };
        let read = |value: Value| {
            let bits = self.known(value)?;
            Some(if extend == Some(op::ZEXT) { bits as i64 } else { sign_extend(bits, self.type_of(value).bits()) })
        };
        // An extension distributes only over what cannot wrap.
        let is_exact =
            extend.is_none_or(|extend| inst.traits().has(if extend == op::SEXT { traits::NSW } else { traits::NUW }));
        let is_small_sum = |a, b| {
            possible_ones(self.function, a).saturating_add(possible_ones(self.function, b)) <= mask(inst.ty.bits() - 1)
        };
        match (inst.op, self.function.operands(outer.value)) {
            (op::CONSTANT, _) => read(outer.value).map_or(Shape::Opaque, Shape::Constant),
            _ if outer.depth == 0 || inst.ty.bits() > 64 => Shape::Opaque,
            (op::ADD, &[a, b]) if is_exact || self.known(b).is_some() && is_small_sum(a, b) => {
                Shape::Sum(term(a), term(b))
            }
            (op::OR, &[a, b]) if inst.traits().has(traits::DISJOINT) => Shape::Sum(term(a), term(b)),
            (op::SUB, &[a, b]) if is_exact => Shape::Difference(term(a), term(b)),
            (op::MUL, &[a, b]) if is_exact => read(b).map_or(Shape::Opaque, |factor| Shape::Scaled(term(a), factor)),
            (op::SHL | op::SHL_BY, &[a, b]) if is_exact => self
                .known(b)
                .filter(|&distance| distance < 63)
                .map_or(Shape::Opaque, |distance| Shape::Scaled(term(a), 1 << distance)),
            (op::TRUNC, &[value]) if extend.is_none() && self.type_of(value).bits() <= 64 => Shape::Same(term(value)),
            (op::SEXT, &[value]) if extend != Some(op::ZEXT) => Shape::Same(extended(value, op::SEXT)),
            (op::ZEXT, &[value]) => {
                // What is not negative extends the same way as either.
                let wraps_unsigned = self.function[value].traits() & (traits::NSW | traits::NUW) == traits::NSW;
                let as_signed = inst.traits().has(traits::NNEG)
                    && matches!(self.function[value].op, op::ADD | op::SUB)
                    && wraps_unsigned;
                Shape::Same(extended(value, if as_signed { op::SEXT } else { op::ZEXT }))
            }
            _ => Shape::Opaque,
        }
    }

    fn constant_in(&self, term: Term) -> i64 {
        match self.shape(term) {
            Shape::Constant(number) => number,
            Shape::Sum(a, b) => self.constant_in(a).wrapping_add(self.constant_in(b)),
            Shape::Difference(a, b) => self.constant_in(a).wrapping_sub(self.constant_in(b)),
            Shape::Scaled(a, factor) => self.constant_in(a).wrapping_mul(factor),
            Shape::Same(a) => self.constant_in(a),
            Shape::Opaque => 0,
        }
    }

    /// The rest of a term, in the type of addresses. What is wider than that is done in it.
    fn without_constant(&mut self, term: Term) -> Value {
        let inst = &self.function[term.value];
        let is_too_wide = inst.ty.bits() > term.ty.bits() || inst.op == op::TRUNC;
        let (op, operands) =
            match if is_too_wide || self.constant_in(term) != 0 { self.shape(term) } else { Shape::Opaque } {
                Shape::Constant(_) => return self.function.int(term.ty, 0),
                Shape::Opaque => return self.convert(term.extend.unwrap_or(op::ZEXT), term.ty, term.value),
                Shape::Same(a) => return self.without_constant(a),
                Shape::Sum(a, b) => (op::ADD, [self.without_constant(a), self.without_constant(b)]),
                Shape::Difference(a, b) => (op::SUB, [self.without_constant(a), self.without_constant(b)]),
                Shape::Scaled(a, factor) => (op::MUL, [self.without_constant(a), self.function.int(term.ty, factor)]),
            };
        self.compute(op, &operands)
    }
}
