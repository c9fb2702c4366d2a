//! Finds the negations and absolute values whose bits nobody looks at, so that the hardware's own can serve.
//!
//! The hardware's may change a NaN's payload. Arithmetic may do that anyway, so a value that only it uses can lose none.

use tdgen_rules::Properties;

use crate::ir::{Function, Value};
use crate::target::{op, traits};

pub fn mark_unused_payloads(function: &mut Function) {
    if !function.may_have(&[op::FNEG, op::FABS]) {
        return;
    }
    let signs = function.find_all(|value| matches!(function[value].op, op::FNEG | op::FABS));
    let passes_bits_on = |value: Value| {
        matches!(function[value].op, op::FNEG | op::FABS | op::PHI | op::SELECT | op::SELECT_LANES | op::FREEZE)
            || matches!(function[value].op, op::EXTRACT_LANE | op::INSERT_LANE | op::SHUFFLE)
    };
    let looks_at_bits = |value: Value| {
        !passes_bits_on(value) && !function.target.properties(function[value].op).has(Properties::ARITHMETIC)
    };
    let (mut pending, mut is_seen) = (function.find_all(looks_at_bits), vec![false; function.value_count()]);
    while let Some(user) = pending.pop() {
        for &operand in function.operands(user) {
            if !std::mem::replace(&mut is_seen[operand.index()], true) && passes_bits_on(operand) {
                pending.push(operand);
            }
        }
    }
    for value in signs {
        if !is_seen[value.index()] || function[value].traits().has(traits::NNAN) {
            function[value].data |= traits::PAYLOAD_UNUSED.0;
        }
    }
}
