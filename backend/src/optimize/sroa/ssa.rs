//! SSA construction for variables, with phis on the iterated dominance frontier of their stores (Cytron et al.). Only
//! the phis that some read leads to are kept.

use tdgen_rules::Type;

use crate::ir::{Block, Cfg, Function, Value};
use crate::support::limits;
use crate::support::stacks::{Stack, Stacks};
use crate::target::op;

struct Variable {
    ty: Type,
    /// Its values in the blocks that dominate the one being rewritten, and perhaps in some that no longer do.
    values: Stack,
}

struct Phi {
    variable: usize,
    block: Block,
    /// The phi that was placed in its block before it.
    previous: Option<u32>,
    incoming: Stack,
    is_needed: bool,
}

pub struct Ssa<'c> {
    cfg: &'c Cfg,
    /// What is left for placing phis, which can be quadratic.
    effort: usize,
    variables: Vec<Variable>,
    /// Values with their blocks, for variables and phis.
    values: Stacks<(Value, Block)>,
    /// The dominance frontier of each block, once some variable needs them.
    frontiers: Vec<Stack>,
    joins: Stacks<Block>,
    phis: Vec<Phi>,
    /// For each block, if there are frontiers.
    last_phis: Vec<Option<u32>>,
    /// The instructions of the phis are made together, from this one on.
    first_phi: u32,
}

impl<'c> Ssa<'c> {
    pub fn new(function: &Function, cfg: &'c Cfg, accesses: usize) -> Self {
        let (frontiers, joins, phis, last_phis) = Default::default();
        let (variables, values) = (Vec::with_capacity(function.slots.len()), Stacks::with_capacity(accesses));
        let effort = limits::effort(function.value_count());
        Ssa { cfg, effort, variables, values, frontiers, joins, phis, last_phis, first_phi: 0 }
    }

    /// Variables are numbered in their order. `writers` has the blocks that store to it, if others read it, and is
    /// left empty. Gives nothing if it would take too many phis.
    pub fn add_variable(&mut self, function: &Function, ty: Type, writers: &mut Vec<Block>) -> Option<()> {
        let variable = self.variables.len();
        self.variables.push(Variable { ty, values: Stack::EMPTY });
        writers.retain(|&block| block != Block::ENTRY);
        if !writers.is_empty() && self.frontiers.is_empty() {
            self.find_frontiers(function)?;
        }
        while let Some(block) = writers.pop() {
            self.effort = self.effort.checked_sub(1)?;
            for &join in self.joins.iter(self.frontiers[block.index()]) {
                let previous = self.last_phis[join.index()];
                let is_new = previous.is_none_or(|last| self.phis[last as usize].variable != variable);
                // Each operand of a wide phi may become a move.
                let extra_operands = if is_new { self.cfg.predecessors(join).len() - 2 } else { 0 };
                self.effort = self.effort.checked_sub(1 + 8 * extra_operands)?;
                if is_new {
                    self.last_phis[join.index()] = Some(self.phis.len() as u32);
                    self.phis.push(Phi { variable, block: join, previous, incoming: Stack::EMPTY, is_needed: false });
                    writers.push(join);
                }
            }
        }
        Some(())
    }

    /// Forgets the variables from this one on.
    pub fn truncate(&mut self, first: usize) {
        self.variables.truncate(first);
        while let Some(phi) = self.phis.pop_if(|phi| phi.variable >= first) {
            self.last_phis[phi.block.index()] = phi.previous;
        }
    }

    /// As Cooper, Harvey and Kennedy do it. If it gives up, no effort is left to use them.
    fn find_frontiers(&mut self, function: &Function) -> Option<()> {
        let cfg = self.cfg;
        self.frontiers.resize(function.block_count(), Stack::EMPTY);
        self.last_phis.resize(function.block_count(), None);
        for &join in cfg.order.iter().filter(|&&block| cfg.predecessors(block).len() > 1) {
            for mut block in cfg.predecessors(join).iter().copied() {
                while block != cfg.immediate_dominator(join)
                    && self.joins.top(self.frontiers[block.index()]) != Some(&join)
                {
                    self.effort = self.effort.checked_sub(1)?;
                    self.joins.push(&mut self.frontiers[block.index()], join);
                    block = cfg.immediate_dominator(block);
                }
            }
        }
        Some(())
    }

