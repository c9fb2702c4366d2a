//! The functions that meanings are written in, which `schema/meanings.td` lists.

use tdgen_rules::{Kind, Type};

use super::terms::{Head, Sort, Term, Terms, ones};

/// The bits of a scalar, and its type.
pub type Operand = (Term, Type);

fn sort_of(ty: Type) -> Sort {
    match ty.kind() {
        Kind::Float => Sort::Float { exponent: ty.exponent_bits(), precision: ty.fraction_bits() + 1 },
        _ => Sort::Bits(ty.bits()),
    }
}

/// A float as a number, and anything else as its bits.
fn decode(terms: &mut Terms, (bits, ty): Operand) -> Term {
    if ty.kind() == Kind::Float { terms.make(Head::Decode, sort_of(ty), &[bits]) } else { bits }
}

fn convert(terms: &mut Terms, float: Term, exponent: u32, precision: u32) -> Term {
    let head = Head::Function(format!("(_ to_fp {exponent} {precision}) RNE").into());
    terms.make(head, Sort::Float { exponent, precision }, &[float])
}

/// The bits of the nearest float of a type.
pub fn real(terms: &mut Terms, ty: Type, value: f64) -> Term {
    let bits = terms.constant(64, value.to_bits().into());
    let double = decode(terms, (bits, Type::float(64, 11)));
    let float = convert(terms, double, ty.exponent_bits(), ty.fraction_bits() + 1);
    let quiet_nan = terms.constant(ty.bits(), 0);
    terms.make(Head::Encode, Sort::Bits(ty.bits()), &[float, quiet_nan])
}

/// Nothing if no function has this name and these types. `any` gives bits that are left open.
pub fn apply(
    terms: &mut Terms,
    name: &str,
    result: Type,
    operands: &[Operand],
    any: impl FnOnce(&mut Terms) -> Term,
) -> Option<Term> {
    let (words, width): (Vec<&str>, _) = (name.split_whitespace().collect(), result.bits());
    if !name.chars().all(|letter| letter.is_ascii_alphanumeric() || " ._=".contains(letter)) {
        return None;
    }
    let keeps_width = |ty: Type| ty.bits() == width;
    let term = match (&words[..], operands) {
        (["zero_extend"], &[(bits, _)]) => terms.zero_extend(bits, width),
        (["sign_extend"], &[(bits, _)]) => terms.sign_extend(bits, width),
        (["overlay"], &[(under, whole), (low, ty)]) if keeps_width(whole) && ty.bits() < width => {
            let high = terms.extract(under, ty.bits(), width - ty.bits());
            terms.concat(high, low)
        }
        (["count_ones"], &[(bits, _)]) => {
            let count = count_ones(terms, bits);
            terms.zero_extend(count, width)
        }
        (["leading_zeros"], &[(bits, _)]) => leading_zeros(terms, bits, width),
        (["reverse_bits"], &[(bits, ty)]) if keeps_width(ty) => reverse(terms, bits, 1),
        (["reverse_bytes"], &[(bits, ty)]) if keeps_width(ty) && width.is_multiple_of(8) => reverse(terms, bits, 8),
        (["scale"], &[float, (power, _)]) if float.1 == result && result.kind() == Kind::Float => {
            scale(terms, float, power)
        }
        (["function", "ite"], &[(condition, Type::I1), (then, a), (otherwise, b)]) if a == result && b == result => {
            terms.if_then_else(condition, then, otherwise)
        }
        (["function", "to_fp", _], &[operand]) if operand.1 == result => decode(terms, operand),
        (["function", function, rounding @ ..], [_, ..]) => {
            let function = match (*function, sort_of(result)) {
                ("to_fp" | "to_fp_unsigned", Sort::Float { exponent, precision }) => {
                    format!("(_ {function} {exponent} {precision})")
                }
                ("fp.to_sbv" | "fp.to_ubv", Sort::Bits(_)) => format!("(_ {function} {width})"),
                (_, sort) if operands.iter().all(|&(_, ty)| sort_of(ty) == sort) => (*function).to_owned(),
                _ => return None,
            };
            let head = Head::Function([&[&*function], rounding].concat().join(" ").into());
            let operands: Vec<Term> = operands.iter().map(|&operand| decode(terms, operand)).collect();
            terms.make(head, sort_of(result), &operands)
        }
        (["predicate", predicate], [(_, first), ..])
            if result == Type::I1 && operands.iter().all(|&(_, ty)| sort_of(ty) == sort_of(*first)) =>
        {
            let operands: Vec<Term> = operands.iter().map(|&operand| decode(terms, operand)).collect();
            terms.predicate(predicate, &operands)
        }
        _ => return None,
    };
    Some(match terms.node(term).sort {
        Sort::Bits(_) => term,
        Sort::Float { .. } => {
            let nan = any(terms);
            terms.make(Head::Encode, Sort::Bits(width), &[term, nan])
        }
    })
}

