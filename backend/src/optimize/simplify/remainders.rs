//! Works out a remainder from its quotient, where the function needs that anyway.

use rustc_hash::FxHashSet;
use tdgen_rules::{Machine, Op};

use super::Simplifier;
use crate::ir::{Function, Value};
use crate::target::op;

fn division_for(remainder: Op) -> Op {
    if remainder == op::SREM { op::SDIV } else { op::UDIV }
}

/// The remainders whose operands are also divided.
pub fn with_quotients(function: &Function) -> FxHashSet<Value> {
    if !function.may_have(&[op::SREM, op::UREM]) {
        return FxHashSet::default();
    }
    let all = |ops: [Op; 2]| function.instructions().filter(move |&value| ops.contains(&function[value].op));
    let divisions: FxHashSet<_> =
        all([op::SDIV, op::UDIV]).map(|value| (function[value].op, function.operands(value))).collect();
    let has_quotient =
        |&value: &Value| divisions.contains(&(division_for(function[value].op), function.operands(value)));
    all([op::SREM, op::UREM]).filter(has_quotient).collect()
}

impl Simplifier<'_, '_> {
    pub(super) fn remainder_from_quotient(&mut self, remainder: Value) -> Option<Value> {
        let &[dividend, divisor] = self.function.operands(remainder) else { return None };
        // The rules know better ways for constants.
        (self.known(divisor).is_none() && self.stage.remainders.contains(&remainder)).then(|| {
            let quotient = self.compute(division_for(self.function[remainder].op), &[dividend, divisor]);
            let product = self.compute(op::MUL, &[quotient, divisor]);
            self.compute(op::SUB, &[dividend, product])
        })
    }
}
