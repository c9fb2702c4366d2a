//! Which calls are inlined. On a GPU a call costs stack, and hides the address spaces of its pointers, so most are:
//! those of small or `alwaysinline` functions, and each function's only call. One budget bounds the growth.

use rustc_hash::FxHashMap;

use super::super::float_modes::own_float_modes;
use crate::analysis::pointers::Derived;
use crate::ir::{Block, Function, Linkage, SourceKind, Symbol, Value, compact};
use crate::rules::Context;
use crate::support::limits;
use crate::target::op;

/// The instructions that a library function may come to without `alwaysinline`.
const SMALL: usize = 200;

/// The same for a function of the program that is called more than once.
const SMALL_IN_PROGRAM: usize = 800;
/// The same for a call that passes the address of a stack variable, which could be promoted without it.
const FREEING_STACK: usize = 2500;
/// A larger callee is deferred, where it can be.
const DEFERRED: usize = 48;
/// A call takes about so many instructions to pass its arguments.
const CALL_SIZE: usize = 8;

/// The calls that a function leaves to its only caller to inline. A chain of wrappers would otherwise copy and fold a
/// large body once at each level.
#[derive(Clone, Copy, Default)]
pub struct Deferred {
    size: usize,
    has_indirect_calls: bool,
}

impl Deferred {
    /// Returns whether the callee is large enough to be worth it.
    pub(super) fn take_on(&mut self, callee: &Callee) -> bool {
        let is_taken = callee.size > DEFERRED;
        if is_taken {
            (self.size, self.has_indirect_calls) =
                (self.size + callee.size, self.has_indirect_calls | callee.has_indirect_calls);
        }
        is_taken
    }
}

/// An optimized body that callers copy.
pub struct Callee {
    pub body: Function,
    size: usize,
    /// It is too large for any call that passes no stack variable.
    is_large: bool,
    pub has_indirect_calls: bool,
    /// It has left some calls to its caller to inline, and its size counts theirs.
    pub(super) has_deferred_calls: bool,
}

impl Callee {
    /// Gives nothing if the function's body rules it out.
    pub fn new(context: Context, function: &Function, has_one_call: bool, deferred: Deferred) -> Option<Callee> {
        let limit = match context.module.source_kind(context.symbol) {
            _ if context.header().attributes.always_inline => limits::INLINED_INSTRUCTIONS,
            SourceKind::Program if has_one_call => limits::INLINED_INSTRUCTIONS,
            SourceKind::Program => FREEING_STACK,
            _ => SMALL,
        };
        let sizes = function.instructions().map(|value| if function[value].op == op::CALL { CALL_SIZE } else { 1 });
        let size = sizes.sum::<usize>() + deferred.size;
        // Stack that is taken as it runs is given back only by returning.
        let takes_stack = function.may_have(&[op::STACK_ALLOCATE])
            && function.instructions().any(|value| function[value].op == op::STACK_ALLOCATE);
        (size <= limit && !takes_stack).then(|| Callee {
            body: compact(function),
            size,
            has_indirect_calls: deferred.has_indirect_calls || has_indirect_calls(function),
            has_deferred_calls: deferred.size != 0,
            is_large: limit == FREEING_STACK && size > SMALL_IN_PROGRAM,
        })
    }

    /// It is one block that returns, and leaves its caller nothing more to inline.
    pub(super) fn is_straight(&self) -> bool {
        self.body[self.body.terminator(Block::ENTRY)].op == op::RET && !self.has_deferred_calls
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub(super) fn pays_at(&self, caller: &Function, call: Value) -> bool {
        !self.is_large || caller.operands(call).iter().any(|&argument| Derived::on_stack(caller, argument, 0).is_some())
    }

    /// What one copy takes from the budget.
    pub fn cost(&self) -> usize {
        self.size.saturating_sub(limits::FREELY_INLINED)
    }
}

/// The instructions that inlining may still add to a module. It grows with the code read, so growth stays linear.
pub struct Budget(usize);

impl Default for Budget {
    fn default() -> Budget {
        Budget(limits::INLINING_BUDGET)
    }
}

impl Budget {
    pub const NONE: Budget = Budget(0);

    pub fn earn(&mut self, instructions: usize) {
        self.0 += limits::INLINING_GROWTH * instructions;
    }

    /// Sets aside what these calls cost, as far as it goes.
    pub fn grant<'c>(&mut self, callees: impl Iterator<Item = &'c Callee>) -> Budget {
        Budget(callees.filter(|callee| self.spend(callee)).map(Callee::cost).sum())
    }

