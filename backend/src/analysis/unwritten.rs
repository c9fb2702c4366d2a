//! Which pointer arguments a function never writes through, nor lets anything else get hold of.

use crate::analysis::intervals::Relation;
use crate::ir::{Cfg, Function, Value};
use crate::target::{ORDERED, op};

/// After this many sweeps it gives up, so that deep loop nests take linear time.
const SWEEPS: usize = 6;

/// Of the arguments that have a bit in `candidates`, by their index.
pub fn unwritten_arguments(function: &Function, cfg: &Cfg, candidates: u64) -> u64 {
    // The candidates that each pointer may be derived from.
    let mut sources = vec![0u64; function.value_count()];
    for _ in 0..SWEEPS {
        let (mut left, mut has_changed) = (candidates, false);
        for value in cfg.instructions(function) {
            let (inst, of) = (&function[value], |operand: &Value| sources[operand.index()]);
            let used = function.operands(value).iter().map(of).fold(0, |all, one| all | one);
            let derived = match inst.op {
                op::ARGUMENT => candidates & 1u64.unbounded_shl(inst.data.min(64) as u32),
                op::PTRADD | op::ADDRSPACECAST | op::PHI | op::SELECT | op::FREEZE => used,
                op::LOAD if !inst.traits().has(ORDERED) => 0,
                op::MEMCPY | op::MEMMOVE if !inst.traits().has(ORDERED) => {
                    left &= !of(&function.operands(value)[0]);
                    0
                }
                op if Relation::of(op).is_some() => 0,
                _ => {
                    left &= !used;
                    0
                }
            };
            has_changed |= std::mem::replace(&mut sources[value.index()], derived) != derived;
        }
        if !has_changed || left == 0 {
            return left;
        }
    }
    0
}
