//! Brings each address into the form `base + constant`, so that neighbours share a base and the constant is free.

use smallvec::SmallVec;
use tdgen_rules::{Machine, Op, RuleId, Type};

use super::Simplifier;
use crate::analysis::known_bits::possible_ones;
use crate::analysis::loops::Loop;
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
    is_in_sum: bool,
}

impl Term {
    fn new(value: Value, ty: Type) -> Term {
        Term { value, extend: None, ty, depth: DEPTH, is_in_sum: false }
    }
}

/// How a term's constant comes from its operands'.
enum Form {
    Constant(i64),
    Sum(Term, Term),
    Difference(Term, Term),
    Scaled(Term, i64),
    Product(Term, Term),
    Same(Term),
    Opaque,
}

/// An index as a constant and multiples of terms.
#[derive(Default)]
struct Linear {
    constant: i64,
    multiples: SmallVec<[(Term, i64); 4]>,
    /// What `(row + 1) * stride` adds to `row * stride`. These go last, so that the rows share the rest.
    strides: SmallVec<[(Term, i64); 2]>,
}

impl Simplifier<'_, '_> {
    pub(super) fn move_constants_last(&mut self, address: Value) -> Option<Value> {
        let &[pointer, offset] = self.function.operands(address) else { return None };
        let term = Term::new(offset, self.type_of(offset));
        if term.ty.is_vector() || self.known(offset).is_some() {
            return None;
        }
        let ((base, outer), mut linear) = (self.function.base_and_offset(pointer), Linear::default());
        let has_gained = self.take_apart(term, 1, &mut linear);
        let slower = self.without_faster_term(base, &mut linear);
        if !has_gained && slower.is_none() && outer == 0 && self.function[offset].op != op::TRUNC {
            return None;
        }
        let base = slower.unwrap_or(base);
        linear.constant = linear.constant.wrapping_add(outer);
        Some(self.put_together(base, linear))
    }

    fn level(&mut self, value: Value) -> Loop {
        self.stage.levels.of(self.function, value)
    }

    /// Moves the last term of a pointer to `linear`, if it changes more often than both the rest and a term there.
    fn without_faster_term(&mut self, pointer: Value, linear: &mut Linear) -> Option<Value> {
        let (op::PTRADD, &[rest, last]) = (self.function[pointer].op, self.function.operands(pointer)) else {
            return None;
        };
        let slowest = linear.multiples.iter().map(|(term, _)| self.level(term.value)).min()?;
        (self.level(last) > slowest.max(self.level(rest))).then(|| {
            linear.multiples.push((Term::new(last, self.type_of(last)), 1));
            rest
        })
    }

    /// The same for an address that is worked out as a number, as Numba does for arrays with strides.
    pub(super) fn address_from_sum(&mut self, sum: Value, pointer: Type) -> Option<Value> {
        let (term, mut linear) = (Term::new(sum, self.type_of(sum)), Linear::default());
        if term.ty.is_vector() || !self.take_apart(term, 1, &mut linear) {
            return None;
        }
        let whole = linear.multiples.iter().enumerate().filter(|(_, (_, factor))| *factor == 1);
        let (oldest, _) = whole.min_by_key(|(_, (term, _))| term.value)?;
        let number = self.value_of(linear.multiples.remove(oldest).0);
        let base = self.emit((op::BITCAST, 0, RuleId(0)), &[pointer], &[number], None);
        Some(self.put_together(base, linear))
    }

    fn put_together(&mut self, mut address: Value, mut linear: Linear) -> Value {
        // What a loop leaves alone comes first, and then older values, which more addresses have in common.
        linear.multiples.sort_by_key(|(term, _)| (self.level(term.value), term.value));
        for (term, factor) in linear.multiples.into_iter().chain(linear.strides) {
            let value = self.value_of(term);
            let (op, scale) = match factor {
                1..=0x4000_0000 if factor.count_ones() == 1 => {
                    (op::SHL_BY, self.function.int(Type::I32, factor.ilog2().into()))
                }
                _ => (op::MUL, self.function.int(term.ty, factor)),
            };
            let multiple = if factor == 1 { value } else { self.compute(op, &[value, scale]) };
            address = self.compute(op::PTRADD, &[address, multiple]);
        }
        if linear.constant == 0 { address } else { self.at_offset(address, linear.constant) }
    }