    pub(super) fn spend(&mut self, callee: &Callee) -> bool {
        self.0.checked_sub(callee.cost()).inspect(|&left| self.0 = left).is_some()
    }
}

/// Whether the calls of a function may be worth inlining, as far as its header tells.
pub fn is_inline_candidate(context: Context) -> bool {
    let header = context.header();
    let is_wanted = match context.module.source_kind(context.symbol) {
        _ if header.attributes.always_inline => true,
        SourceKind::Library => !context.options.unoptimized,
        // A call that must be an error has to stay one, and a weak function may not be the one that is called.
        SourceKind::Program => {
            context.options.optimizes_fully()
                && context.module[context.symbol].linkage != Linkage::Weak
                && !header.attributes.has_data
                && header.attributes.string("dontcall-error").is_none()
        }
        SourceKind::Routines => false,
    };
    is_wanted && !header.attributes.no_inline && !header.is_kernel && header.body.is_some()
}

/// The candidate that each call names, in the order of the calls.
pub fn wanted_callees(context: Context, function: &Function) -> Vec<Symbol> {
    match function.calls.is_empty() {
        true => Vec::new(),
        false => function.instructions().filter_map(|value| wanted_callee(context, function, value)).collect(),
    }
}

/// The candidate that an instruction calls, if the call and the caller's float modes agree with it.
#[inline]
pub(super) fn wanted_callee(context: Context, function: &Function, value: Value) -> Option<Symbol> {
    let call = (function[value].op == op::CALL).then(|| &function.calls[function[value].data as usize])?;
    let symbol = function.symbol(function.operands(value)[0])?;
    let (module, header, callee) = (context.module, context.module[symbol].function()?, Context { symbol, ..context });
    if !is_inline_candidate(callee) || own_float_modes(callee).is_some_and(|own| Some(own) != own_float_modes(context))
    {
        return None;
    }
    let signature = module.signature(symbol);
    let mut parameters = header.parameters.iter().zip(&signature.parameters).zip(&call.arguments);
    let can_pass = parameters.all(|((parameter, ty), given)| match parameter.attributes.by_value {
        Some(held) => {
            *ty == context.pointer(context.target.conventions.generic) && module.types.check_value(held).is_ok()
        }
        None => given.by_value.is_none(),
    });
    (can_pass && module[symbol].ty == call.signature && !signature.is_variadic).then_some(symbol)
}

fn has_indirect_calls(function: &Function) -> bool {
    let is_indirect = |value| function[value].op == op::CALL && function.symbol(function.operands(value)[0]).is_none();
    !function.calls.is_empty() && function.instructions().any(is_indirect)
}

/// The candidates of the program whose addresses a function takes.
pub fn passed_callees(context: Context, function: &Function) -> Vec<Symbol> {
    let is_candidate = |&symbol: &Symbol| {
        let is_own =
            context.module[symbol].function().is_some() && context.module.source_kind(symbol) == SourceKind::Program;
        is_own && is_inline_candidate(Context { symbol, ..context })
    };
    if !context.options.optimizes_fully() || !function.symbols().any(|symbol| is_candidate(&symbol)) {
        return Vec::new();
    }
    let operands = function
        .instructions()
        .flat_map(|value| &function.operands(value)[usize::from(function[value].op == op::CALL)..]);
    operands.filter_map(|&operand| function.symbol(operand)).filter(is_candidate).collect()
}

/// For a call that is left.
pub fn why_not_inlined(
    context: Context,
    function: &Function,
    call: Value,
    callees: &FxHashMap<Symbol, Callee>,
) -> &'static str {
    let symbol = function.symbol(function.operands(call)[0]);
    let Some((symbol, header)) = symbol.and_then(|symbol| Some((symbol, context.module[symbol].function()?))) else {
        return "it goes through a pointer or an alias";
    };
    match callees.get(&symbol) {
        _ if header.body.is_none() => "the callee is only declared",
        _ if header.attributes.no_inline => "the callee is `noinline`",
        _ if context.module[symbol].linkage == Linkage::Weak => "a linker may choose another definition",
        _ if !is_inline_candidate(Context { symbol, ..context }) => "such a callee is not inlined at this level",
        _ if wanted_callee(context, function, call).is_none() => {
            "its signature or float modes differ from the callee's"
        }
        None => "the callee is recursive, is too large, or takes stack as it runs",
        Some(callee) if !callee.pays_at(function, call) => "the callee is large, and has other calls",
        Some(_) => "the module's budget for inlining is spent",
    }
}
