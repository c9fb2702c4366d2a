//! Turns the operations that legalizing would hand to a library into calls now, so that they can be inlined.

use smallvec::SmallVec;
use tdgen_rules::{Action, Node, NodeId, Op, Properties, ROUTINE_PREFIX, Role, Rule};

use crate::ir::{Call, Function, SourceKind, Value};
use crate::rules::Context;
use crate::rules::matcher::query_of;
use crate::target::{Target, op};

/// Each instruction that would become a call, with the name of its callee.
pub fn library_calls(context: Context, function: &Function) -> Vec<(Value, &'static str)> {
    let target = context.target;
    // Only arithmetic on floats has a maths library.
    let may_call = |&op: &Op| {
        let operation = target.operation(op);
        operation.role == Role::Generic
            && operation.properties.has(Properties::ARITHMETIC)
            && target.rules[operation.lowerings.range()].iter().any(|rule| called_by(target, rule).is_some())
    };
    let ops: SmallVec<[Op; 8]> = function.operations().filter(may_call).collect();
    let call = |value| {
        let rule = target.lowering(query_of(function, value), |features| context.subtarget.has(features))?;
        Some((value, called_by(target, &target.rules[rule.index()])?))
    };
    match ops.is_empty() {
        true => Vec::new(),
        false => function.instructions().filter(|&value| ops.contains(&function[value].op)).filter_map(call).collect(),
    }
}

pub fn expose_library_calls(context: Context, function: &mut Function) {
    for (value, name) in library_calls(context, function) {
        let Some(symbol) = context.module.exported_as(name) else { continue };
        let (global, mut operands) = (&context.module[symbol], function.copy_operands(value));
        let agrees = context.module.types.signature(global.ty).is_some_and(|signature| {
            let given = operands.iter().map(|&operand| function[operand].ty);
            signature.result == function[value].ty && signature.parameters.iter().copied().eq(given)
        });
        if agrees && context.module.source_kind(symbol) == SourceKind::Library {
            function.calls.push(Call::plain(global.ty, operands.len()));
            operands.insert(0, function.unique(op::SYMBOL, context.pointer(global.space), symbol.0.into()));
            function.redefine(value, op::CALL, &operands, function.calls.len() as u64 - 1);
        }
    }
}

/// The library function that a rule calls with the operands as they are, if that is all that the rule does.
fn called_by(target: &Target, rule: &Rule) -> Option<&'static str> {
    let Action::Expand(node) = rule.action else { return None };
    let Node::Call(name, arguments) = target.nodes[node.index()] else { return None };
    let is_operand = |(node, place): (&NodeId, usize)| matches!(target.nodes[node.index()], Node::Name(index) if index as usize == place);
    let passes_operands = target.arguments[arguments.range()].iter().zip(0..).all(is_operand);
    Some(target.str(name)).filter(|name| passes_operands && !name.starts_with(ROUTINE_PREFIX))
}
