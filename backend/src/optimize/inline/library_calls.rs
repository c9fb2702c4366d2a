//! Turns the operations that legalizing would hand to a library into calls now, so that they can be inlined.

use tdgen_rules::{Action, Node, NodeId, Op, Properties, ROUTINE_PREFIX, Role, Rule};

use crate::ir::{Call, Function, SourceKind, Value};
use crate::rules::Context;
use crate::rules::matcher::query_of;
use crate::target::{Target, op};

/// The operations for which some rule does nothing but call a library.
pub struct LibraryOperations(Vec<Op>);

impl LibraryOperations {
    pub fn of(target: &Target) -> LibraryOperations {
        let generic =
            (0..target.operations.len() as u16).map(Op).take_while(|&op| target.operation(op).role != Role::Intrinsic);
        // Only arithmetic on floats has a maths library.
        let generic = generic.filter(|&op| {
            target.operation(op).role == Role::Generic && target.properties(op).has(Properties::ARITHMETIC)
        });
        let rules = |op| &target.rules[target.operation(op).lowerings.range()];
        LibraryOperations(
            generic.filter(|&op| rules(op).iter().any(|rule| called_by(target, rule).is_some())).collect(),
        )
    }

    /// Each instruction that would become a call, with the name of its callee.
    pub fn find(&self, context: Context, function: &Function) -> Vec<(Value, &'static str)> {
        let target = context.target;
        let call = |value| {
            let rule = target.lowering(query_of(function, value), |features| context.subtarget.has(features))?;
            Some((value, called_by(target, &target.rules[rule.index()])?))
        };
        match function.may_have(&self.0) {
            true => {
                function.instructions().filter(|&value| self.0.contains(&function[value].op)).filter_map(call).collect()
            }
            false => Vec::new(),
        }
    }

    pub fn expose_calls(&self, context: Context, function: &mut Function) {
        for (value, name) in self.find(context, function) {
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
}

/// The library function that a rule calls with the operands as they are, if that is all that the rule does.
fn called_by(target: &Target, rule: &Rule) -> Option<&'static str> {
    let Action::Expand(node) = rule.action else { return None };
    let Node::Call(name, arguments) = target.nodes[node.index()] else { return None };
    let is_operand = |(node, place): (&NodeId, usize)| matches!(target.nodes[node.index()], Node::Name(index) if index as usize == place);
    let passes_operands = target.arguments[arguments.range()].iter().zip(0..).all(is_operand);
    Some(target.str(name)).filter(|name| passes_operands && !name.starts_with(ROUTINE_PREFIX))
}
