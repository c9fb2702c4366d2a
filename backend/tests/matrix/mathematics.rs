//! Calls of the maths library, approximate instructions, and arithmetic that flushes subnormals.

use std::sync::LazyLock;

use tdgen_backend::TABLES;
use tdgen_backend::rows::traits;
use tdgen_rules::{Op, Properties};
use testkit::reference::{self, BigUint, Float, NoValue, Scalar, Type, Value};

use crate::expression::{Expression, apply};
use crate::kernel::{Agreement, Job};
use crate::tally::Tally;
use crate::targets::{Addresses, Target};
use crate::types::{self, seeded};

const FUNCTIONS: [&str; 18] = [
    "pow", "atan2", "powi", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "exp", "exp2",
    "exp10", "log", "log2", "log10",
];
const SINGLE: Type = Type::Scalar(Scalar::Float(Float::Single));

/// Stands in for libdevice. Its results tell which function was called, and with which arguments in which order.
pub static STAND_INS: LazyLock<String> = LazyLock::new(|| {
    let define = |index: usize, ty: &str, suffix: &str| {
        let (parameter, addend) = match FUNCTIONS[index] {
            "pow" | "atan2" => (format!(", {ty} %y"), format!("fadd {ty} %y, -0.0")),
            "powi" => (", i32 %y".into(), format!("sitofp i32 %y to {ty}")),
            _ => (String::new(), format!("fneg {ty} 0.0")),
        };
        let (name, factor) = (FUNCTIONS[index], index + 2);
        format!(
            "define {ty} @__nv_{name}{suffix}({ty} %x{parameter}) {{\n%a = fmul {ty} %x, {factor}.0\n%b = {addend}\n\
             %r = fadd {ty} %a, %b\nret {ty} %r\n}}\n"
        )
    };
    (0..FUNCTIONS.len()).map(|index| define(index, "float", "f") + &define(index, "double", "")).collect()
});

fn function_index(name: &str) -> Option<usize> {
    FUNCTIONS.iter().position(|&function| name.strip_prefix("llvm.") == Some(function))
}

pub fn is_function(name: &str) -> bool {
    name == "llvm.sincos" || function_index(name).is_some()
}

/// The reference, with the stand-ins for the maths functions.
pub fn evaluate(name: &str, operands: &[&Value], result: &Type) -> Result<Value, NoValue> {
    if name == "llvm.sincos" {
        let [sine, cosine] = ["llvm.sin", "llvm.cos"].map(|part| evaluate(part, operands, &operands[0].ty));
        return Ok(Value { ty: result.clone(), lanes: [sine?.lanes, cosine?.lanes].concat() });
    }
    let (Some(index), Some(Scalar::Float(format))) = (function_index(name), result.scalar()) else {
        return reference::evaluate(name, operands, result);
    };
    let format = if format.bits() < 32 { Float::Single } else { format };
    let wide = result.with_scalar(Scalar::Float(format));
    let widen = |value: &Value| match value.ty.scalar() {
        Some(Scalar::Int(_)) => reference::evaluate("sitofp", &[value], &value.ty.with_scalar(Scalar::Float(format))),
        _ => reference::evaluate("fpext", &[value], &wide),
    };
    let factor = Value::splat(&wide, format.nearest((index + 2) as f64));
    let mut total = reference::evaluate("fmul", &[&widen(operands[0])?, &factor], &wide)?;
    if let Some(second) = operands.get(1) {
        total = reference::evaluate("fadd", &[&total, &widen(second)?], &wide)?;
    }
    reference::evaluate("fptrunc", &[&total], result)
}

pub fn run(tally: &Tally) {
    approximations(tally);
    let flushes = |&op: &Op| {
        TABLES.signature(op).traits.has(traits::FLUSH_SUBNORMALS)
            && TABLES.operation(op).properties.has(Properties::ARITHMETIC)
            && !is_function(TABLES.name(op))
    };
    types::spelled_operations().filter(flushes).for_each(|op| flushing(tally, op));
}

fn approximations(tally: &Tally) {
    let [x, y] = [0, 1].map(|index| Expression::Input(index, SINGLE));
    let one = Expression::Constant(single(1.0));
    let loosely = |name, operands: &[&Expression]| {
        apply(name, operands.iter().copied().cloned().collect::<Vec<_>>(), &SINGLE).flagged(["afn"])
    };
    type Exact = fn(f64, f64) -> f64;
    let cases: [(Expression, Exact); 9] = [
        (loosely("llvm.sin", &[&x]), |x, _| x.sin()),
        (loosely("llvm.cos", &[&x]), |x, _| x.cos()),
        (loosely("llvm.exp2", &[&x]), |x, _| x.exp2()),
        (loosely("llvm.log2", &[&x]), |x, _| x.log2()),
        (loosely("llvm.tanh", &[&x]), |x, _| x.tanh()),
        (loosely("llvm.sqrt", &[&x]), |x, _| x.sqrt()),
        (loosely("fdiv", &[&x, &y]), |x, y| x / y),
        (loosely("fdiv", &[&one, &x]), |x, _| 1.0 / x),
        (loosely("fdiv", &[&one, &loosely("llvm.sqrt", &[&x])]), |x, _| 1.0 / x.sqrt()),
    ];
    for (expression, exact) in cases {
        let mut kernel = expression.kernel();
        for [x, y] in [[0.25, 3.0], [1.0, -0.5], [1.75, 7.0], [3.0, 0.125]] {
            let inputs = [x, y].into_iter().take(kernel.inputs.len()).map(single).collect();
            kernel.jobs.push(Job { inputs, outputs: vec![single(exact(x, y))] });
        }
        kernel.agreement = Agreement::Approximate;
        tally.check("an approximation", Target::named("sm_80"), &kernel);
    }
}

fn single(number: f64) -> Value {
    Value::splat(&SINGLE, Float::Single.nearest(number))
}

/// The mode allows flushing and does not demand it, so results are only settled where no `float` is subnormal.
fn flushing(tally: &Tally, op: Op) {
    let is_tiny = |value: &Value| {
        let is_subnormal = |(lane, scalar): (&BigUint, Scalar)| {
            scalar == Scalar::Float(Float::Single) && Float::Single.is_subnormal(lane)
        };
        value.lanes.iter().zip(value.ty.scalars()).any(is_subnormal)
    };
    let semantics = |name: &str, operands: &[&Value], result: &Type| {
        let value = reference::evaluate(name, operands, result)?;
        if operands.iter().copied().chain([&value]).any(is_tiny) { Err(NoValue::Undefined) } else { Ok(value) }
    };
    let candidates = types::SCALARS.iter().copied().filter(|ty| [16, 32, 64, 128].contains(&ty.bits()));
    for types in types::domain(op, candidates) {
        let label = format!("`{}` on {types:?}, flushing subnormals", TABLES.name(op));
        let (rng, (operands, result)) = (&mut seeded(&label), types::signature(op, types));
        let inputs: Vec<_> = operands.into_iter().enumerate().map(|(index, ty)| Expression::Input(index, ty)).collect();
        for target in Target::oldest_and_newest(Addresses::Long, rng) {
            let kernel = apply(TABLES.name(op), inputs.clone(), &result).with_semantics(&semantics, 24, rng);
            let mut kernel = kernel.expect("the reference has each operation");
            kernel.attributes = r#""denormal-fp-math-f32"="preserve-sign,preserve-sign""#;
            tally.check(&label, target, &kernel);
        }
    }
}
