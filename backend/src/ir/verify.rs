//! What the builder cannot see from one instruction: the shape of the control flow, and dominance.

use super::{Block, Cfg, Function, Value};
use crate::diagnostic::Result;
use crate::target::op;

pub fn verify(function: &Function, cfg: &Cfg) -> Result<()> {
    if let Some(&from) = cfg.predecessors(Block::ENTRY).first() {
        return function[function.terminator(from)].position.fail("nothing may branch to the entry block");
    }
    // Each instruction's block and place. Constants have none.
    let mut homes: Vec<Option<(Block, u32)>> = vec![None; function.value_count()];
    for &block in &function.layout {
        for (&value, place) in function.body(block).iter().zip(0..) {
            homes[value.index()] = Some((block, place));
        }
    }
    let reaches = |value: Value, block: Block, place: u32| {
        let value = if function[value].op == op::RESULT { function.operands(value)[0] } else { value };
        homes[value.index()]
            .is_none_or(|(home, defined)| if home == block { defined < place } else { cfg.dominates(home, block) })
    };
    let (mut predecessors, mut incoming) = (Vec::new(), Vec::new());
    for &block in &cfg.order {
        let phis = function.phis(block);
        if !phis.is_empty() {
            predecessors.clear();
            predecessors.extend_from_slice(cfg.predecessors(block));
            predecessors.sort_unstable();
        }
        for &phi in phis {
            incoming.clear();
            incoming.extend(function.incoming(phi));
            incoming.sort_unstable_by_key(|&(_, from)| from);
            if !incoming.iter().map(|(_, from)| from).eq(&predecessors) {
                return function[phi].position.fail("a phi needs one value for each branch to its block");
            }
            if !incoming.iter().all(|&(value, from)| !cfg.is_reachable(from) || reaches(value, from, u32::MAX)) {
                return function[phi].position.fail("a value of this phi is not defined on every path to its branch");
            }
        }
        for (&value, place) in function.body(block).iter().zip(0..).skip(phis.len()) {
            if function[value].op == op::PHI {
                return function[value].position.fail("a phi must come before the other instructions of its block");
            }
            if !function.operands(value).iter().all(|&operand| reaches(operand, block, place)) {
                return function[value].position.fail("an operand is not defined on every path to this instruction");
            }
        }
    }
    Ok(())
}
