//! Has each loop go round while its test holds. ptxas counts the trips of no loop that goes round while its test fails,
//! and so does not unroll it.

use crate::analysis::intervals::Relation;
use crate::ir::{Cfg, Function};
use crate::target::op;

pub fn orient_latches(function: &mut Function, cfg: &Cfg, uses: &[u32]) {
    for &block in &cfg.order {
        let branch = function.terminator(block);
        let (op::BR_IF, &[test, then, otherwise]) = (function[branch].op, function.operands(branch)) else { continue };
        let opposite = Relation::of(function[test].op).and_then(|relation| relation.negated().comparison());
        if let Some(opposite) =
            opposite.filter(|_| uses[test.index()] == 1 && cfg.dominates(function.block_of(otherwise), block))
        {
            function.redefine(test, opposite, &function.copy_operands(test), function[test].data);
            function.set_operands(branch, &[test, otherwise, then]);
        }
    }
}
