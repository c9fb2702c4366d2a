//! What the builder cannot see from one instruction: the shape of the control flow, and dominance.

use super::{Block, Cfg, Function, Value};
use crate::support::diagnostic::Result;
use crate::target::op;

pub fn verify_input(function: &Function, cfg: &Cfg) -> Result<()> {
    verify(function, cfg, true)
}

/// Also checks what passes promise each other: `cfg` is up to date, all blocks are reachable, and operands exist.
pub fn verify_after_pass(function: &Function, cfg: &Cfg) -> Result<()> {
    let mut fresh = Cfg::default();
    fresh.compute(function);
    let is_unchanged = |&block: &Block| {
        fresh.predecessors(block) == cfg.predecessors(block)
            && fresh.immediate_dominator(block) == cfg.immediate_dominator(block)
    };
    if [fresh.order.len(), cfg.order.len()] != [function.layout.len(); 2] || !fresh.order.iter().all(is_unchanged) {
        return function.position.fail("the control flow has changed unnoticed, or has a block that nothing reaches");
    }
    let mut is_placed = vec![false; function.value_count()];
    for value in function.instructions() {
        if std::mem::replace(&mut is_placed[value.index()], true) || function[value].op == op::REPLACED {
            return function[value].position.fail("this instruction is placed twice, or was replaced");
        }
        function.results(value).for_each(|result| is_placed[result.index()] = true);
    }
    let exists = |&operand: &Value| {
        let is_constant = matches!(function[operand].op, op::CONSTANT | op::WIDE_CONSTANT | op::ZERO | op::UNDEFINED);
        is_placed[operand.index()]
            || is_constant
            || function.is_name(operand)
            || function[operand].op == op::BLOCK_LABEL
    };
    match function.instructions().find(|&value| !function.operands(value).iter().all(exists)) {
        Some(value) => function[value].position.fail("an operand of this instruction is in no block"),
        None => verify(function, cfg, false),
    }
}

/// Where each value is defined.
pub struct Definitions<'d> {
    function: &'d Function,
    cfg: &'d Cfg,
    /// Each instruction's block and place. Constants have none.
    homes: Vec<Option<(Block, u32)>>,
}

impl<'d> Definitions<'d> {
    #[inline]
    pub fn new(function: &'d Function, cfg: &'d Cfg) -> Self {
        let mut homes = vec![None; function.value_count()];
        for &block in &function.layout {
            for (&value, place) in function.body(block).iter().zip(0..) {
                homes[value.index()] = Some((block, place));
            }
        }
        Definitions { function, cfg, homes }
    }

    /// Whether a value is defined on every path to a place in a block.
    #[inline]
    pub fn reaches(&self, value: Value, block: Block, place: u32) -> bool {
        let value = if self.function[value].op == op::RESULT { self.function.operands(value)[0] } else { value };
        self.homes[value.index()]
            .is_none_or(|(home, defined)| if home == block { defined < place } else { self.cfg.dominates(home, block) })
    }
}

/// In LLVM a phi has a value for each edge. After a pass, one for each predecessor will do.
fn verify(function: &Function, cfg: &Cfg, counts_edges: bool) -> Result<()> {
    if let Some(&from) = cfg.predecessors(Block::ENTRY).first() {
        return function[function.terminator(from)].position.fail("nothing may branch to the entry block");
    }
    let definitions = Definitions::new(function, cfg);
    let (mut predecessors, mut incoming) = (Vec::new(), Vec::new());
    for &block in &cfg.order {
        let phis = function.phis(block);
        if !phis.is_empty() {
            predecessors.clear();
            predecessors.extend_from_slice(cfg.predecessors(block));
            predecessors.sort_unstable();
            predecessors.dedup_by(|a, b| !counts_edges && a == b);
        }
        for &phi in phis {
            incoming.clear();
            incoming.extend(function.incoming(phi));
            incoming.sort_unstable_by_key(|&(_, from)| from);
            incoming.dedup_by(|a, b| !counts_edges && a.1 == b.1);
            if !incoming.iter().map(|(_, from)| from).eq(&predecessors) {
                return function[phi].position.fail("a phi needs one value for each branch to its block");
            }
            if !incoming
                .iter()
                .all(|&(value, from)| !cfg.is_reachable(from) || definitions.reaches(value, from, u32::MAX))
            {
                return function[phi].position.fail("a value of this phi is not defined on every path to its branch");
            }
        }
        for (&value, place) in function.body(block).iter().zip(0..).skip(phis.len()) {
            if function[value].op == op::PHI {
                return function[value].position.fail("a phi must come before the other instructions of its block");
            }
            if !function.operands(value).iter().all(|&operand| definitions.reaches(operand, block, place)) {
                return function[value].position.fail("an operand is not defined on every path to this instruction");
            }
        }
    }
    Ok(())
}
