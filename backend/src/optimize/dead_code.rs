//! Removes what nothing observable depends on, and counts the uses of the rest.

use tdgen_rules::{Properties, Role};

use crate::ir::{Function, Value};
use crate::target::{ORDERED, TABLES, op};

#[inline]
pub fn is_observable(function: &Function, value: Value) -> bool {
    let (inst, operation) = (&function[value], TABLES.operation(function[value].op));
    match inst.op {
        op::INLINE_ASM => function.asms[inst.data as usize].is_observable,
        _ => {
            operation.properties.has(Properties::OBSERVABLE)
                || matches!(operation.role, Role::Generic | Role::Optional) && inst.traits().has(ORDERED)
        }
    }
}

pub fn remove_dead_code(function: &mut Function, uses: &mut Vec<u32>) {
    uses.clear();
    uses.resize(function.value_count(), 0);
    let mut pending = function.find_all(|value| is_observable(function, value));
    let mut is_live = vec![false; function.value_count()];
    pending.iter().for_each(|value| is_live[value.index()] = true);
    while let Some(value) = pending.pop() {
        for &operand in function.operands(value) {
            uses[operand.index()] += 1;
            if !std::mem::replace(&mut is_live[operand.index()], true) {
                pending.push(operand);
            }
        }
    }
    for index in 0..function.layout.len() {
        function.retain(function.layout[index], |value| is_live[value.index()]);
    }
}
