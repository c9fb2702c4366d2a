//! The one list of passes, in their order.

use std::sync::Mutex;

use rustc_hash::FxHashMap;

use crate::ir::{Linkage, SourceKind, Symbol, join_blocks};
use crate::legalize::{Requirements, legalize, lower_switches};
use crate::nvptx::passes::{Cleared, Reflections};
use crate::nvptx::{lower_by_convention, passes};
use crate::optimize;
use crate::optimize::{Budget, Callee, Deferred, UnusedParameters};
use crate::rules::{Context, Workspace};
use crate::support::diagnostic::{Position, Result};
use crate::target::op;

/// What a pass is given.
pub struct Task<'t, 'a> {
    pub context: Context<'t, 'a>,
    pub shared: &'t Shared<'a>,
    pub work: &'t mut Workspace,
    pub required: Requirements,
    /// This function's share of what inlining may add.
    pub budget: Budget,
    /// The last pass that looked has found that folding would pay.
    pub needs_folding: bool,
    /// Inlining or promotion has shown that no optimizer has been over this code.
    pub is_raw: bool,
    /// It must be folded, but that can wait for promotion, which folds in any case.
    pub awaits_folding: bool,
    pub deferred: Deferred,
    pub is_recursive: bool,
    /// Inlining has brought in a call through a pointer.
    pub had_indirect_calls: bool,
    /// A loop has been unrolled, or a load has gone.
    pub is_reshaped: bool,
}

impl<'t, 'a> Task<'t, 'a> {
    pub fn new(context: Context<'t, 'a>, shared: &'t Shared<'a>, work: &'t mut Workspace) -> Self {
        let (
            required,
            deferred,
            [needs_folding, awaits_folding, is_raw, is_recursive, had_indirect_calls, is_reshaped],
        ) = Default::default();
        let budget = Budget::NONE;
        Task {
            context,
            shared,
            work,
            required,
            budget,
            needs_folding,
            is_raw,
            awaits_folding,
            deferred,
            is_recursive,
            had_indirect_calls,
            is_reshaped,
        }
    }

    pub fn has_one_call(&self) -> bool {
        self.shared.call_counts.get(&self.context.symbol) == Some(&1)
    }

    /// Whether its one call is inlined, after which nothing is left of it.
    fn is_only_inlined(&self) -> bool {
        let is_private =
            matches!(self.context.module[self.context.symbol].linkage, Linkage::Internal | Linkage::LinkOnceOdr);
        is_private && self.has_one_call() && !self.is_recursive && InlineCandidate.holds(self)
    }
}

/// What the passes know of the whole module.
#[derive(Default)]
pub struct Shared<'a> {
    pub reflections: Reflections<'a>,
    pub cleared: Cleared,
    /// The optimized functions that can be inlined.
    pub callees: FxHashMap<Symbol, Callee>,
    /// Of the optimized functions that have any.
    pub unused_parameters: FxHashMap<Symbol, UnusedParameters>,
    /// How many calls that could be inlined each function has in the sources.
    pub call_counts: FxHashMap<Symbol, usize>,
    /// The instructions that each function has come to, or will with its callees, where its text does not tell.
    pub sizes: FxHashMap<Symbol, usize>,
    /// In no order.
    pub remarks: Mutex<Vec<(Position, String)>>,
}

pub struct Pass {
    pub name: &'static str,
    pub run: fn(&mut Task) -> Result<()>,
}

/// When a pass runs at its place in the list.
#[derive(Clone, Copy, PartialEq)]
pub enum When {
    /// The code would be wrong without it.
    Required,
    /// `--passes` leaves this and the rest out.
    Usually,
    Optimizing,
    /// Not at `-O1`.
    Fully,
    FullyIfRaw,
    /// The same, if it has more than one block.
    RawAndBranching,
    RawOrBranching,
    FullyAndBranching,
    HadIndirectCalls,
    Reshaped,
    Remarking,
    NeedsFolding,
    /// And promotion is going to fold it in any case.
    HidesAddresses,
    OptimizingAndFolded,
    /// The function may be copied many times.
    InlineCandidate,
}

