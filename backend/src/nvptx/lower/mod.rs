//! PTX's calling convention, which the legalizer is handed.

mod assembly;
mod calls;

use crate::ir::Value;
use crate::legalize::Legalizer;
use crate::support::diagnostic::Result;
use crate::target::op;

pub fn lower_by_convention(legalizer: &mut Legalizer, value: Value) -> Result<Value> {
    match legalizer.function[value].op {
        op::ARGUMENT => legalizer.receive_argument(value),
        op::VA_START => legalizer.variable_arguments(),
        op::CALL => legalizer.lower_call(value),
        op::ROUTINE_CALL => legalizer.call_routine(value),
        op::RET => legalizer.lower_return(value),
        _ => legalizer.lower_assembly(value),
    }
}