    fn form(&self, outer: Term) -> Form {
        let (inst, extend) = (&self.function[outer.value], outer.extend);
        let term = |value| Term { value, depth: outer.depth - 1, ..outer };
        let summand = |value| Term { is_in_sum: true, ..term(value) };
        let extended =
            |value, op| Term { extend: (self.type_of(value).bits() < outer.ty.bits()).then_some(op), ..term(value) };
        let read = |value: Value| {
            let bits = self.known(value)?;
            Some(if extend == Some(op::ZEXT) { bits as i64 } else { sign_extend(bits, self.type_of(value).bits()) })
        };
        // An extension distributes only over what cannot wrap.
        let is_exact =
            extend.is_none_or(|extend| inst.traits().has(if extend == op::SEXT { traits::NSW } else { traits::NUW }));
        let cannot_wrap = |a, b| {
            let (is_offset, [a, b]) = (self.known(b).is_some(), [a, b].map(|term| possible_ones(self.function, term)));
            a & b == 0 || is_offset && a.saturating_add(b) <= mask(inst.ty.bits() - 1)
        };
        match (inst.op, self.function.operands(outer.value)) {
            (op::CONSTANT, _) => read(outer.value).map_or(Form::Opaque, Form::Constant),
            _ if outer.depth == 0 || inst.ty.bits() > 64 => Form::Opaque,
            (op::ADD, &[a, b]) if is_exact || cannot_wrap(a, b) => Form::Sum(summand(a), summand(b)),
            (op::OR, &[a, b]) if inst.traits().has(traits::DISJOINT) => Form::Sum(summand(a), summand(b)),
            (op::SUB, &[a, b]) if is_exact => Form::Difference(summand(a), summand(b)),
            (op::MUL, &[a, b]) if is_exact => match read(b) {
                Some(factor) => Form::Scaled(term(a), factor),
                // A product of words is one instruction, as a sum is.
                None if inst.ty.bits() > 32 && inst.ty == outer.ty => Form::Product(term(a), term(b)),
                None => Form::Opaque,
            },
            (op::SHL | op::SHL_BY, &[a, b]) => self
                .known(b)
                .filter(|&distance| distance < 63)
                .filter(|&distance| is_exact || possible_ones(self.function, a) <= mask(inst.ty.bits() - 1) >> distance)
                .map_or(Form::Opaque, |distance| Form::Scaled(term(a), 1 << distance)),
            (op::TRUNC, &[value]) if extend.is_none() && self.type_of(value).bits() <= 64 => Form::Same(term(value)),
            (op::SEXT, &[value]) if extend != Some(op::ZEXT) => Form::Same(extended(value, op::SEXT)),
            (op::ZEXT, &[value]) => {
                // What is not negative extends the same way as either.
                let wraps_unsigned = self.function[value].traits() & (traits::NSW | traits::NUW) == traits::NSW;
                let as_signed = inst.traits().has(traits::NNEG)
                    && matches!(self.function[value].op, op::ADD | op::SUB)
                    && wraps_unsigned;
                Form::Same(extended(value, if as_signed { op::SEXT } else { op::ZEXT }))
            }
            _ => Form::Opaque,
        }
    }

    /// Adds a multiple of a term to `linear`. Returns whether that gained anything: a constant, a part that changes less
    /// often, or a scale that the extension takes on for free. If not, it stays whole, unless it is wider than addresses.
    fn take_apart(&mut self, term: Term, factor: i64, linear: &mut Linear) -> bool {
        let whole = linear.multiples.len();
        let (is_open, has_gained) = match self.form(term) {
            Form::Constant(number) => {
                linear.constant = linear.constant.wrapping_add(number.wrapping_mul(factor));
                (true, true)
            }
            Form::Sum(a, b) => {
                let is_mixed = self.level(a.value) != self.level(b.value);
                (true, is_mixed | self.take_apart(a, factor, linear) | self.take_apart(b, factor, linear))
            }
            Form::Difference(a, b) => {
                (true, self.take_apart(a, factor, linear) | self.take_apart(b, factor.wrapping_neg(), linear))
            }
            Form::Scaled(a, scale) => {
                let is_free = term.extend.is_some() && !term.is_in_sum;
                (true, is_free | self.take_apart(a, factor.wrapping_mul(scale), linear))
            }
            Form::Same(a) => (true, self.take_apart(a, factor, linear)),
            Form::Product(a, b) => {
                (false, self.split_product(a, b, factor, linear) || self.split_product(b, a, factor, linear))
            }
            Form::Opaque => (false, false),
        };
        let inst = &self.function[term.value];
        if !has_gained && !(is_open && (inst.ty.bits() > term.ty.bits() || inst.op == op::TRUNC)) {
            linear.multiples.truncate(whole);
            linear.multiples.push((term, factor));
        }
        has_gained
    }

    fn split_product(&mut self, row: Term, stride: Term, factor: i64, linear: &mut Linear) -> bool {
        let mut inner = Linear::default();
        self.take_apart(row, factor, &mut inner);
        let (&[(row, factor)], [], true) = (&inner.multiples[..], &inner.strides[..], inner.constant != 0) else {
            return false;
        };
        // Other multiples of a wide stride would each take two registers throughout a loop.
        if inner.constant != factor && inner.constant != factor.wrapping_neg() && !self.is_word(stride.value) {
            return false;
        }
        let operands = [self.value_of(row), stride.value];
        linear.multiples.push((Term { value: self.compute(op::MUL, &operands), ..stride }, factor));
        linear.strides.push((stride, inner.constant));
        true
    }

    fn is_word(&self, value: Value) -> bool {
        matches!(self.function[value].op, op::SEXT | op::ZEXT)
    }

    /// In the type of addresses.
    fn value_of(&mut self, term: Term) -> Value {
        // Either extension would do for what is never negative, but neighbours must agree.
        let is_natural = || possible_ones(self.function, term.value) <= mask(self.type_of(term.value).bits() - 1);
        let extend = term.extend.filter(|&extend| extend == op::SEXT && !is_natural());
        self.convert(extend.unwrap_or(op::ZEXT), term.ty, term.value)
    }
}
