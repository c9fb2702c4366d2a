//! Loads, stores, atomics, copies and masked accesses, as one thread sees them.

use num_traits::{ToPrimitive, Zero};

use super::{NoValue, Result, Type, Value, evaluate};

/// Performs an access on `memory`, in which an address is an index. A store has the empty struct as its result.
pub fn access(name: &str, operands: &[&Value], result: &Type, memory: &mut [u8]) -> Result<Value> {
    let at = |address: &Value| address.to_u64() as usize;
    let mut lanes = Vec::new();
    match (name, operands) {
        ("load", [address]) => lanes = Value::load(result, &memory[at(address)..]).lanes,
        ("store", [value, address]) => value.store(&mut memory[at(address)..]),
        ("llvm.memcpy" | "llvm.memmove", [target, source, length, _]) => {
            memory.copy_within(at(source)..at(source) + at(length), at(target));
        }
        ("llvm.memset", [target, byte, length, _]) => memory[at(target)..][..at(length)].fill(at(byte) as u8),
        ("cmpxchg", &[address, expected, new]) => {
            let old = Value::load(&new.ty, &memory[at(address)..]);
            if old == *expected {
                new.store(&mut memory[at(address)..]);
            }
            lanes = [old.lanes.clone(), vec![(old == *expected).into()]].concat();
        }
        (_, [address, operand]) if name.starts_with("atomicrmw ") => {
            let old = Value::load(result, &memory[at(address)..]);
            update(&name["atomicrmw ".len()..], &old, operand)?.store(&mut memory[at(address)..]);
            lanes = old.lanes;
        }
        ("llvm.masked.load" | "llvm.masked.expandload" | "llvm.masked.gather", [addresses, mask, otherwise]) => {
            let element = &result.members()[0];
            lanes = otherwise.lanes.clone();
            for (lane, address) in enabled_lanes(name, addresses, mask, element) {
                lanes[lane] = Value::load(element, &memory[address..]).lanes.remove(0);
            }
        }
        ("llvm.masked.store" | "llvm.masked.compressstore" | "llvm.masked.scatter", [value, addresses, mask]) => {
            let element = &value.ty.members()[0];
            for (lane, address) in enabled_lanes(name, addresses, mask, element) {
                Value { ty: element.clone(), lanes: vec![value.lanes[lane].clone()] }.store(&mut memory[address..]);
            }
        }
        _ => return Err(NoValue::UnknownOperation),
    }
    Ok(Value { ty: result.clone(), lanes })
}

/// Each lane that the mask enables, and its address.
fn enabled_lanes(name: &str, addresses: &Value, mask: &Value, element: &Type) -> Vec<(usize, usize)> {
    let (first, stride) = (addresses.to_u64() as usize, element.bytes() as usize);
    let enabled = (0..mask.lanes.len()).filter(|&lane| !mask.lanes[lane].is_zero());
    let place = |(rank, lane): (usize, usize)| match name {
        "llvm.masked.load" | "llvm.masked.store" => (lane, first + lane * stride),
        "llvm.masked.expandload" | "llvm.masked.compressstore" => (lane, first + rank * stride),
        _ => (lane, addresses.lanes[lane].to_usize().unwrap_or_default()),
    };
    enabled.enumerate().map(place).collect()
}

/// What `atomicrmw` of this kind leaves in memory.
pub fn update(kind: &str, old: &Value, operand: &Value) -> Result<Value> {
    let (ty, order) = (&old.ty, old.lanes.cmp(&operand.lanes));
    let binary = |name: &str| evaluate(name, &[old, operand], ty);
    let step = |by: i32| evaluate("add", &[old, &Value::splat(ty, by)], ty);
    match kind {
        "xchg" => Ok(operand.clone()),
        "add" | "sub" | "and" | "or" | "xor" | "fadd" | "fsub" => binary(kind),
        "nand" => evaluate("xor", &[&binary("and")?, &Value::splat(ty, -1)], ty),
        "min" | "max" => binary(&format!("llvm.s{kind}")),
        "umin" | "umax" => binary(&format!("llvm.{kind}")),
        "fmin" | "fmax" => binary(&format!("llvm.{}num", &kind[1..])),
        "fminimum" | "fmaximum" => binary(&format!("llvm.{}", &kind[1..])),
        "uinc_wrap" if order.is_ge() => Ok(Value::splat(ty, 0)),
        "uinc_wrap" => step(1),
        "udec_wrap" if order.is_gt() || old.lanes[0].is_zero() => Ok(operand.clone()),
        "udec_wrap" => step(-1),
        "usub_cond" if order.is_lt() => Ok(old.clone()),
        "usub_cond" => binary("sub"),
        "usub_sat" => binary("llvm.usub.sat"),
        _ => Err(NoValue::UnknownOperation),
    }
}
