//! Turns the operations that legalizing would hand to a library into calls now, so that they can be inlined.

use tdgen_rules::{Action, Node, Role};

use crate::ir::{self, Call, Function, Symbol, Value};
use crate::rewrite::matcher::query_of;
use crate::target::{TABLES, op};
use crate::unit::Unit;

pub fn expose_library_calls(unit: Unit, function: &mut Function) {
    let calls: Vec<(Value, Symbol)> =
        function.instructions().filter_map(|value| Some((value, library_function(unit, function, value)?))).collect();
    for (value, symbol) in calls {
        let (global, mut operands) = (&unit.module[symbol], function.copy_operands(value));
        let arguments = vec![Default::default(); operands.len()];
        function.calls.push(Call {
            signature: global.ty,
            result: Default::default(),
            arguments,
            effects: Default::default(),
        });
        operands.insert(0, function.unique(op::SYMBOL, unit.pointer(global.space), symbol.0.into()));
        function.redefine(value, op::CALL, &operands, function.calls.len() as u64 - 1);
    }
}

/// The function that the instruction's rule calls with the same operands, if that is all that the rule does.
fn library_function(unit: Unit, function: &Function, value: Value) -> Option<Symbol> {
    let query = (TABLES.operation(function[value].op).role == Role::Generic).then(|| query_of(function, value))?;
    let rule = TABLES.lowering(query, |features| unit.subtarget.has(features))?;
    let Action::Expand(node) = TABLES.rules[rule.index()].action else { return None };
    let Node::Call(name, arguments) = TABLES.nodes[node.index()] else { return None };
    let symbol = unit.names.defined_as(unit.module, TABLES.str(name))?;
    let signature = unit.module.types.signature(unit.module[symbol].ty)?;
    let is_operand = |(node, place): (&tdgen_rules::NodeId, usize)| matches!(TABLES.nodes[node.index()], Node::Name(index) if index as usize == place);
    let agrees = arguments.range().len() == signature.parameters.len()
        && TABLES.arguments[arguments.range()].iter().zip(0..).all(is_operand)
        && signature
            .parameters
            .iter()
            .copied()
            .eq(function.operands(value).iter().map(|&operand| function[operand].ty))
        && signature.result == function[value].ty;
    (agrees && unit.module.role(symbol) == ir::Role::Library).then_some(symbol)
}
