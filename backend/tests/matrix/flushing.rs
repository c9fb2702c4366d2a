//! Arithmetic in the mode that flushes subnormals.
//!
//! The mode allows flushing and does not demand it, so the reference settles a result only where no `float` is
//! subnormal. Beyond that, the basic operations must flush, and a vector must do in each lane what a scalar does.

use fastrand::Rng;
use ptxrun::Module;
use rayon::prelude::*;
use tdgen_backend::TABLES;
use tdgen_backend::rows::{op, traits, ty};
use tdgen_rules::{Op, Properties};
use testkit::reference::{self, Float, NoValue, Scalar, Type, Value};

use crate::expression::{Expression, Semantics, apply};
use crate::mathematics::is_function;
use crate::tally::Tally;
use crate::targets::{Addresses, Target};
use crate::types::{self, seeded};

const BASIC: [Op; 4] = [op::FADD, op::FSUB, op::FMUL, op::FMA];
const JOBS: usize = 24;

pub fn run(tally: &Tally) {
    let flushes = |&op: &Op| {
        TABLES.signature(op).traits.has(traits::FLUSH_SUBNORMALS)
            && TABLES.operation(op).properties.has(Properties::ARITHMETIC)
            && !is_function(TABLES.name(op))
    };
    let is_wanted = |ty: &tdgen_rules::Type| [16, 32, 64, 128].contains(&ty.element_bits());
    let scalars = types::SCALARS.iter().copied().filter(is_wanted);
    let packed_lengths =
        types::all().filter(|&ty| types::is_register(ty) && ty.element() == ty::F32).map(|ty| ty.lanes());
    let mut lengths: Vec<u32> = packed_lengths.chain([0, 2]).collect();
    lengths.sort_unstable();
    lengths.dedup();
    let candidates = lengths.iter().flat_map(|&lanes| scalars.clone().map(move |scalar| scalar.with_lanes(lanes)));
    let cases = |op| types::domain(op, candidates.clone()).into_iter().map(move |types| (op, types));
    let cases: Vec<_> = types::spelled_operations().filter(flushes).flat_map(cases).collect();
    cases.into_par_iter().for_each(|(op, types)| check(tally, op, types));
}

fn expression(op: Op, types: [tdgen_rules::Type; 2]) -> Expression {
    let (operands, result) = types::signature(op, types);
    let inputs = operands.into_iter().enumerate().map(|(index, ty)| Expression::Input(index, ty));
    apply(TABLES.name(op), Vec::from_iter(inputs), &result)
}

fn check(tally: &Tally, op: Op, types: [tdgen_rules::Type; 2]) {
    let label = format!("`{}` on {types:?}, flushing subnormals", TABLES.name(op));
    let (rng, expression) = (&mut seeded(&label), expression(op, types));
    let is_lanewise = types[0].is_vector() && matches!(expression.ty(), Type::Vector(..));
    for target in Target::oldest_and_newest(Addresses::Long, rng) {
        let target = Target { modes: traits::FLUSH_SUBNORMALS, ..target };
        let check = |semantics: Semantics, rng: &mut Rng| {
            let kernel = expression.with_semantics(semantics, JOBS, rng).expect("the reference has each operation");
            tally.check(&label, target, &kernel);
        };
        check(&without_subnormals, rng);
        if !types.iter().any(|ty| ty.element() == ty::F32) {
            continue;
        }
        if BASIC.contains(&op) {
            check(&flushing, rng);
        } else if is_lanewise {
            let scalar = self::expression(op, types.map(|ty| ty.element())).kernel();
            let module = target.compile(&scalar.ir()).ok().and_then(|ptx| Module::parse(&ptx).ok());
            // The case of the scalar reports why it has no code.
            let Some(module) = module else { continue };
            let lane_by_lane = |name: &str, operands: &[&Value], ty: &Type| {
                let mut result = reference::evaluate(name, operands, ty)?;
                for (index, lane) in result.lanes.iter_mut().enumerate() {
                    let of_lane = |(operand, ty): (&&Value, &Type)| Value {
                        ty: ty.clone(),
                        lanes: vec![operand.lanes[index].clone()],
                    };
                    let inputs = Vec::from_iter(operands.iter().zip(&scalar.inputs).map(of_lane));
                    *lane = scalar.first_output(&module, &inputs).ok_or(NoValue::Undefined)?.lanes.remove(0);
                }
                Ok(result)
            };
            check(&lane_by_lane, rng);
        }
    }
}

fn flushed(value: &Value) -> Value {
    let mut value = value.clone();
    for (lane, scalar) in value.lanes.iter_mut().zip(value.ty.scalars()) {
        if scalar == Scalar::Float(Float::Single) && Float::Single.is_subnormal(lane) {
            *lane = Float::Single.nearest(0f64.copysign(Float::Single.to_f64(lane)));
        }
    }
    value
}

fn without_subnormals(name: &str, operands: &[&Value], ty: &Type) -> Result<Value, NoValue> {
    let result = reference::evaluate(name, operands, ty)?;
    let is_normal = operands.iter().copied().chain([&result]).all(|value| flushed(value) == *value);
    if is_normal { Ok(result) } else { Err(NoValue::Undefined) }
}

/// Leaves out the inputs on which flushing changes nothing.
fn flushing(name: &str, operands: &[&Value], ty: &Type) -> Result<Value, NoValue> {
    let flushed_operands = Vec::from_iter(operands.iter().copied().map(flushed));
    let result = flushed(&reference::evaluate(name, &Vec::from_iter(&flushed_operands), ty)?);
    if result.agrees_with(&reference::evaluate(name, operands, ty)?) { Err(NoValue::Undefined) } else { Ok(result) }
}
