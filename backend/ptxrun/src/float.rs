//! Binary floating point in any of PTX's formats and rounding modes.
//!
//! Values are held as `f64`, which represents those of every format exactly. An operation yields an [`Unrounded`]
//! number, and [`Format::round`] is the one place that rounds.

use crate::types::mask;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    NearestEven,
    NearestAway,
    Zero,
    Down,
    Up,
}

impl Rounding {
    pub fn to_integer(self, value: f64) -> f64 {
        match self {
            Rounding::NearestEven => value.round_ties_even(),
            Rounding::NearestAway => value.round(),
            Rounding::Zero => value.trunc(),
            Rounding::Down => value.floor(),
            Rounding::Up => value.ceil(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Specials {
    InfinityAndNan,
    Nan,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    exponent_bits: u32,
    fraction_bits: u32,
    specials: Specials,
}

impl Format {
    pub const F16: Format = Format::ieee(5, 10);
    pub const BF16: Format = Format::ieee(8, 7);
    pub const TF32: Format = Format::ieee(8, 10);
    pub const F32: Format = Format::ieee(8, 23);
    pub const F64: Format = Format::ieee(11, 52);
    pub const E5M2: Format = Format::ieee(5, 2);
    pub const E4M3: Format = Format { specials: Specials::Nan, ..Format::ieee(4, 3) };
    pub const E2M3: Format = Format { specials: Specials::None, ..Format::ieee(2, 3) };
    pub const E3M2: Format = Format { specials: Specials::None, ..Format::ieee(3, 2) };
    pub const E2M1: Format = Format { specials: Specials::None, ..Format::ieee(2, 1) };

    const fn ieee(exponent_bits: u32, fraction_bits: u32) -> Format {
        Format { exponent_bits, fraction_bits, specials: Specials::InfinityAndNan }
    }

    pub fn bits(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    pub fn sign_bit(self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// The one NaN that operations give, as the manual promises no payload.
    pub fn nan(self) -> u64 {
        self.sign_bit() - 1
    }

    /// Whether every value of `other` is a value of this format.
    pub fn holds(self, other: Format) -> bool {
        self.exponent_bits >= other.exponent_bits && self.fraction_bits >= other.fraction_bits
    }

    /// The weight of a subnormal's last bit, as a power of two.
    fn least_exponent(self) -> i32 {
        2 - (1 << (self.exponent_bits - 1)) - self.fraction_bits as i32
    }

    fn largest_finite(self) -> u64 {
        match self.specials {
            Specials::InfinityAndNan => (mask(self.exponent_bits) << self.fraction_bits) - 1,
            Specials::Nan => self.nan() - 1,
            Specials::None => self.nan(),
        }
    }

    fn infinity_or_largest(self) -> u64 {
        self.largest_finite() + u64::from(self.specials == Specials::InfinityAndNan)
    }

    fn with_sign(self, negative: bool, magnitude: u64) -> u64 {
        if negative { self.sign_bit() | magnitude } else { magnitude }
    }

    /// Replaces a subnormal by a zero of its sign.
    pub fn flush(self, bits: u64) -> u64 {
        if (bits & self.nan()) >> self.fraction_bits == 0 { bits & self.sign_bit() } else { bits }
    }

    /// Replaces an infinity by the largest finite value of its sign.
    pub fn make_finite(self, bits: u64) -> u64 {
        if self.decode(bits).is_infinite() { bits - 1 } else { bits }
    }

    /// A finite value's magnitude, as a significand and a power of two.
    fn split(self, bits: u64) -> (u64, i32) {
        let (field, fraction) = ((bits & self.nan()) >> self.fraction_bits, bits & mask(self.fraction_bits));
        let significand = fraction | (u64::from(field != 0) << self.fraction_bits);
        (significand, self.least_exponent() + field.max(1) as i32 - 1)
    }

    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Format::F64 => return f64::from_bits(bits),
            Format::F32 => return f32::from_bits(bits as u32).into(),
            _ => {}
        }
        let magnitude = match bits & self.nan() {
            finite if finite <= self.largest_finite() => {
                let (significand, exponent) = self.split(finite);
                significand as f64 * f64::from_bits(((exponent + 1023) as u64) << 52)
            }
            special if special == self.infinity_or_largest() => f64::INFINITY,
            _ => f64::NAN,
        };
        if bits & self.sign_bit() == 0 { magnitude } else { -magnitude }
    }

    /// The nearest value of this format.
    pub fn encode(self, value: f64) -> u64 {
        match self {
            _ if value.is_nan() => self.nan(),
            Format::F64 => value.to_bits(),
            Format::F32 => (value as f32).to_bits().into(),
            _ => self.round(value.into(), Rounding::NearestEven),
        }
    }

    pub fn round(self, value: Unrounded, rounding: Rounding) -> u64 {
        let Finite { negative, significand, exponent } = match value {
            Unrounded::Nan => return self.nan(),
            Unrounded::Infinite { negative } => return self.with_sign(negative, self.infinity_or_largest()),
            Unrounded::Finite(finite) if finite.significand == 0 => return self.with_sign(finite.negative, 0),
            Unrounded::Finite(finite) => finite.normalized(),
        };
        let last_bit = (exponent + Finite::TOP_BIT - self.fraction_bits as i32).max(self.least_exponent());
        let with_two_more = shift_right_sticky(significand, (last_bit - exponent - 2) as u32) as u64;
        let (kept, rest) = (with_two_more >> 2, with_two_more & 3);
        let truncates = rounding == Rounding::Zero || rounding == if negative { Rounding::Up } else { Rounding::Down };
        let round_up = match rounding {
            Rounding::NearestEven => rest + (kept & 1) > 2,
            Rounding::NearestAway => rest >= 2,
            _ => rest != 0 && !truncates,
        };
        let scale = ((last_bit - self.least_exponent()) as u128) << self.fraction_bits;
        let limit = if truncates { self.largest_finite() } else { self.infinity_or_largest() };
        self.with_sign(negative, (scale + u128::from(kept + u64::from(round_up))).min(limit.into()) as u64)
    }
}

/// A result with enough bits to round correctly: the last is set if any that follow would be.
#[derive(Clone, Copy)]
pub enum Unrounded {
    Nan,
    Infinite { negative: bool },
    Finite(Finite),
}

#[derive(Clone, Copy)]
pub struct Finite {
    negative: bool,
    significand: u128,
    exponent: i32,
}

impl Finite {
    /// Leaves room for the carry of a sum.
    const TOP_BIT: i32 = 125;

    fn new(value: f64) -> Finite {
        let (significand, exponent) = Format::F64.split(value.to_bits());
        Finite { negative: value.is_sign_negative(), significand: significand.into(), exponent }
    }

    fn shifted_left(self, shift: i32) -> Finite {
        Finite { significand: self.significand << shift, exponent: self.exponent - shift, ..self }
    }

    fn normalized(self) -> Finite {
        match Finite::TOP_BIT - self.significand.ilog2() as i32 {
            -1 => Finite { significand: shift_right_sticky(self.significand, 1), exponent: self.exponent + 1, ..self },
            shift => self.shifted_left(shift),
        }
    }
}

fn shift_right_sticky(value: u128, shift: u32) -> u128 {
    let kept = value.unbounded_shr(shift);
    kept | u128::from(kept.unbounded_shl(shift) != value)
}

fn is_ordinary(value: f64) -> bool {
    value.is_finite() && value != 0.0
}

impl From<f64> for Unrounded {
    fn from(value: f64) -> Self {
        match value {
            _ if value.is_nan() => Unrounded::Nan,
            _ if value.is_infinite() => Unrounded::Infinite { negative: value < 0.0 },
            _ => Unrounded::Finite(Finite::new(value)),
        }
    }
}

impl From<i128> for Unrounded {
    fn from(value: i128) -> Self {
        Unrounded::Finite(Finite { negative: value < 0, significand: value.unsigned_abs(), exponent: 0 })
    }
}

pub fn multiply(a: f64, b: f64) -> Unrounded {
    if !a.is_finite() || !b.is_finite() {
        return (a * b).into();
    }
    let (a, b) = (Finite::new(a), Finite::new(b));
    let (significand, exponent) = (a.significand * b.significand, a.exponent + b.exponent);
    Unrounded::Finite(Finite { negative: a.negative != b.negative, significand, exponent })
}

/// `a * b + c`. The rounding mode decides only the sign of an exact zero.
pub fn multiply_add(a: f64, b: f64, c: f64, rounding: Rounding) -> Unrounded {
    let (Unrounded::Finite(product), Unrounded::Finite(addend)) = (multiply(a, b), c.into()) else {
        return a.mul_add(b, c).into();
    };
    let zero = Finite { negative: rounding == Rounding::Down, significand: 0, exponent: 0 };
    Unrounded::Finite(match (product.significand, addend.significand) {
        (0, 0) if product.negative != addend.negative => zero,
        (_, 0) => product,
        (0, _) => addend,
        _ => {
            let mut terms = [product.normalized(), addend.normalized()];
            terms.sort_unstable_by_key(|term| (term.exponent, term.significand));
            let [small, large] = terms;
            let aligned = shift_right_sticky(small.significand, (large.exponent - small.exponent) as u32);
            let significand = if small.negative == large.negative {
                large.significand + aligned
            } else {
                large.significand - aligned
            };
            if significand == 0 { zero } else { Finite { significand, ..large } }
        }
    })
}

pub fn divide(a: f64, b: f64) -> Unrounded {
    if !is_ordinary(a) || !is_ordinary(b) {
        return (a / b).into();
    }
    let (a, b) = (Finite::new(a).normalized(), Finite::new(b));
    let significand = (a.significand / b.significand) | u128::from(a.significand % b.significand != 0);
    Unrounded::Finite(Finite { negative: a.negative != b.negative, significand, exponent: a.exponent - b.exponent })
}

pub fn square_root(a: f64) -> Unrounded {
    if !is_ordinary(a) || a < 0.0 {
        return a.sqrt().into();
    }
    let a = Finite::new(a).normalized();
    let a = a.shifted_left(a.exponent & 1);
    let root = a.significand.isqrt();
    let significand = root | u128::from(root * root != a.significand);
    Unrounded::Finite(Finite { negative: false, significand, exponent: a.exponent / 2 })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Doubles of every magnitude, and runs of close ones so that sums cancel.
    fn samples() -> Vec<f64> {
        let scrambled = (1..6000u64).map(|n| n.pow(3).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let near_one = scrambled.clone().map(|bits| (bits & !(0x7fe << 52)) | (0x3fe << 52));
        let subnormal = scrambled.clone().map(|bits| bits & !(0x7fe << 52));
        let edges = [0.0, -0.0, 1.0, f64::INFINITY, 0.0, f64::MAX, f64::NEG_INFINITY, f64::NAN, -1.0, 1.0, 1.0];
        scrambled.chain(near_one).chain(subnormal).map(f64::from_bits).chain(edges).collect()
    }

    #[test]
    fn nearest_rounding_matches_the_host() {
        let nearest = Rounding::NearestEven;
        for &[a, b, c] in samples().as_chunks().0 {
            let check =
                |ours, host| assert_eq!(Format::F64.round(ours, nearest), Format::F64.encode(host), "{a:e} {b:e}");
            check(multiply(a, b), a * b);
            check(multiply_add(a, b, c, nearest), a.mul_add(b, c));
            check(multiply_add(a, b, -(a * b), nearest), a.mul_add(b, -(a * b)));
            check(divide(a, b), a / b);
            check(square_root(a), a.sqrt());
            assert_eq!(Format::F32.round(a.into(), nearest), Format::F32.encode(a));
        }
    }

    #[test]
    fn directed_rounding_brackets_the_value() {
        for value in samples().into_iter().filter(|value| !value.is_nan()) {
            let [down, up, zero] = [Rounding::Down, Rounding::Up, Rounding::Zero]
                .map(|rounding| Format::F32.decode(Format::F32.round(value.into(), rounding)) as f32);
            assert!(f64::from(down) <= value && value <= f64::from(up) && up <= down.next_up());
            assert_eq!(zero, if value < 0.0 { up } else { down });
        }
    }

    #[test]
    fn narrow_formats_round_trip() {
        for format in [Format::F16, Format::BF16, Format::E4M3, Format::E5M2, Format::E2M3, Format::E2M1] {
            for bits in (0..1 << format.bits()).filter(|&bits| !format.decode(bits).is_nan()) {
                assert_eq!(format.encode(format.decode(bits)), bits);
            }
        }
        assert_eq!(Format::E4M3.decode(0x7e), 448.0);
        assert_eq!(Format::E2M1.decode(0x7), 6.0);
        assert_eq!(Format::F16.encode(65520.0), 0x7c00);
    }
}
