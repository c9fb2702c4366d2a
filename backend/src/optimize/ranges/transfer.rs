//! The range of each instruction, from those of its operands, and the simpler form that they allow it.

use tdgen_rules::{Op, Traits, Type};

use super::facts::{Facts, is_tracked};
use crate::analysis::intervals::{Interval, Range, Relation};
use crate::analysis::known_bits::result_bits;
use crate::ir::{Value, mask};
use crate::target::{op, traits};

/// What an instruction can be instead.
#[derive(Clone, Copy)]
pub enum Edit {
    Constant(u64),
    Same(Value),
    /// The same operands, under this operation and these traits.
    Become(Op, Traits),
    /// This operation on the low words of the operands, and then this extension.
    Narrow(Op, Traits, Op),
    /// A checked sum, difference or product that cannot overflow.
    Unchecked(Op, Traits),
    /// A test of a count that falls to zero, as one of a rising counter against the sum of these starts.
    Recount {
        rising: Value,
        starts: [Value; 2],
    },
}

/// The width that one register has. Anything wider takes several instructions.
pub const WORD: Type = Type::I32;

/// All bits up to the highest one.
fn smeared(number: i128) -> i128 {
    mask(128 - number.leading_zeros()).into()
}

/// The extension that gives back each of these values from its low word.
pub fn extension_for(ranges: &[Range]) -> Option<Op> {
    let fit = |is_signed, all| ranges.iter().all(|range| range.reading(is_signed).is_within(all));
    let (unsigned, signed) = (Interval::unsigned(WORD.bits()), Interval::signed(WORD.bits()));
    fit(false, unsigned).then_some(op::ZEXT).or_else(|| fit(true, signed).then_some(op::SEXT))
}

