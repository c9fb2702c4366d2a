//! Writes the modes of the options and of the function into each instruction, so that later passes need look no further.

use tdgen_rules::{Role, Traits};

use crate::ir::{Function, SourceKind, Value};
use crate::rules::Context;
use crate::support::options::{Division, Options};
use crate::target::{op, traits, ty};

/// The traits that the options give `float` operations.
pub fn modes_of_flags(options: &Options) -> Traits {
    let modes = [
        (options.flush_subnormals, traits::FLUSH_SUBNORMALS),
        (options.division == Some(Division::Approximate), traits::APPROXIMATE_DIVISION),
        (options.division == Some(Division::TwoUlp), traits::TWO_ULP_DIVISION),
        (options.approximate_root, traits::APPROXIMATE_ROOT),
        (options.always_contract, traits::CONTRACT),
    ];
    modes.into_iter().filter(|&(is_on, _)| is_on).fold(Traits::NONE, |all, (_, mode)| all | mode)
}

/// The same for one function, whose attributes come first. A library that names no mode takes on its callers'.
pub fn own_float_modes(context: Context) -> Option<Traits> {
    let (modes, attributes) = (modes_of_flags(context.options), &context.header().attributes);
    let mode = attributes.string("denormal-fp-math-f32").or_else(|| attributes.string("denormal-fp-math"));
    match (context.module.source_kind(context.symbol), mode) {
        (SourceKind::Routines, _) => Some(Traits::NONE),
        (_, Some(mode)) if mode.starts_with(b"preserve-sign") => Some(modes | traits::FLUSH_SUBNORMALS),
        (_, Some(mode)) if !mode.starts_with(b"dynamic") => Some(modes.without(traits::FLUSH_SUBNORMALS)),
        (SourceKind::Library, _) => None,
        (SourceKind::Program, _) => Some(modes),
    }
}

/// Those that a function's own code is generated with.
pub fn float_modes(context: Context) -> Traits {
    own_float_modes(context).unwrap_or(modes_of_flags(context.options))
}

/// Those that hold wherever a function is inlined.
pub fn certain_float_modes(context: Context) -> Traits {
    own_float_modes(context).unwrap_or(modes_of_flags(context.options).without(traits::FLUSH_SUBNORMALS))
}

pub fn apply_float_modes(options: &Options, modes: Traits, function: &mut Function) {
    let changes_flags =
        options.division.is_some() || options.flushing_atomics || options.never_contract || options.relax_atomics;
    for index in 0..if changes_flags || modes != Traits::NONE { function.layout.len() } else { 0 } {
        for place in function.places(function.layout[index]) {
            let value = function.at(place);
            if !matches!(function.target.operation(function[value].op).role, Role::Structural | Role::Intrinsic) {
                function[value].data = traits_under(options, modes, function, value).0;
            }
        }
    }
}

#[inline]
fn traits_under(options: &Options, modes: Traits, function: &Function, value: Value) -> Traits {
    let inst = function[value];
    let (mut traits, possible) = (inst.traits(), function.target.signature(inst.op).traits);
    if possible.has(modes) {
        let is_single = |value: Value| function[value].ty.element() == ty::F32;
        let applies = is_single(value) || function.operands(value).iter().copied().any(is_single);
        traits |= possible & modes & if applies { modes } else { traits::CONTRACT };
    }
    if let (op::FDIV, Some(division)) = (inst.op, options.division) {
        traits = traits.without(if division == Division::ExactUnflushed {
            traits::AFN | traits::FLUSH_SUBNORMALS
        } else {
            traits::AFN
        });
    }
    if options.flushing_atomics && inst.op == op::ATOMIC_FADD && inst.ty == ty::F32 {
        traits |= traits::FLUSH_SUBNORMALS;
    }
    if options.never_contract {
        traits = traits.without(traits::CONTRACT);
    }
    if options.relax_atomics && traits.has(traits::SEQ_CST) && !matches!(inst.op, op::LOAD | op::STORE | op::FENCE) {
        traits = traits.without(traits::SEQ_CST) | traits::RELAXED;
    }
    traits
}