    /// After the last variable has been added.
    pub fn make_phis(&mut self, function: &mut Function) {
        self.first_phi = function.value_count() as u32;
        self.phis.iter().for_each(|phi| _ = function.create(op::PHI, self.variables[phi.variable].ty, &[], 0));
    }

    fn last_phi(&self, block: Block) -> Option<u32> {
        self.last_phis.get(block.index()).copied().flatten()
    }

    /// Blocks are entered and left in dominator order.
    #[inline]
    pub fn enter(&mut self, block: Block) {
        let mut next = self.last_phi(block);
        while let Some(index) = next {
            self.write(self.phis[index as usize].variable, block, Value(self.first_phi + index));
            next = self.phis[index as usize].previous;
        }
    }

    #[inline]
    pub fn leave(&mut self, function: &mut Function, block: Block) {
        for position in 0..if self.phis.is_empty() { 0 } else { function.operands(function.terminator(block)).len() } {
            let label = function.operands(function.terminator(block))[position];
            let mut next =
                (function[label].op == op::BLOCK_LABEL).then(|| self.last_phi(function.block_of(label))).flatten();
            while let Some(index) = next.map(|index| index as usize) {
                let value = self.current(function, self.phis[index].variable, block);
                self.values.push(&mut self.phis[index].incoming, (value, block));
                next = self.phis[index].previous;
            }
        }
    }

    #[inline]
    pub fn write(&mut self, variable: usize, block: Block, value: Value) {
        self.values.push(&mut self.variables[variable].values, (value, block));
    }

    #[inline]
    pub fn read(&mut self, function: &mut Function, variable: usize, block: Block) -> Value {
        let value = self.current(function, variable, block);
        self.need(value);
        value
    }

    #[inline]
    fn current(&mut self, function: &mut Function, variable: usize, block: Block) -> Value {
        let variable = &mut self.variables[variable];
        while let Some(&(value, home)) = self.values.top(variable.values) {
            if home == block || self.cfg.dominates(home, block) {
                return value;
            }
            self.values.pop(&mut variable.values);
        }
        function.undefined(variable.ty)
    }

    /// Gives the number of a phi that was not known to be needed.
    #[inline]
    fn need(&mut self, value: Value) -> Option<usize> {
        let index = value.0.wrapping_sub(self.first_phi) as usize;
        (!std::mem::replace(&mut self.phis.get_mut(index)?.is_needed, true)).then_some(index)
    }

    /// Fills and places the phis that are needed.
    pub fn finish(&mut self, function: &mut Function) {
        let mut pending = Vec::from_iter((0..self.phis.len()).filter(|&index| self.phis[index].is_needed));
        let mut values = Vec::new();
        while let Some(index) = pending.pop() {
            values.clear();
            values.extend(
                self.values.iter(self.phis[index].incoming).flat_map(|&(value, from)| [function.label(from), value]),
            );
            values.reverse();
            pending.extend(values.iter().step_by(2).filter_map(|&value| self.need(value)));
            function.set_operands(Value(self.first_phi + index as u32), &values);
        }
        for (block, &last) in (0..).map(Block).zip(&self.last_phis) {
            let own = std::iter::successors(last, |&index| self.phis[index as usize].previous);
            values.clear();
            values.extend(
                own.filter(|&index| self.phis[index as usize].is_needed).map(|index| Value(self.first_phi + index)),
            );
            if !values.is_empty() {
                values.reverse();
                function.prepend(block, &values);
            }
        }
    }
}
