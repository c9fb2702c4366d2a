//! Follows bit fields through shifts, masks and resizes. SROA packs and unpacks them wherever a struct is copied as words.

use tdgen_rules::{Machine, Type};

use super::Simplifier;
use crate::ir::{Bits, Value, mask};
use crate::target::op;

const DEPTH: u32 = 12;

/// Where some bits come from.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Constant(u64),
    /// From this bit of a value on.
    Field(Value, u32),
}

impl Simplifier<'_, '_> {
    fn distance(&self, value: Value) -> Option<u32> {
        match self.function.limbs(value)? {
            [low, rest @ ..] if rest.iter().all(|&limb| limb == 0) => {
                u32::try_from(*low).ok().filter(|&low| low < 1 << 24)
            }
            _ => None,
        }
    }

    /// Of up to 64 bits of an integer. `budget` bounds the steps.
    fn source(&self, value: Value, start: u32, width: u32, budget: &mut u32) -> Source {
        let (inst, here) = (&self.function[value], Source::Field(value, start));
        if let Some(limbs) = self.function.limbs(value) {
            return Source::Constant(Bits::word(limbs, start, width));
        }
        let Some(left) = budget.checked_sub(1) else { return here };
        *budget = left;
        let mut within = |inner: Value, start: u32| match self.function[inner].ty.bits() {
            bits if start >= bits => Source::Constant(0),
            bits if start + width <= bits => self.source(inner, start, width, budget),
            _ => here,
        };
        match (inst.op, self.function.operands(value)) {
            (op::TRUNC | op::ZEXT, &[inner]) => within(inner, start),
            (op::LSHR | op::LSHR_BY, &[inner, by]) => self.distance(by).map_or(here, |by| within(inner, start + by)),
            (op::SHL | op::SHL_BY, &[inner, by]) => match self.distance(by) {
                Some(by) if start >= by => within(inner, start - by),
                Some(by) if start + width <= by => Source::Constant(0),
                _ => here,
            },
            (op::AND, &[inner, ones]) => match self.function.limbs(ones).map(|limbs| Bits::word(limbs, start, width)) {
                Some(0) => Source::Constant(0),
                Some(ones) if ones == mask(width) => within(inner, start),
                _ => here,
            },
            (op::OR, &[a, b]) => match within(b, start) {
                Source::Constant(0) => within(a, start),
                only if within(a, start) == Source::Constant(0) => only,
                _ => here,
            },
            _ => here,
        }
    }

    fn field(&mut self, whole: Value, start: u32, ty: Type) -> Value {
        let distance = self.function.int(self.type_of(whole), start.into());
        let shifted = if start == 0 { whole } else { self.compute(op::LSHR, &[whole, distance]) };
        self.convert(op::ZEXT, ty, shifted)
    }

    /// A truncation that takes out what was packed in.
    pub(super) fn unpack(&mut self, ty: Type, packed: Value) -> Option<Value> {
        let shifted = match (self.function[packed].op, self.function.operands(packed)) {
            _ if !ty.is_int() || ty.bits() > 64 => return None,
            (op::LSHR | op::LSHR_BY, &[inner, _]) => inner,
            (op::OR | op::SHL | op::SHL_BY, _) => packed,
            _ => return None,
        };
        match self.source(packed, 0, ty.bits(), &mut (2 * DEPTH)) {
            Source::Constant(bits) => Some(self.function.small_constant(ty, bits)),
            Source::Field(whole, start) => (whole != packed && whole != shifted).then(|| self.field(whole, start, ty)),
        }
    }

    /// An `or` that puts two neighbouring fields of one value together again.
    pub(super) fn repack(&mut self, packed: Value) -> Option<Value> {
        let (ty, &[low, high]) = (self.type_of(packed), self.function.operands(packed)) else { return None };
        let (op::ZEXT, op::SHL | op::SHL_BY) = (self.function[low].op, self.function[high].op) else { return None };
        let (first, &[extended, by]) = (self.function.operands(low)[0], self.function.operands(high)) else {
            return None;
        };
        let second =
            (self.function[extended].op == op::ZEXT && ty.is_int()).then(|| self.function.operands(extended)[0])?;
        let [below, above] = [first, second].map(|part| self.type_of(part).bits());
        (self.distance(by)? == below && below + above <= ty.bits().min(64)).then_some(())?;
        let sources =
            [(first, below), (second, above)].map(|(part, width)| self.source(part, 0, width, &mut { DEPTH }));
        let [Source::Field(whole, start), Source::Field(other, next)] = sources else { return None };
        let both =
            (whole == other && start + below == next).then(|| self.field(whole, start, Type::int(below + above)))?;
        Some(self.convert(op::ZEXT, ty, both))
    }

    /// An `or` that puts the bytes of one value together in reverse.
    pub(super) fn swap_bytes(&mut self, packed: Value) -> Option<Value> {
        let (ty, operands) = (self.type_of(packed), self.function.operands(packed));
        let is_tree = operands.iter().any(|&operand| self.function[operand].op == op::OR);
        (is_tree && matches!(ty, Type::I32 | Type::I64)).then_some(())?;
        let (last, byte) = (ty.bits() - 8, |start| self.source(packed, start, 8, &mut (4 * DEPTH)));
        let Source::Field(whole, top) = byte(0) else { return None };
        let is_reversed =
            top >= last && (8..=last).step_by(8).all(|start| byte(start) == Source::Field(whole, top - start));
        let word = is_reversed.then(|| self.field(whole, top - last, ty))?;
        Some(self.compute(op::BSWAP, &[word]))
    }
}
