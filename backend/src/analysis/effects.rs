//! What an instruction does besides giving its results.

use tdgen_rules::{Properties, Role};

use crate::ir::{Function, Value};
use crate::target::{ORDERED, op};

/// Whether it must run even if its results are unused.
#[inline]
pub fn is_observable(function: &Function, value: Value) -> bool {
    let (inst, operation) = (&function[value], function.target.operation(function[value].op));
    match inst.op {
        op::INLINE_ASM => function.asms[inst.data as usize].is_observable,
        _ => {
            operation.properties.has(Properties::OBSERVABLE)
                || matches!(operation.role, Role::Generic | Role::Optional) && inst.traits().has(ORDERED)
        }
    }
}

/// Whether no access of memory that others can reach may move across it: it may write, wait or never return.
#[inline]
pub fn is_barrier(function: &Function, value: Value) -> bool {
    let effects = function.target.properties(function[value].op);
    effects.has(Properties::WRITES) || effects.has(Properties::READS) && is_observable(function, value)
}