impl When {
    pub fn holds(self, task: &Task) -> bool {
        match self {
            Required | Usually => true,
            Optimizing => !task.context.options.unoptimized,
            Fully => task.context.options.optimizes_fully(),
            FullyIfRaw => task.is_raw && Fully.holds(task),
            RawAndBranching => task.is_raw && FullyAndBranching.holds(task),
            RawOrBranching => FullyIfRaw.holds(task) || FullyAndBranching.holds(task),
            FullyAndBranching => task.work.function.layout.len() > 1 && Fully.holds(task),
            HadIndirectCalls => task.had_indirect_calls,
            Remarking => task.context.options.remarks,
            Reshaped => task.is_reshaped,
            NeedsFolding => task.needs_folding,
            HidesAddresses => task.needs_folding && task.awaits_folding,
            OptimizingAndFolded => task.needs_folding && Optimizing.holds(task),
            InlineCandidate => {
                let Context { module, symbol, .. } = task.context;
                let is_called =
                    module.source_kind(symbol) != SourceKind::Program || task.shared.call_counts.contains_key(&symbol);
                is_called && optimize::is_inline_candidate(task.context)
            }
        }
    }
}

use When::*;

/// As soon as a function has been read. What it calls must be known before the call graph is.
pub const ON_READING: &[(&Pass, When)] = &[
    // Modes choose the rules, and so what calls a library.
    (&FLOAT_MODES, Required),
    (&REFLECT, Required),
    // What the answers cut off may call functions that are meant for other targets.
    (&FOLD, NeedsFolding),
    (&DEAD_CODE, NeedsFolding),
];

/// Bottom-up over the call graph. The result is what callers inline.
pub const OPTIMIZING: &[(&Pass, When)] = &[
    // It makes calls for the inliner.
    (&LIBRARY_CALLS, Optimizing),
    // Inlined bodies have been through it already.
    (&DEAD_ARGUMENTS, Fully),
    // A callee's pointer arguments stop being escapes.
    (&INLINE, Usually),
    // Unrolls copies and takes pointers out of aggregates, which hide the accesses of stack variables.
    (&SPLIT_COPIES, HidesAddresses),
    (&FOLD, NeedsFolding),
    // A dead use would still keep a variable in memory.
    (&DEAD_CODE, NeedsFolding),
    (&SROA, Optimizing),
    // A function that was passed as an argument is called by its name now.
    (&INLINE, HadIndirectCalls),
    (&FOLD, HadIndirectCalls),
    (&SROA, HadIndirectCalls),
    // After promotion, which turns flags into phis. It gives loops their plain exits.
    (&THREAD_JUMPS, RawAndBranching),
    // Counters are phis by now. It promotes the arrays whose indices it makes constant.
    // A loop that another optimizer has left is best left to ptxas.
    (&UNROLL, RawAndBranching),
    // Unrolled accesses have constant offsets, which tell them apart.
    (&FORWARD_LOADS, FullyIfRaw),
    // Promoted arrays and forwarded values may decide more branches and trip counts.
    (&THREAD_JUMPS, Reshaped),
    (&UNROLL, Reshaped),
    // Last, so that the size that decides on inlining is that of the finished body.
    (&JOIN_BLOCKS, InlineCandidate),
];

/// For each function that is printed, in any order.
pub const GENERATING: &[(&Pass, When)] = &[
    // Inlined library code takes on its caller's modes.
    (&CALLERS_MODES, Required),
    // Only now, as a caller knows more of the ranges. Switches and assumptions are still whole.
    (&MERGE_COUNTERS, FullyAndBranching),
    (&RANGES, RawOrBranching),
    (&FOLD, NeedsFolding),
    (&DEAD_CODE, NeedsFolding),
    // A check that has gone may have been all that stood between two branches.
    (&THREAD_JUMPS, NeedsFolding),
    (&UNROLL, NeedsFolding),
    // What is left now stays.
    (&REMARKS, Remarking),
    // These four add what must not be inlined, or drop what callers might want.
    (&DROP_ASSUMPTIONS, Required),
    (&CLEAR_SHARED, Required),
    (&LOWER_SWITCHES, Required),
    (&PLACE_PARAMETERS, Required),
    // The copy of a parameter, or a variable that only an assumption looked at, may fit in registers.
    (&FOLD, NeedsFolding),
    (&DEAD_CODE, NeedsFolding),
    (&SROA, OptimizingAndFolded),
    // Only now, as a caller may yet unroll a callee's loop. ptxas unrolls only those that test at the bottom.
    (&ROTATE_LOOPS, Fully),
    // After all that looks at branches and phis.
    (&SIMPLIFY_CFG, RawAndBranching),
    (&CONVERT_IFS, RawAndBranching),
    // Variables that share memory can no longer be promoted. It also removes the lifetime markers.
    (&COLOUR_STACK, Required),
    // After promotion, as pointers cannot be followed through memory. Parameters can be read only in their space.
    (&INFER_SPACES, Required),
    // The generic addresses are dead now, and would be merged and hoisted.
    (&DEAD_CODE, Required),
    // After the spaces, whose pointers may be shorter. The legalizer does not fold what this has been through.
    (&SIMPLIFY, Required),
    // Dead addresses would look like escapes, and keep values from sinking.
    (&DEAD_CODE, FullyAndBranching),
    // Spaces tell accesses apart now, equal addresses are one value, and each trip of a rotated loop reaches its body.
    (&HOIST, FullyAndBranching),
    // Both want the invariant part of an address outside its loop.
    (&PROMOTE_IN_LOOPS, RawAndBranching),
    (&REDUCE_STRENGTH, FullyAndBranching),
    (&SINK, FullyAndBranching),
    // Simplifying and moving have emptied more blocks.
    (&SIMPLIFY_CFG, RawAndBranching),
    // Simplifying would see the marks as differences between equal values.
    (&UNUSED_PAYLOADS, Optimizing),
    // Neighbours are found by the `base + constant` form that simplifying leaves.
    (&VECTORIZE, Optimizing),
    // It hides which variable an address is in, so it follows all that asks.
    (&CUT_SLOT_ADDRESSES, Optimizing),
    // It counts uses, for the next three and for selection.
    (&DEAD_CODE, Required),
    // A group of loads cannot extend signs, and is worth more.
    (&EXTEND_LOADS, Optimizing),
    (&ORIENT_LATCHES, Optimizing),
    (&LEGALIZE, Required),
];

