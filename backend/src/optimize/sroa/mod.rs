//! Scalar replacement of aggregates (SROA) and mem2reg, for stack variables that are only loaded and stored at constant
//! offsets. Their addresses go nowhere else, so no other thread or call can see them.
//!
//! A variable is cut wherever an access starts or ends, but for words that are mostly used whole. Each cell becomes an
//! SSA variable of its own.

mod accesses;
mod cells;
mod ssa;

use accesses::find_accesses;
pub use accesses::why_not_promoted;
use cells::Promotion;

use crate::ir::{Cfg, Function};
use crate::rules::{Context, RuleSet, Workspace};
use crate::support::diagnostic::Result;
use crate::target::op;

/// Returns whether anything was promoted. If so, the caller must resolve the operands, as folding does.
pub(super) fn promote_stack_variables(function: &mut Function, cfg: &Cfg) -> bool {
    let (mut accesses, _) = find_accesses(function, cfg);
    if accesses.is_empty() {
        return false;
    }
    accesses.sort_unstable_by_key(|access| u64::from(access.slot) << 32 | u64::from(access.place));
    let mut promotion = Promotion::new(function, cfg, accesses.len());
    let variables = accesses.chunk_by(|a, b| a.slot == b.slot);
    let promotes = variables.filter_map(|accesses| promotion.take_on(accesses)).count() > 0;
    if promotes {
        promotion.rewrite();
    }
    promotes
}

/// Promoting a variable that holds the address of another lets that one be promoted too. Returns whether any was.
/// It folds after each round that promotes something, and with `must_fold`, after the first in any case.
pub fn promote_in_rounds(
    context: Context,
    work: &mut Workspace,
    applied: &mut RuleSet,
    must_fold: bool,
) -> Result<bool> {
    const ROUNDS: usize = 8;
    let mut has_promoted = false;
    for round in 0..ROUNDS {
        if context.options.optimizes_fully() && super::speculation::speculate_loads(context.module, &mut work.function)
        {
            super::remove_dead_code(&mut work.function, &mut work.uses);
        }
        let promotes = promote_stack_variables(&mut work.function, &work.cfg);
        has_promoted |= promotes;
        if !promotes && (round > 0 || !must_fold) {
            break;
        }
        super::fold(context, work, applied)?;
        super::remove_dead_code(&mut work.function, &mut work.uses);
        work.function.forget_slots_if_unused(&work.uses);
        work.collect_garbage();
    }
    Ok(has_promoted)
}

/// As a front end writes it. An optimizer leaves only a few.
pub fn has_many_variables(function: &Function) -> bool {
    const VALUES_PER_VARIABLE: usize = 128;
    function.slots.len() * VALUES_PER_VARIABLE >= function.value_count()
}

/// Whether folding would show the passes more of where pointers lead. Most front ends have done that already.
pub fn hides_addresses(function: &Function) -> bool {
    let takes_pointer_out = |value| function[value].op == op::EXTRACT_VALUE && function[value].ty.is_pointer();
    !function.slots.is_empty() && function.may_have(&[op::INSERT_VALUE, op::MEMCPY, op::MEMSET])
        || function.may_have(&[op::INSERT_VALUE]) && function.instructions().any(takes_pointer_out)
}
