//! Folds integer operations on constant vectors, lane by lane.

use tdgen_rules::{Op, Pattern, Type};

use super::fold_bits;
use crate::ir::{Bits, Function, Value};

/// The lanes of a constant, if each fits in a word.
pub fn lanes(function: &Function, value: Value) -> Option<impl Iterator<Item = u64>> {
    let ty = function[value].ty;
    let (limbs, width) = (function.limbs(value)?, ty.element_bits());
    let lanes = (0..ty.lanes().max(1)).map(move |lane| Bits::word(limbs, lane * width, width));
    (width <= Pattern::IMMEDIATE_BITS).then_some(lanes)
}

/// The bits of a result of type `ty`.
pub fn fold_lanes(function: &Function, op: Op, operands: &[Value], ty: Type) -> Option<Bits> {
    let (&[first @ last] | &[first, last]) = operands else { return None };
    let (of_operand, width) = (function[first].ty, ty.element_bits());
    if of_operand.lanes() != ty.lanes() || width > Pattern::IMMEDIATE_BITS {
        return None;
    }
    let mut bits = Bits::default();
    for ((a, b), lane) in lanes(function, first)?.zip(lanes(function, last)?).zip(0..) {
        bits.place(lane * width, &[fold_bits(op, of_operand.element(), a, b)?], 0, width);
    }
    Some(bits)
}
