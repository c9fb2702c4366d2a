//! Random inputs in which edge cases are common, for the instances that the solver cannot decide.

use fastrand::Rng;
use tdgen_rules::{Kind, Machine, Type};

use super::obligation::Obligation;
use super::terms::{Substitution, ones};

/// Values for the inputs' bits, and for the bits that the target leaves open.
pub fn inputs(obligation: &mut Obligation, rng: &mut Rng) -> Substitution {
    let Obligation { machine, inputs, target, .. } = obligation;
    let lanes = inputs.iter().flat_map(|&input| {
        let ty = machine.type_of(input).element();
        machine.lanes(input).iter().map(move |lane| (lane.bits, Some(ty).filter(|ty| ty.kind() == Kind::Float)))
    });
    let open: Vec<_> = lanes.chain(target.choices.iter().map(|choice| (choice.bits, None))).collect();
    let (terms, mut sample) = (&mut machine.terms, Substitution::default());
    for (bits, float_type) in open {
        for variable in terms.variables(bits) {
            let width = terms.width(variable);
            let value = if let Some(ty) = float_type { float(ty, rng) } else { integer(width, rng) };
            sample.insert(variable, terms.constant(width, value));
        }
    }
    sample
}

fn integer(width: u32, rng: &mut Rng) -> u128 {
    let size = match rng.u32(..6) {
        0 => rng.u128(..4),
        1 => rng.u128(..=u128::from(width)),
        2 => (1u128 << rng.u32(..width.max(1))).wrapping_add_signed(rng.i128(-1..=1)),
        3 => rng.u128(..) & ones(rng.u32(..=width)),
        4 => ones(width) / 2 + rng.u128(..2),
        _ => rng.u128(..),
    };
    (if rng.u32(..4) == 0 { size.wrapping_neg() } else { size }) & ones(width)
}

fn float(ty: Type, rng: &mut Rng) -> u128 {
    let all = ones(ty.exponent_bits());
    let exponent = match rng.u32(..8) {
        0 => 0,
        1 => all - rng.u128(..2),
        2 | 3 => rng.u128(..),
        _ => (all / 2).wrapping_add_signed(rng.i128(-12..=12)),
    };
    let sign_and_exponent = u128::from(rng.bool()) << ty.exponent_bits() | exponent & all;
    sign_and_exponent << ty.fraction_bits() | integer(ty.fraction_bits(), rng)
}
