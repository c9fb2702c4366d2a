//! Passes poison for each parameter that its callee never looks at, so that what works it out becomes dead.
//!
//! Signatures stay as they are. Rust's panics gain most: with a handler that only traps, no message is put together.

use rustc_hash::FxHashMap;

use crate::ir::{Function, Linkage, SourceKind, Symbol, Value};
use crate::rules::Context;
use crate::target::op;

/// A bit for each of a function's first parameters.
#[derive(Clone, Copy, PartialEq, Default)]
pub struct UnusedParameters(u64);

impl UnusedParameters {
    pub fn of(context: Context, function: &Function) -> UnusedParameters {
        if !has_final_body(context) {
            return UnusedParameters::default();
        }
        let bit = |index: u64| 1u64.unbounded_shl(index.min(64) as u32);
        // The caller itself reads what it passes by value.
        let parameters =
            (0..).zip(&context.header().parameters).filter(|(_, parameter)| parameter.attributes.by_value.is_none());
        let all = parameters.fold(0, |all, (index, _)| all | bit(index));
        let operands =
            function.instructions().flat_map(|value| function.operands(value)).map(|&operand| &function[operand]);
        UnusedParameters(
            operands.filter(|inst| inst.op == op::ARGUMENT).fold(all, |unused, argument| unused & !bit(argument.data)),
        )
    }
}

/// Another module's copy of any other function may use what this one has optimized away.
fn has_final_body(context: Context) -> bool {
    let global = &context.module[context.symbol];
    context.options.optimizes_fully()
        && context.module.source_kind(context.symbol) == SourceKind::Program
        && matches!(global.linkage, Linkage::Internal | Linkage::External)
        && global.function().is_some_and(|header| header.body.is_some() && !header.is_kernel)
}

/// The function that an instruction calls, if it is such a one and the call agrees with it.
fn final_callee(context: Context, function: &Function, value: Value) -> Option<Symbol> {
    let call = (function[value].op == op::CALL).then(|| &function.calls[function[value].data as usize])?;
    let symbol = function.symbol(function.operands(value)[0])?;
    let agrees = context.module[symbol].ty == call.signature;
    (agrees && has_final_body(Context { symbol, ..context })).then_some(symbol)
}

/// Those whose unused parameters should be known before this function is optimized.
pub fn final_callees(context: Context, function: &Function) -> Vec<Symbol> {
    match function.calls.is_empty() {
        true => Vec::new(),
        false => function.instructions().filter_map(|value| final_callee(context, function, value)).collect(),
    }
}

/// Returns whether any argument was dropped.
pub fn drop_dead_arguments(
    context: Context,
    function: &mut Function,
    known: &FxHashMap<Symbol, UnusedParameters>,
) -> bool {
    if known.is_empty() || function.calls.is_empty() {
        return false;
    }
    let unused_by = |call| Some((call, *known.get(&final_callee(context, function, call)?)?));
    let calls: Vec<_> = function.instructions().filter_map(unused_by).collect();
    for &(call, UnusedParameters(unused)) in &calls {
        for index in (0..64).filter(|index| unused >> index & 1 != 0) {
            if function.calls[function[call].data as usize].arguments[index].by_value.is_none() {
                function.operands_mut(call)[index + 1] =
                    function.poison(function[function.operands(call)[index + 1]].ty);
            }
        }
    }
    !calls.is_empty()
}
