//! Each operation on values, on each type of its domain.

use fastrand::Rng;
use rayon::prelude::*;
use tdgen_backend::TABLES;
use tdgen_backend::rows::{SpelledFlag, op, ty};
use tdgen_rules::{Kind, Op, Query, Traits, Type};
use testkit::reference;

use crate::expression::{Expression, apply, number};
use crate::tally::Tally;
use crate::targets::{Addresses, Target};
use crate::types::{self, random_value, seeded};
use crate::{mathematics, memory, programs};

/// The flags that the reference can hold operands to.
const PROMISES: [&str; 8] = ["nsw", "nuw", "exact", "disjoint", "nneg", "samesign", "nnan", "ninf"];

pub fn run(tally: &Tally) {
    cases(types::all()).into_par_iter().for_each(|(op, types)| check(tally, op, types));
}

/// Each operation that no other part tests, with each choice of types among the candidates.
pub fn cases(candidates: impl Iterator<Item = Type> + Clone) -> Vec<(Op, [Type; 2])> {
    let is_left = |&op: &Op| !memory::is_access(op) && !programs::OPERATIONS.contains(&TABLES.name(op));
    let cases = |op| types::domain(op, candidates.clone()).into_iter().map(move |types| (op, types));
    types::spelled_operations().filter(is_left).flat_map(cases).filter(|&(op, types)| is_valid(op, types)).collect()
}

/// The tables take more than LLVM's verifier does.
pub fn is_valid(op: Op, [t, u]: [Type; 2]) -> bool {
    match op {
        op::PTRMASK => t.as_ints() == u,
        op::SCMP | op::UCMP => t.element_bits() >= 2,
        op::STEP_VECTOR => t.element_bits() >= 8,
        _ => true,
    }
}

fn check(tally: &Tally, op: Op, types: [Type; 2]) {
    let label = format!("`{}` on {types:?}", TABLES.name(op));
    let rng = &mut seeded(&label);
    let Some(addresses) = Addresses::having(&types, rng) else { return };
    let widest = types[0].element_bits().max(types[1].element_bits());
    let is_common = |ty: &Type| ty.element_bits().is_power_of_two() && ty.kind() != Kind::Pointer || *ty == Type::VOID;
    let is_central =
        widest <= 128 && types.iter().all(|ty| is_common(ty) && (ty.lanes() <= 2 || types::is_register(*ty)));
    // There are thousands of pairs of rare types, and a sample of them has each type many times.
    if types[1] != Type::VOID
        && !is_central
        && rng.u32(..if widest > 1024 || types[0].is_vector() { 8 } else { 2 }) != 0
    {
        return;
    }
    let mut targets = Target::for_each_rule(Query { op, types, traits: Traits::NONE }, addresses, rng);
    if is_central {
        targets.extend(Target::oldest_and_newest(addresses, rng));
    }
    let jobs = match widest {
        _ if types[0].is_vector() => 3,
        ..=128 => 16,
        129..=1024 => 6,
        _ => 2,
    };
    let mut variants: Vec<(Target, Variant)> = targets.into_iter().map(|target| (target, Variant::Plain)).collect();
    if !types[0].is_vector() && widest <= 1024 || is_central {
        let others = [Variant::Flagged, Variant::OneConstant, Variant::SmallConstant, Variant::AllConstant];
        // A constant exponent is multiplied out, and so never reaches the stand-in for the library.
        let others = &others[..if TABLES.name(op) == "llvm.powi" { 1 } else { others.len() }];
        variants.extend(others.iter().map(|&variant| (Target::any(addresses, rng), variant)));
    }
    for (target, variant) in variants {
        let Some(expression) = expression(op, types, variant, rng) else { continue };
        let Ok(mut kernel) = expression.with_jobs(jobs, rng) else {
            return tally.fail(format!("{label} has no reference semantics"));
        };
        if mathematics::is_function(TABLES.name(op)) && types[0].element_bits() > 64 {
            kernel.refusals.push("libdevice has no fp128 functions");
        }
        if variant == Variant::Plain || !kernel.jobs.is_empty() {
            tally.check(&label, target, &kernel);
        }
    }
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Variant {
    Plain,
    Flagged,
    OneConstant,
    /// The last of several operands is a number below the width.
    SmallConstant,
    AllConstant,
}

pub fn expression(op: Op, types: [Type; 2], variant: Variant, rng: &mut Rng) -> Option<Expression> {
    let (name, signature, (operand_types, result)) =
        (TABLES.name(op), TABLES.signature(op), types::signature(op, types));
    let ends_in_int = matches!(operand_types[..], [_, .., reference::Type::Scalar(reference::Scalar::Int(_))]);
    if variant == Variant::SmallConstant && !ends_in_int {
        return None;
    }
    let constant = rng.usize(..operand_types.len().max(1));
    let operand = |(index, ty): (usize, &reference::Type)| match (index, variant) {
        (1, _) if op == op::IS_FPCLASS => number(ty, rng.i64(..1024)),
        (2, _) if name.contains(".fix") => number(ty, rng.u32(..types[0].element_bits()).into()),
        (_, Variant::SmallConstant) if index + 1 == operand_types.len() => number(ty, rng.u32(..ty.bits()).into()),
        (_, Variant::AllConstant) => Expression::Constant(random_value(ty, rng)),
        (_, Variant::OneConstant) if index == constant => Expression::Constant(random_value(ty, rng)),
        _ => Expression::Input(index, ty.clone()),
    };
    let mut operands: Vec<Expression> = operand_types.iter().enumerate().map(operand).collect();
    if signature.flag_argument != Traits::NONE {
        operands.push(number(&reference::Type::int(1), (variant == Variant::Flagged).into()));
    } else if variant == Variant::Flagged {
        // Fast-math flags go on comparisons, and on what gives a float.
        let is_allowed = |flag: &&SpelledFlag| {
            let takes_fast_math = types[0].kind() == Kind::Float && op != op::IS_FPCLASS && result.scalar().is_some();
            let is_fast_math = ["nnan", "ninf"].contains(&flag.spelling);
            signature.traits.has(flag.value)
                && PROMISES.contains(&flag.spelling)
                && if is_fast_math { takes_fast_math } else { !name.starts_with("llvm.") && !name.ends_with("rem") }
        };
        let flag = rng.choice(SpelledFlag::ALL.iter().filter(is_allowed).collect::<Vec<_>>())?;
        return Some(apply(name, operands, &result).flagged([flag.spelling]));
    }
    let expression = apply(name, operands, &result);
    // Any NaN is right, so its bits must not be compared as an integer's.
    let half = types::in_ir(ty::F16);
    Some(if op == op::TO_FP16 { apply("bitcast", [expression], &half) } else { expression })
}