/// A tree of sums, each only as wide as it must be.
fn count_ones(terms: &mut Terms, bits: Term) -> Term {
    let width = terms.width(bits);
    if width == 1 {
        return bits;
    }
    let seam = width.next_power_of_two() / 2;
    let [low, high] = [(0, seam), (seam, width - seam)].map(|(start, length)| {
        let half = terms.extract(bits, start, length);
        let count = count_ones(terms, half);
        terms.zero_extend(count, width.ilog2() + 1)
    });
    terms.binary("bvadd", low, high)
}

fn leading_zeros(terms: &mut Terms, bits: Term, result_width: u32) -> Term {
    let width = terms.width(bits);
    let count_width = width.ilog2() + 1;
    let mut count = terms.constant(count_width, width.into());
    for position in 0..width {
        let (bit, above) =
            (terms.extract(bits, position, 1), terms.constant(count_width, (width - 1 - position).into()));
        count = terms.if_then_else(bit, above, count);
    }
    terms.zero_extend(count, result_width)
}

fn reverse(terms: &mut Terms, bits: Term, group: u32) -> Term {
    let width = terms.width(bits);
    if width == group {
        return bits;
    }
    let seam = width / group / 2 * group;
    let (low, high) = (terms.extract(bits, 0, seam), terms.extract(bits, seam, width - seam));
    let (low, high) = (reverse(terms, low, group), reverse(terms, high, group));
    terms.concat(low, high)
}

/// The product is exact in a format with more bits of exponent, so only the conversion back rounds.
fn scale(terms: &mut Terms, (bits, ty): Operand, power: Term) -> Term {
    let (exponent, precision) = (ty.exponent_bits() + 4, ty.fraction_bits() + 1);
    // Past this, every number overflows or vanishes.
    let reach = 2i64 << ty.exponent_bits();
    let width = terms.width(power).max(exponent);
    let mut power = terms.sign_extend(power, width);
    let [least, most] = [-reach, reach].map(|bound| terms.signed_constant(width, bound));
    let (is_below, is_above) = (terms.predicate("bvslt", &[power, least]), terms.predicate("bvslt", &[most, power]));
    power = terms.if_then_else(is_below, least, power);
    power = terms.if_then_else(is_above, most, power);

    let (power, bias) = (terms.extract(power, 0, exponent), terms.constant(exponent, ones(exponent - 1)));
    let (biased, fraction) = (terms.binary("bvadd", power, bias), terms.constant(precision - 1, 0));
    let magnitude = terms.concat(biased, fraction);
    let factor = terms.zero_extend(magnitude, exponent + precision);
    let factor = terms.make(Head::Decode, Sort::Float { exponent, precision }, &[factor]);

    let float = decode(terms, (bits, ty));
    let float = convert(terms, float, exponent, precision);
    let product = terms.binary("fp.mul RNE", float, factor);
    convert(terms, product, ty.exponent_bits(), precision)
}