impl Facts<'_> {
    /// The range of a sum, difference or product, and the flags that it earns.
    fn arithmetic(
        &self,
        op: Op,
        [a, b]: [Range; 2],
        promised: Traits,
        relation: Relation,
        bits: u32,
    ) -> (Range, Traits) {
        let (mut range, mut earned) = (Range::full(bits), Traits::NONE);
        for (is_signed, flag) in [(true, traits::NSW), (false, traits::NUW)] {
            let (mut exact, all) =
                (a.reading(is_signed).apply(op, b.reading(is_signed)), Range::full(bits).reading(is_signed));
            if op == op::SUB && !relation.allows(Relation::less(is_signed)) {
                exact = exact.meet(Interval { low: (!relation.allows(Relation::EQUAL)).into(), high: i128::MAX });
            }
            if exact.is_within(all) || promised.has(flag) {
                (exact, earned) = (all.meet(exact), earned | flag);
            }
            range = range.meet(Range::wrapping(exact, bits), bits);
        }
        (range, earned)
    }

    /// For `sadd.with.overflow` and its kin.
    pub fn checked(&self, tuple: Value) -> Option<(Range, Edit)> {
        let (op, flag) = match self.function[tuple].op {
            op::SADD_OVERFLOW => (op::ADD, traits::NSW),
            op::SSUB_OVERFLOW => (op::SUB, traits::NSW),
            op::SMUL_OVERFLOW => (op::MUL, traits::NSW),
            op::UADD_OVERFLOW => (op::ADD, traits::NUW),
            op::USUB_OVERFLOW => (op::SUB, traits::NUW),
            op::UMUL_OVERFLOW => (op::MUL, traits::NUW),
            _ => return None,
        };
        let &[a, b] = self.function.operands(tuple) else { return None };
        let bits = Some(self.function[a].ty).filter(|&ty| is_tracked(ty))?.bits();
        let (range, earned) =
            self.arithmetic(op, [self.range(a), self.range(b)], Traits::NONE, self.relation(a, b), bits);
        earned.has(flag).then_some((range, Edit::Unchecked(op, earned)))
    }

    /// For an instruction whose type is tracked, and that is no phi.
    pub fn transfer(&mut self, value: Value) -> (Range, Option<Edit>) {
        let (inst, operands) = (&self.function[value], self.function.operands(value));
        let bits = inst.ty.bits();
        let known = match (operands, Relation::of(inst.op)) {
            (&[a, b], Some(comparison)) => Some(self.comparison(inst.op, comparison, a, b)),
            _ if !operands.iter().all(|&operand| is_tracked(self.function[operand].ty)) => None,
            (&[a], _) => self.unary(inst.op, a, bits),
            (&[a, b], _) => self.binary(value, a, b),
            (&[condition, a, b], _) if inst.op == op::SELECT => Some(self.choice(condition, a, b)),
            _ => None,
        };
        let most = mask(result_bits(self.function, inst.op).min(bits));
        let (range, edit) = known.unwrap_or_else(|| (Range::wrapping(Interval::up_to(most.into()), bits), None));
        (range, range.single().map(Edit::Constant).or(edit))
    }

    fn comparison(&self, op: Op, comparison: Relation, a: Value, b: Value) -> (Range, Option<Edit>) {
        if let Some(holds) = self.relation(a, b).decides(comparison) {
            return (Range::only(holds.into(), 1), None);
        }
        let ty = self.function[a].ty;
        let is_wide = is_tracked(ty) && ty.bits() > WORD.bits();
        let narrow = |extension| {
            let op = match (extension, op) {
                (op::ZEXT, op::SLT) => op::ULT,
                (op::ZEXT, op::SLE) => op::ULE,
                (op::ZEXT, op::SGT) => op::UGT,
                (op::ZEXT, op::SGE) => op::UGE,
                _ => op,
            };
            Edit::Narrow(op, Traits::NONE, extension)
        };
        let extension = is_wide.then(|| extension_for(&[self.range(a), self.range(b)]));
        (Range::full(1), extension.flatten().map(narrow))
    }

    fn choice(&mut self, condition: Value, a: Value, b: Value) -> (Range, Option<Edit>) {
        if let Some(holds) = self.range(condition).single() {
            let chosen = if holds == 1 { a } else { b };
            return (self.range(chosen), Some(Edit::Same(chosen)));
        }
        let [first, second] = [(a, true), (b, false)].map(|(arm, holds)| self.range_given(arm, condition, holds));
        (first.join(second), self.narrowed(op::SELECT, first.join(second), self.function[a].ty.bits()))
    }

    /// For an operation whose low word depends only on the low words of its operands.
    fn narrowed(&self, op: Op, result: Range, bits: u32) -> Option<Edit> {
        let extension = (bits > WORD.bits()).then(|| extension_for(&[result]))??;
        Some(Edit::Narrow(op, Traits::NONE, extension))
    }

    fn unary(&self, op: Op, operand: Value, bits: u32) -> Option<(Range, Option<Edit>)> {
        let a = self.range(operand);
        Some(match op {
            op::ZEXT => (Range::wrapping(a.unsigned, bits), None),
            op::SEXT => {
                // Addresses take a sum apart only under the extension that its flags suit.
                let is_sum = matches!(self.function[operand].op, op::ADD | op::SUB | op::MUL | op::SHL_BY);
                let is_natural = |&term: &Value| self.range(term).is_never_negative();
                // ptxas makes more of a loop's counter if it is signed.
                let is_small = || a.signed.high < 1 << 24 && self.function.operands(operand).iter().all(is_natural);
                (
                    Range::wrapping(a.signed, bits),
                    (a.is_never_negative() && (!is_sum || is_small())).then_some(Edit::Become(op::ZEXT, Traits::NONE)),
                )
            }
            op::TRUNC => (Range::wrapping(a.signed, bits).meet(Range::wrapping(a.unsigned, bits), bits), None),
            op::ABS if a.is_never_negative() => (a, Some(Edit::Same(operand))),
            op::ABS => (Range::wrapping(Interval::up_to(a.signed.high.max(-a.signed.low)), bits), None),
            op::CTPOP | op::CTLZ | op::CTTZ => (Range::wrapping(Interval::up_to(bits.into()), bits), None),
            _ => return None,
        })
    }

    fn binary(&mut self, value: Value, left: Value, right: Value) -> Option<(Range, Option<Edit>)> {
        let (inst, a, b) = (self.function[value], self.range(left), self.range(right));
        let (bits, are_natural) = (inst.ty.bits(), a.is_never_negative() && b.is_never_negative());
        let of = |numbers: Interval| Range::wrapping(numbers, bits);
        let distance = b.single().filter(|&distance| distance < bits.into());
        Some(match inst.op {
            op::ADD | op::SUB | op::MUL => {
                let relation = if inst.op == op::SUB { self.relation(left, right) } else { Relation::ANY };
                let (range, earned) = self.arithmetic(inst.op, [a, b], inst.traits(), relation, bits);
                // A wide product by a constant is one instruction with the sum that makes it an address.
                let is_scaling = inst.op == op::MUL && b.single().is_some();
                let narrow = (bits > WORD.bits() && !is_scaling).then(|| extension_for(&[a, b, range]));
                let edit = match narrow.flatten() {
                    Some(op::ZEXT) => Some(Edit::Narrow(inst.op, earned & traits::NUW, op::ZEXT)),
                    Some(_) => Some(Edit::Narrow(inst.op, earned & traits::NSW, op::SEXT)),
                    None => (earned != inst.traits()).then_some(Edit::Become(inst.op, earned)),
                };
                (range, edit)
            }
            op::SHL | op::SHL_BY => {
                let factor = Interval { low: 1 << distance?, high: 1 << distance? };
                let factor = Range { signed: factor, unsigned: factor };
                let (range, earned) = self.arithmetic(op::MUL, [a, factor], inst.traits(), Relation::ANY, bits);
                (range, (earned != inst.traits()).then_some(Edit::Become(inst.op, earned)))
            }
            op::LSHR | op::LSHR_BY | op::ASHR | op::ASHR_BY => {
                let is_signed = matches!(inst.op, op::ASHR | op::ASHR_BY);
                let (Interval { low, high }, logical) =
                    (a.reading(is_signed), if inst.op == op::ASHR { op::LSHR } else { op::LSHR_BY });
                let shifted = distance.map_or(Interval { low: low.min(0), high: high.max(0) }, |by| Interval {
                    low: low >> by,
                    high: high >> by,
                });
                let edit = (is_signed && a.is_never_negative()).then_some(Edit::Become(logical, Traits::NONE));
                (of(shifted), edit)
            }
            op::AND => {
                let keeps_all = |x: Range, y: Range| {
                    y.single().is_some_and(|ones| smeared(x.unsigned.high) & !i128::from(ones) == 0)
                };
                let range = of(Interval::up_to(a.unsigned.high.min(b.unsigned.high)));
                match keeps_all(a, b) {
                    true => (a, Some(Edit::Same(left))),
                    false if keeps_all(b, a) => (b, Some(Edit::Same(right))),
                    false => (range, None),
                }
            }
            op::OR | op::XOR => {
                let low = if inst.op == op::OR { a.unsigned.low.max(b.unsigned.low) } else { 0 };
                let range = of(Interval { low, high: smeared(a.unsigned.high | b.unsigned.high) });
                let same = [(b, left), (a, right)].into_iter().find(|(other, _)| other.single() == Some(0));
                let flipped = a.single().zip(b.single()).filter(|_| inst.op == op::XOR);
                (flipped.map_or(range, |(x, y)| Range::only(x ^ y, bits)), same.map(|(_, same)| Edit::Same(same)))
            }
            op::SDIV | op::SREM if !are_natural => {
                let magnitude = |x: Range| x.signed.high.max(-x.signed.low);
                let most = if inst.op == op::SDIV { magnitude(a) } else { magnitude(a).min(magnitude(b)) };
                let low = if inst.op == op::SREM && a.is_never_negative() { 0 } else { -most };
                // The least word over -1 overflows only as a word.
                let is_small = |x: Range| magnitude(x) <= Interval::signed(WORD.bits()).high;
                let narrows = bits > WORD.bits() && is_small(a) && is_small(b);
                (of(Interval { low, high: most }), narrows.then_some(Edit::Narrow(inst.op, Traits::NONE, op::SEXT)))
            }
            op::UDIV | op::SDIV | op::UREM | op::SREM => {
                let (is_quotient, (x, y)) = (matches!(inst.op, op::UDIV | op::SDIV), (a.unsigned, b.unsigned));
                let (op, numbers) = match is_quotient {
                    true => (op::UDIV, Interval { low: x.low / y.high.max(1), high: x.high / y.low.max(1) }),
                    false => (op::UREM, Interval::up_to(x.high.min(y.high.max(1) - 1))),
                };
                let is_less = self.relation(left, right).decides(Relation::less(false)) == Some(true);
                if !is_quotient {
                    self.relate(value, right, Relation::less(false));
                }
                let edit = match extension_for(&[a, b]) {
                    _ if is_less => Some(if is_quotient { Edit::Constant(0) } else { Edit::Same(left) }),
                    Some(op::ZEXT) if bits > WORD.bits() => Some(Edit::Narrow(op, Traits::NONE, op::ZEXT)),
                    _ => (op != inst.op).then_some(Edit::Become(op, Traits::NONE)),
                };
                (of(numbers), edit)
            }
            op::SMIN | op::SMAX | op::UMIN | op::UMAX => {
                let (is_signed, is_least) =
                    (matches!(inst.op, op::SMIN | op::SMAX), matches!(inst.op, op::SMIN | op::UMIN));
                let (x, y, pick) =
                    (a.reading(is_signed), b.reading(is_signed), if is_least { i128::min } else { i128::max });
                let (relation, loses) = (
                    self.relation(left, right),
                    if is_least { Relation::greater(is_signed) } else { Relation::less(is_signed) },
                );
                let winner =
                    [(relation, left), (relation.swapped(), right)].into_iter().find(|pair| !pair.0.allows(loses));
                (
                    of(Interval { low: pick(x.low, y.low), high: pick(x.high, y.high) }),
                    winner.map(|pair| Edit::Same(pair.1)),
                )
            }
            _ => return None,
        })
    }
}
