//! Has a narrow load extend its own sign, where that is all that is done with its value.

use tdgen_rules::{Query, Type};

use crate::ir::{Function, Value};
use crate::rules::Context;
use crate::target::{ORDERED, op};

pub fn extend_loads(context: Context, function: &mut Function, uses: &[u32]) {
    if !function.may_have(&[op::SEXT]) {
        return;
    }
    let is_narrow_load = |value: Value| {
        let inst = &function[value];
        inst.op == op::LOAD && inst.ty.is_int() && matches!(inst.ty.bits(), 8 | 16) && uses[value.index()] == 1
    };
    let extensions =
        function.find_all(|value| function[value].op == op::SEXT && is_narrow_load(function.operands(value)[0]));
    if extensions.is_empty() {
        return;
    }
    for extension in extensions {
        let load = function.operands(extension)[0];
        let (inst, pointer) = (function[load], function.operands(load)[0]);
        let op = if inst.ty == Type::I8 { op::LOAD_SIGNED8 } else { op::LOAD_SIGNED16 };
        let query = Query { op, types: [Type::I32, function[pointer].ty], traits: inst.traits() };
        if inst.traits().has(ORDERED) || context.subtarget.instruction(query).is_none() {
            continue;
        }
        function.redefine(load, op, &[pointer], inst.data);
        function[load].ty = Type::I32;
        let rest = match function[extension].ty.bits() {
            ..32 => op::TRUNC,
            32 => op::FREEZE,
            _ => op::SEXT,
        };
        function.redefine(extension, rest, &[load], 0);
    }
}
