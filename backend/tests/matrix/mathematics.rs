//! The functions of the maths library, and what stands in for them.

use std::sync::LazyLock;

use testkit::reference::{self, Float, NoValue, Scalar, Type, Value};

type Function = fn(f64, f64) -> f64;

const FUNCTIONS: [(&str, Function); 18] = [
    ("pow", f64::powf),
    ("atan2", f64::atan2),
    ("powi", f64::powf),
    ("sin", |x, _| x.sin()),
    ("cos", |x, _| x.cos()),
    ("tan", |x, _| x.tan()),
    ("asin", |x, _| x.asin()),
    ("acos", |x, _| x.acos()),
    ("atan", |x, _| x.atan()),
    ("sinh", |x, _| x.sinh()),
    ("cosh", |x, _| x.cosh()),
    ("tanh", |x, _| x.tanh()),
    ("exp", |x, _| x.exp()),
    ("exp2", |x, _| x.exp2()),
    ("exp10", |x, _| 10f64.powf(x)),
    ("log", |x, _| x.ln()),
    ("log2", |x, _| x.log2()),
    ("log10", |x, _| x.log10()),
];

/// Stands in for libdevice. Its results tell which function was called, and with which arguments in which order.
pub static STAND_INS: LazyLock<String> = LazyLock::new(|| {
    let define = |index: usize, ty: &str, suffix: &str| {
        let (parameter, addend) = match FUNCTIONS[index].0 {
            "pow" | "atan2" => (format!(", {ty} %y"), format!("fadd {ty} %y, -0.0")),
            "powi" => (", i32 %y".into(), format!("sitofp i32 %y to {ty}")),
            _ => (String::new(), format!("fneg {ty} 0.0")),
        };
        let (name, factor) = (FUNCTIONS[index].0, index + 2);
        format!(
            "define {ty} @__nv_{name}{suffix}({ty} %x{parameter}) {{\n%a = fmul {ty} %x, {factor}.0\n%b = {addend}\n\
             %r = fadd {ty} %a, %b\nret {ty} %r\n}}\n"
        )
    };
    (0..FUNCTIONS.len()).map(|index| define(index, "float", "f") + &define(index, "double", "")).collect()
});

fn function_index(name: &str) -> Option<usize> {
    FUNCTIONS.iter().position(|&(function, _)| name.strip_prefix("llvm.") == Some(function))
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

/// The reference, with the true maths functions as a `double` has them.
pub fn evaluate_truly(name: &str, operands: &[&Value], result: &Type) -> Result<Value, NoValue> {
    let (Some(index), Some(Scalar::Float(format))) = (function_index(name), result.scalar()) else {
        return reference::evaluate(name, operands, result);
    };
    let number = |value: &Value, lane: usize| match value.ty.scalar() {
        Some(Scalar::Float(_)) => format.to_f64(&value.lanes[lane]),
        _ => f64::from(value.to_u64() as i32),
    };
    let lane = |lane| {
        let [x, y] = [operands[0], operands[operands.len() - 1]].map(|operand| number(operand, lane));
        format.nearest(FUNCTIONS[index].1(x, y))
    };
    Ok(Value { ty: result.clone(), lanes: (0..operands[0].lanes.len()).map(lane).collect() })
}
