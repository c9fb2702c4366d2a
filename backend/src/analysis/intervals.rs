//! The values that an integer of up to 64 bits may have, as one interval for each way to read it.

use tdgen_rules::Op;

use crate::ir::{mask, sign_extend};
use crate::target::op;

/// Of mathematical integers, with both ends included.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub fn signed(bits: u32) -> Interval {
        Interval { low: -1 << (bits - 1), high: (1 << (bits - 1)) - 1 }
    }

    pub fn unsigned(bits: u32) -> Interval {
        Interval { low: 0, high: mask(bits).into() }
    }

    pub fn up_to(high: i128) -> Interval {
        Interval { low: 0, high }
    }

    pub fn is_within(self, outer: Interval) -> bool {
        outer.low <= self.low && self.high <= outer.high
    }

    /// No value can be in two that do not meet, so either will do.
    pub fn meet(self, other: Interval) -> Interval {
        let both = Interval { low: self.low.max(other.low), high: self.high.min(other.high) };
        if both.low <= both.high { both } else { self }
    }

    pub fn join(self, other: Interval) -> Interval {
        Interval { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The exact results of a sum, a difference or a product. An end that does not fit is the largest number.
    pub fn apply(self, op: Op, other: Interval) -> Interval {
        match op {
            op::ADD => Interval { low: self.low + other.low, high: self.high + other.high },
            op::SUB => Interval { low: self.low - other.high, high: self.high - other.low },
            _ => {
                let [a, b, c, d] =
                    [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)]
                        .map(|(a, b)| a.saturating_mul(b));
                Interval { low: a.min(b).min(c).min(d), high: a.max(b).max(c).max(d) }
            }
        }
    }

    /// The same numbers modulo the size of `all`, if they stay in one piece.
    fn wrapped_into(self, all: Interval) -> Interval {
        if self.is_within(all) {
            return self;
        }
        if self.high > 1 << 120 || self.low < -1 << 120 {
            return all;
        }
        let low = all.low + ((self.low - all.low) & (all.high - all.low));
        Some(Interval { low, high: low + (self.high - self.low) }).filter(|moved| moved.is_within(all)).unwrap_or(all)
    }
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Range {
    pub signed: Interval,
    pub unsigned: Interval,
}

impl Range {
    pub fn full(bits: u32) -> Range {
        Range { signed: Interval::signed(bits), unsigned: Interval::unsigned(bits) }
    }

    pub fn only(value: u64, bits: u32) -> Range {
        let [signed, unsigned] = [sign_extend(value, bits).into(), value.into()].map(|low| Interval { low, high: low });
        Range { signed, unsigned }
    }

    /// The low bits of these numbers.
    pub fn wrapping(numbers: Interval, bits: u32) -> Range {
        let Range { signed, unsigned } = Range::full(bits);
        Range { signed: numbers.wrapped_into(signed), unsigned: numbers.wrapped_into(unsigned) }
    }

    pub fn reading(self, is_signed: bool) -> Interval {
        if is_signed { self.signed } else { self.unsigned }
    }

    /// Each reading also learns from the other.
    pub fn meet(self, other: Range, bits: u32) -> Range {
        let (signed, unsigned) = (self.signed.meet(other.signed), self.unsigned.meet(other.unsigned));
        Range {
            signed: signed.meet(unsigned.wrapped_into(Interval::signed(bits))),
            unsigned: unsigned.meet(signed.wrapped_into(Interval::unsigned(bits))),
        }
    }

    pub fn join(self, other: Range) -> Range {
        Range { signed: self.signed.join(other.signed), unsigned: self.unsigned.join(other.unsigned) }
    }

    pub fn is_within(self, outer: Range) -> bool {
        self.signed.is_within(outer.signed) && self.unsigned.is_within(outer.unsigned)
    }

    pub fn single(self) -> Option<u64> {
        (self.unsigned.low == self.unsigned.high).then_some(self.unsigned.low as u64)
    }

    pub fn is_never_negative(self) -> bool {
        self.signed.low >= 0
    }
}

/// A set of the ways in which two integers can compare: equal, or less or greater in each of the two readings.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Relation(u8);

const COMPARISONS: [Op; 10] = [op::EQ, op::NE, op::SLT, op::SLE, op::SGT, op::SGE, op::ULT, op::ULE, op::UGT, op::UGE];

impl Relation {
    pub const ANY: Relation = Relation(0b11111);
    pub const EQUAL: Relation = Relation(0b00001);
    const SIGNED_LESS: Relation = Relation(0b00110);
    const SIGNED_GREATER: Relation = Relation(0b11000);
    const UNSIGNED_LESS: Relation = Relation(0b01010);
    const UNSIGNED_GREATER: Relation = Relation(0b10100);
    /// Both readings agree, as they do on two numbers of one sign.
    const SAME_SIGN: Relation = Relation(0b10011);

    pub fn less(is_signed: bool) -> Relation {
        if is_signed { Relation::SIGNED_LESS } else { Relation::UNSIGNED_LESS }
    }

    pub fn greater(is_signed: bool) -> Relation {
        if is_signed { Relation::SIGNED_GREATER } else { Relation::UNSIGNED_GREATER }
    }

    /// Those for which a comparison holds.
    #[inline]
    pub fn of(op: Op) -> Option<Relation> {
        Some(match op {
            op::EQ => Relation::EQUAL,
            op::NE => Relation::EQUAL.negated(),
            op::SLT => Relation::SIGNED_LESS,
            op::SGE => Relation::SIGNED_LESS.negated(),
            op::SGT => Relation::SIGNED_GREATER,
            op::SLE => Relation::SIGNED_GREATER.negated(),
            op::ULT => Relation::UNSIGNED_LESS,
            op::UGE => Relation::UNSIGNED_LESS.negated(),
            op::UGT => Relation::UNSIGNED_GREATER,
            op::ULE => Relation::UNSIGNED_GREATER.negated(),
            _ => return None,
        })
    }

    /// The comparison that holds for just these.
    pub fn comparison(self) -> Option<Op> {
        COMPARISONS.into_iter().find(|&op| Relation::of(op) == Some(self))
    }

    /// Those that values of these ranges can have.
    pub fn between(a: Range, b: Range) -> Relation {
        let mut possible = Relation::ANY;
        for is_signed in [true, false] {
            let (a, b) = (a.reading(is_signed), b.reading(is_signed));
            let ruled_out = [
                (a.low >= b.high, Relation::less(is_signed)),
                (a.high <= b.low, Relation::greater(is_signed)),
                (a.high < b.low || b.high < a.low, Relation::EQUAL),
            ];
            ruled_out.into_iter().filter(|pair| pair.0).for_each(|pair| possible = possible.and(pair.1.negated()));
        }
        if a.is_never_negative() && b.is_never_negative() { possible.and(Relation::SAME_SIGN) } else { possible }
    }

    pub fn negated(self) -> Relation {
        Relation(self.0 ^ Relation::ANY.0)
    }

    /// With the two integers the other way round.
    pub fn swapped(self) -> Relation {
        Relation(self.0 & 1 | (self.0 >> 1).reverse_bits() >> 3)
    }

    pub fn and(self, other: Relation) -> Relation {
        Relation(self.0 & other.0)
    }

    pub fn allows(self, other: Relation) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether a comparison holds, if it does so in all of these or in none.
    pub fn decides(self, comparison: Relation) -> Option<bool> {
        (!self.allows(comparison) || !self.allows(comparison.negated())).then(|| self.allows(comparison))
    }

    /// What is left of `a`, given that it is so related to a value of `b`.
    pub fn narrow(self, mut a: Range, b: Range, bits: u32) -> Range {
        let gap = i128::from(!self.allows(Relation::EQUAL));
        for is_signed in [true, false] {
            let (Interval { mut low, mut high }, bound) = (a.reading(is_signed), b.reading(is_signed));
            if !self.allows(Relation::greater(is_signed)) || bound.low == bound.high && high == bound.high {
                high = bound.high - gap;
            }
            if !self.allows(Relation::less(is_signed)) || bound.low == bound.high && low == bound.low {
                low = bound.low + gap;
            }
            a = a.meet(Range::wrapping(a.reading(is_signed).meet(Interval { low, high }), bits), bits);
        }
        a
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BITS: u32 = 3;

    /// Each run of numbers that may wrap, with its members.
    fn runs() -> impl Iterator<Item = (Range, Vec<u64>)> + Clone {
        let run = |low: i128, length: i128| {
            let members = (low..=low + length).map(|number| number as u64 & mask(BITS)).collect();
            (Range::wrapping(Interval { low, high: low + length }, BITS), members)
        };
        (0..8).flat_map(move |low| (0..8).map(move |length| run(low, length)))
    }

    fn compare(op: Op, x: u64, y: u64) -> bool {
        let (signed, unsigned) = (sign_extend(x, BITS).cmp(&sign_extend(y, BITS)), x.cmp(&y));
        let order = if matches!(op, op::SLT | op::SLE | op::SGT | op::SGE) { signed } else { unsigned };
        match op {
            op::EQ => order.is_eq(),
            op::NE => order.is_ne(),
            op::SLT | op::ULT => order.is_lt(),
            op::SLE | op::ULE => order.is_le(),
            op::SGT | op::UGT => order.is_gt(),
            _ => order.is_ge(),
        }
    }

    #[test]
    fn no_comparison_is_decided_wrongly_and_no_member_is_narrowed_away() {
        for ((a, xs), (b, ys)) in runs().flat_map(|a| runs().map(move |b| (a.clone(), b))) {
            for op in COMPARISONS {
                let relation = Relation::of(op).unwrap();
                for (&x, &y) in xs.iter().flat_map(|x| ys.iter().map(move |y| (x, y))) {
                    let holds = compare(op, x, y);
                    assert_ne!(Relation::between(a, b).decides(relation), Some(!holds));
                    let known = if holds { relation } else { relation.negated() };
                    assert!(Range::only(x, BITS).is_within(known.narrow(a, b, BITS)));
                    assert!(Range::only(y, BITS).is_within(known.swapped().narrow(b, a, BITS)));
                }
            }
        }
    }
}
