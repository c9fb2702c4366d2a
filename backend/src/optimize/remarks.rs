//! Says why each call, stack variable and loop of a function is still there.

use rustc_hash::FxHashMap;

use super::inline::{Callee, why_not_inlined};
use super::peeling::why_not_unrolled;
use super::sroa::why_not_promoted;
use crate::ir::Symbol;
use crate::rules::{Context, Workspace};
use crate::support::diagnostic::{Position, show};
use crate::target::op;

pub fn remarks(context: Context, work: &Workspace, callees: &FxHashMap<Symbol, Callee>) -> Vec<(Position, String)> {
    let (function, cfg, name) = (&work.function, &work.cfg, |symbol: Symbol| show(&context.module[symbol].name));
    let calls = function.instructions().filter(|&value| function[value].op == op::CALL).map(|call| {
        let callee = function
            .symbol(function.operands(call)[0])
            .map_or(String::new(), |symbol| format!(" of `@{}`", name(symbol)));
        (call, format!("the call{callee} stays, as {}", why_not_inlined(context, function, call, callees)))
    });
    let variables = why_not_promoted(function, cfg).into_iter().map(|(slot, user, reason)| {
        (user, format!("a variable of {} bytes stays on the stack, as {reason}", slot.size))
    });
    let loops = cfg.order.iter().filter_map(|&header| why_not_unrolled(function, cfg, header));
    let loops = loops.map(|(back_edge, reason)| (back_edge, format!("this loop stays, as {reason}")));
    let place = |(value, text)| (function[value].position, format!("in `@{}`, {text}", name(context.symbol)));
    calls.chain(variables).chain(loops).map(place).collect()
}
