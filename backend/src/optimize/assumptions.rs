//! Drops each `assume` once no pass can gain from it, so that its condition is not computed.

use crate::ir::Function;
use crate::target::op;

/// Returns whether there were any.
pub fn drop_assumptions(function: &mut Function) -> bool {
    let has_any = function.may_have(&[op::ASSUME]);
    if has_any {
        function.remove(&function.find_all(|value| function[value].op == op::ASSUME));
    }
    has_any
}
