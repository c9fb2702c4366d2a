//! What LLVM IR's operations on values mean, from the language reference and with exact arithmetic.
//!
//! An operation goes by its name in the IR: `"sdiv"`, `"icmp ult"`, `"llvm.fshl"`, `"llvm.vector.reduce.add"`. Indices,
//! shuffle masks and immediate arguments are operands like any other.
//!
//! ```
//! use testkit::reference::{Type, Value, evaluate};
//!
//! let i7 = Type::int(7);
//! let sum = evaluate("llvm.sadd.sat", &[&Value::splat(&i7, 60), &Value::splat(&i7, 9)], &i7);
//! assert_eq!(sum, Ok(Value::splat(&i7, 63)));
//! ```

mod float;
mod integer;
mod layout;
mod memory;
mod spelling;
mod types;
mod value;

pub use memory::{access, update};
pub use num_bigint::{BigInt, BigUint};
use num_traits::{ToPrimitive, Zero};
pub use spelling::{Spelling, spell};
pub use types::{Float, Scalar, Type};
pub use value::Value;

/// Why an operation has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoValue {
    /// The result is poison, or the behavior is undefined.
    Undefined,
    /// No operation has this name and these operand types.
    UnknownOperation,
}

type Result<T> = std::result::Result<T, NoValue>;

const HALF: Type = Type::Scalar(Scalar::Float(Float::Half));

/// The result of an operation. Where that is a NaN, any other NaN is as right, unless the operation only moves bits.
pub fn evaluate(name: &str, operands: &[&Value], result: &Type) -> Result<Value> {
    let lanes = match (name, operands) {
        ("freeze" | "addrspacecast", [value]) => value.lanes.clone(),
        ("bitcast", [value]) => return Ok(Value::from_bytes(result, &value.to_bytes())),
        ("select", [condition, a, b]) => {
            let chosen = |lane| if broadcast(condition, lane).is_zero() { b } else { a };
            (0..a.lanes.len()).map(|lane| chosen(lane).lanes[lane].clone()).collect()
        }
        ("shufflevector", [a, b, mask]) => {
            let joined = [&a.lanes[..], &b.lanes[..]].concat();
            mask.lanes.iter().map(|lane| Ok(joined[index(lane, joined.len())?].clone())).collect::<Result<_>>()?
        }
        ("extractelement" | "extractvalue", [whole, path @ ..]) => whole.lanes[part(&whole.ty, path)?].to_vec(),
        ("insertelement" | "insertvalue", [whole, inserted, path @ ..]) => {
            let mut lanes = whole.lanes.clone();
            lanes.splice(part(&whole.ty, path)?, inserted.lanes.iter().cloned());
            lanes
        }
        (_, [.., last]) if name.starts_with("llvm.vector.reduce.") => {
            let lanes = operands.iter().flat_map(|operand| &operand.lanes);
            vec![reduce(
                &name["llvm.vector.reduce.".len()..],
                last.ty.scalar().ok_or(NoValue::UnknownOperation)?,
                lanes,
            )?]
        }
        (_, [a, b]) if name.ends_with(".with.overflow") => {
            let bits = a.ty.scalar().ok_or(NoValue::UnknownOperation)?.bits();
            let pairs = a.lanes.iter().zip(&b.lanes).map(|(a, b)| integer::with_overflow(name, bits, a, b));
            let (values, overflows): (Vec<_>, Vec<_>) = pairs.collect::<Result<_>>()?;
            [values, overflows].concat()
        }
        ("llvm.stepvector", []) => result
            .scalars()
            .into_iter()
            .zip(0u32..)
            .map(|(scalar, n)| integer::ones(scalar.bits()) & BigUint::from(n))
            .collect(),
        ("llvm.frexp" | "llvm.modf", [value]) => float::take_apart(name, value)?,
        ("llvm.convert.to.fp16", [value]) => evaluate("fptrunc", &[value], &HALF)?.lanes,
        ("llvm.convert.from.fp16", [bits]) => {
            evaluate("fpext", &[&Value { ty: HALF, lanes: bits.lanes.clone() }], result)?.lanes
        }
        (_, [first, ..]) => {
            let (from, to) = first.ty.scalar().zip(result.scalar()).ok_or(NoValue::UnknownOperation)?;
            let lane = |lane| {
                let operands: Vec<_> = operands.iter().map(|operand| broadcast(operand, lane)).collect();
                on_lane(name, from, to, &operands)
            };
            match (name, operands) {
                ("llvm.ldexp", [_, exponent]) => float::scale(first, exponent)?,
                _ => (0..first.lanes.len()).map(lane).collect::<Result<_>>()?,
            }
        }
        _ => return Err(NoValue::UnknownOperation),
    };
    Ok(Value { ty: result.clone(), lanes })
}

/// Whether the promise of a flag such as `nsw`, `exact` or `nnan` holds for these values.
pub fn flag_holds(flag: &str, name: &str, operands: &[&Value], result: &Value) -> bool {
    if let "nnan" | "ninf" = flag {
        return operands.iter().chain([&result]).all(|value| match value.ty.scalar() {
            Some(Scalar::Float(format)) if flag == "nnan" => !value.lanes.iter().any(|lane| format.is_nan(lane)),
            Some(Scalar::Float(format)) => !value.lanes.iter().any(|lane| format.is_infinite(lane)),
            _ => true,
        });
    }
    let (Some(from), Some(to)) = (operands[0].ty.scalar(), result.ty.scalar()) else { return false };
    (0..result.lanes.len()).all(|lane| {
        let (a, b) = (&operands[0].lanes[lane], &operands[operands.len() - 1].lanes[lane]);
        integer::flag_holds(flag, name, [from.bits(), to.bits()], a, b)
    })
}

fn on_lane(name: &str, from: Scalar, to: Scalar, operands: &[&BigUint]) -> Result<BigUint> {
    match (from, to) {
        (Scalar::Float(format), _) => float::on_lane(name, format, to, operands),
        (_, Scalar::Float(format)) => float::from_integer(name, from.bits(), format, operands[0]),
        _ => integer::on_lane(name, from.bits(), to.bits(), operands),
    }
}

fn reduce<'v>(kind: &str, scalar: Scalar, mut lanes: impl Iterator<Item = &'v BigUint>) -> Result<BigUint> {
    let step = match kind {
        "smin" | "smax" | "umin" | "umax" => format!("llvm.{kind}"),
        "fmin" | "fmax" => format!("llvm.{}num", &kind[1..]),
        "fminimum" | "fmaximum" => format!("llvm.{}", &kind[1..]),
        _ => kind.to_string(),
    };
    let first = lanes.next().ok_or(NoValue::Undefined)?.clone();
    lanes.try_fold(first, |total, lane| on_lane(&step, scalar, scalar, &[&total, lane]))
}

/// A lane of a vector, or the whole of a scalar.
fn broadcast(value: &Value, lane: usize) -> &BigUint {
    &value.lanes[if value.lanes.len() == 1 { 0 } else { lane }]
}

fn index(lane: &BigUint, length: usize) -> Result<usize> {
    lane.to_usize().filter(|&index| index < length).ok_or(NoValue::Undefined)
}

/// The lanes of the member that a path of indices leads to.
fn part(whole: &Type, path: &[&Value]) -> Result<std::ops::Range<usize>> {
    let (mut start, mut ty) = (0, whole.clone());
    for step in path {
        let mut members = ty.members();
        let position = index(&step.lanes[0], members.len())?;
        start += members[..position].iter().map(|member| member.scalars().len()).sum::<usize>();
        ty = members.swap_remove(position);
    }
    Ok(start..start + ty.scalars().len())
}