/// Defines passes. One that can fail uses `?`.
macro_rules! passes {
    ($($constant:ident, $name:literal, |$task:ident| $body:expr;)*) => {
        $(pub const $constant: Pass = Pass { name: $name, run: |$task| { $body; Ok(()) } };)*
    };
}

passes! {
    FLOAT_MODES, "float-modes", |task| {
        let modes = optimize::certain_float_modes(task.context);
        optimize::apply_float_modes(task.context.options, modes, &mut task.work.function);
    };
    REFLECT, "reflect", |task| task.needs_folding = task.shared.reflections.answer(task.context.module, &mut task.work.function)?;
    LIBRARY_CALLS, "library-calls", |task| optimize::expose_library_calls(task.context, &mut task.work.function);
    DEAD_ARGUMENTS, "dead-arguments", |task| {
        task.is_raw = optimize::drop_dead_arguments(task.context, &mut task.work.function, &task.shared.unused_parameters);
    };
    INLINE, "inline", |task| {
        let (is_full, callees) = (Fully.holds(task), optimize::wanted_callees(task.context, &task.work.function));
        let is_own = |callee: &Symbol| task.context.module.source_kind(*callee) == SourceKind::Program;
        let known = callees.iter().filter_map(|callee| task.shared.callees.get(callee));
        task.is_raw |= is_full && callees.iter().any(is_own);
        let may_defer = is_full && task.is_only_inlined();
        let has_inlined = known.clone().next().is_some() && {
            let deferred = may_defer.then_some(&mut task.deferred);
            optimize::inline_calls(task.context, task.work, &task.shared.callees, &mut task.budget, deferred)
        };
        task.had_indirect_calls |= is_full && has_inlined && known.clone().any(|callee| callee.has_indirect_calls);
        let is_folded = task.needs_folding && !has_inlined && !task.is_raw;
        task.needs_folding = !is_folded && optimize::hides_addresses(&task.work.function);
        let is_raw = task.is_raw || is_full && optimize::has_many_variables(&task.work.function);
        task.awaits_folding = !is_folded && if task.needs_folding { is_raw } else { task.is_raw || InlineCandidate.holds(task) };
    };
    SPLIT_COPIES, "split-copies", |task| {
        optimize::split_copies(task.context, task.work, &mut task.required.rules)?;
        if task.work.function.may_have(&[op::INSERT_VALUE]) {
            optimize::remove_dead_code(&mut task.work.function, &mut task.work.uses);
        }
        task.needs_folding = false;
    };
    FOLD, "fold", |task| optimize::fold(task.context, task.work, &mut task.required.rules)?;
    DEAD_CODE, "dead-code", |task| optimize::remove_dead_code(&mut task.work.function, &mut task.work.uses);
    SROA, "sroa", |task| {
        let has_many = optimize::has_many_variables(&task.work.function);
        let must_fold = std::mem::take(&mut task.awaits_folding);
        task.is_raw |= optimize::promote_in_rounds(task.context, task.work, &mut task.required.rules, must_fold)? && has_many;
    };
    THREAD_JUMPS, "thread-jumps", |task| optimize::thread_jumps(task.context, task.work, &mut task.required.rules)?;
    UNROLL, "unroll", |task| task.is_reshaped = optimize::unroll_loops(task.context, task.work, &mut task.required.rules)?;
    FORWARD_LOADS, "forward-loads", |task| {
        if optimize::forward_loads(task.context, &mut task.work.function, &task.work.cfg) {
            // A pointer that went through memory may have been all that kept a variable there.
            optimize::promote_in_rounds(task.context, task.work, &mut task.required.rules, true)?;
            task.is_reshaped = true;
        }
    };
    ROTATE_LOOPS, "rotate-loops", |task| optimize::rotate_loops(task.context, task.work, &mut task.required.rules)?;
    MERGE_COUNTERS, "merge-counters", |task| optimize::merge_counters(&mut task.work.function, &task.work.cfg);
    RANGES, "ranges", |task| {
        passes::apply_launch_bounds(task.context, &mut task.work.function)?;
        task.needs_folding = optimize::propagate_ranges(&mut task.work.function, &task.work.cfg);
    };
    HOIST, "hoist", |task| optimize::hoist_invariants(task.context, &mut task.work.function, &mut task.work.cfg);
    PROMOTE_IN_LOOPS, "promote-in-loops", |task| {
        if optimize::promote_in_loops(task.context, &mut task.work.function, &mut task.work.cfg) {
            optimize::forward_loads(task.context, &mut task.work.function, &task.work.cfg);
        }
    };
    REDUCE_STRENGTH, "reduce-strength", |task| optimize::reduce_strength(&mut task.work.function, &mut task.work.cfg);
    SINK, "sink", |task| optimize::sink_into_branches(&mut task.work.function, &task.work.cfg);
    SIMPLIFY_CFG, "simplify-cfg", |task| optimize::simplify_control_flow(&mut task.work.function, &mut task.work.cfg);
    CONVERT_IFS, "convert-ifs", |task| optimize::convert_ifs(task.context.module, &mut task.work.function, &mut task.work.cfg, optimize::Conversion::Late);
    JOIN_BLOCKS, "join-blocks", |task| join_blocks(&mut task.work.function, &mut task.work.cfg);
    CALLERS_MODES, "callers-modes", |task| {
        let modes = optimize::float_modes(task.context);
        task.is_raw = task.work.function.is_raw;
        optimize::apply_float_modes(task.context.options, modes, &mut task.work.function);
    };
    DROP_ASSUMPTIONS, "drop-assumptions", |task| {
        task.needs_folding = optimize::drop_assumptions(&mut task.work.function) && !task.work.function.slots.is_empty();
    };
    CLEAR_SHARED, "clear-shared", |task| {
        passes::clear_at_start(task.context, &task.shared.cleared, &mut task.work.function);
    };
    REMARKS, "remarks", |task| {
        let remarks = optimize::remarks(task.context, task.work, &task.shared.callees);
        task.shared.remarks.lock().expect("no thread panics").extend(remarks);
    };
    LOWER_SWITCHES, "lower-switches", |task| lower_switches(task.context, &mut task.work.function, &mut task.work.cfg);
    PLACE_PARAMETERS, "place-parameters", |task| {
        task.needs_folding |= passes::place_by_value_parameters(task.context, &mut task.work.function, &task.work.cfg)?;
    };
    COLOUR_STACK, "colour-stack", |task| optimize::share_stack_slots(&mut task.work.function, &task.work.cfg);
    INFER_SPACES, "infer-spaces", |task| passes::infer_spaces(task.context, &mut task.work.function, &task.work.cfg);
    SIMPLIFY, "simplify", |task| {
        passes::apply_launch_bounds(task.context, &mut task.work.function)?;
        optimize::simplify(task.context, task.work, &mut task.required.rules)?;
    };
    UNUSED_PAYLOADS, "unused-payloads", |task| optimize::mark_unused_payloads(&mut task.work.function);
    VECTORIZE, "vectorize", |task| optimize::vectorize_accesses(task.context, &mut task.work.function, &task.work.cfg);
    CUT_SLOT_ADDRESSES, "cut-slot-addresses", |task| passes::cut_slot_addresses(task.context, &mut task.work.function);
    EXTEND_LOADS, "extend-loads", |task| passes::extend_loads(task.context, &mut task.work.function, &task.work.uses);
    ORIENT_LATCHES, "orient-latches", |task| passes::orient_latches(&mut task.work.function, &task.work.cfg, &task.work.uses);
    LEGALIZE, "legalize", |task| legalize(task.context, task.work, lower_by_convention, &mut task.required)?;
}
