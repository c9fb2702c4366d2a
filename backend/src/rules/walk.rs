//! Walks the blocks in dominator order, leaving out those that known branches cut off, and keeps the phis in step.

use std::sync::atomic::Ordering::Relaxed;

use crate::ir::{Block, Function, Value};
use crate::rules::{Builder, Stage};
use crate::support::diagnostic::Result;
use crate::support::limits;
use crate::target::op;

/// Where a block that has been rewritten can go.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exits {
    Nowhere,
    Only(Block),
    All,
}

impl<S: Stage> Builder<'_, '_, S> {
    /// Returns whether the control flow changed.
    pub(super) fn run(mut self) -> Result<bool> {
        let mut exits = vec![Exits::Nowhere; self.function.block_count()];
        let mut last_pieces: Vec<Block> = (0..self.function.block_count() as u32).map(Block).collect();
        let mut changed = self.cfg.order.len() != self.function.layout.len();
        for &block in &self.cfg.order {
            if block != Block::ENTRY && !self.can_enter(block, &exits) {
                changed = true;
                continue;
            }
            (self.source, self.block) = (block, block);
            exits[block.index()] = Exits::All;
            if let (false, &[from]) = (S::HAS_PARTS, self.cfg.predecessors(block))
                && let Some((condition, holds)) = self.function.condition_of_edge(last_pieces[from.index()], block)
            {
                self.numbers.conditions.insert(condition, (block, holds));
            }
            for place in self.function.open(block) {
                let value = self.function.at(place);
                self.function.stand_at(value);
                self.origin = value;
                let (has_new_operands, before) = (self.function.resolve_operands(value), self.function.size());
                match self.function[value].op {
                    op::PHI => self.phi(value, &exits),
                    op::BR_IF => exits[block.index()] = self.branch(value),
                    op::SWITCH => exits[block.index()] = self.switch(value),
                    _ => self.instruction(value, has_new_operands),
                }
                if let Some(fault) = self.fault.take() {
                    return Err(fault);
                }
                self.charge_since(before)?;
            }
            self.function.close(self.block);
            last_pieces[block.index()] = self.block;
            changed |= exits[block.index()] != Exits::All;
        }
        self.function.layout.retain(|block| exits[block.index()] != Exits::Nowhere);
        self.finish_phis(&exits, &last_pieces)?;
        self.hoist();
        changed |= !self.added.is_empty();
        self.function.insert_blocks(self.added);
        // Only phis can have used a value before it was replaced.
        for index in 0..self.function.layout.len() {
            let places = self
                .function
                .places(self.function.layout[index])
                .take(self.function.phis(self.function.layout[index]).len());
            places.for_each(|place| _ = self.function.resolve_operands(self.function.at(place)));
        }
        Ok(changed)
    }

    /// A few lines that move or divide the largest values could otherwise take all memory.
    #[inline]
    fn charge_since(&self, size: usize) -> Result<()> {
        let made = self.function.size() - size;
        if made < limits::LARGE_EXPANSION
            || self.context.expanded.fetch_add(made, Relaxed) + made <= limits::EXPANDED_STEPS
        {
            return Ok(());
        }
        let limit = limits::EXPANDED_STEPS;
        self.function.position.fail(format!("the module's operations on large values take more than {limit} steps"))
    }

    /// Whether control may come along an edge. An edge from a block that is still to come may be taken.
    fn is_open(&self, from: Block, to: Block, exits: &[Exits]) -> bool {
        match self.cfg.rank(from) < self.cfg.rank(to) {
            true => [Exits::All, Exits::Only(to)].contains(&exits[from.index()]),
            false => self.cfg.is_reachable(from),
        }
    }

    fn can_enter(&self, block: Block, exits: &[Exits]) -> bool {
        let enters = |&from: &Block| self.is_open(from, block, exits) && !self.cfg.dominates(block, from);
        exits[self.cfg.immediate_dominator(block).index()] != Exits::Nowhere
            && self.cfg.predecessors(block).iter().any(enters)
    }

    fn phi(&mut self, phi: Value, exits: &[Exits]) {
        let open = || {
            self.function.incoming(phi).filter(|&(value, from)| value != phi && self.is_open(from, self.source, exits))
        };
        let known = open().find(|&(_, from)| self.cfg.rank(from) < self.cfg.rank(self.source));
        match known.filter(|&(first, _)| open().all(|(value, _)| value == first)) {
            Some((only, _)) => self.replace(phi, only),
            None if !S::HAS_PARTS || self.target.is_register(self.function[phi].ty) => self.function.place(phi),
            None => {
                let parts = self.empty_phi(self.function[phi].ty);
                self.split_phis.push((self.function.operands(phi).to_vec(), parts));
                self.function.replace(phi, parts);
            }
        }
    }

    /// Fills the phis that were taken apart, and has all phis name the last piece of each predecessor.
    fn finish_phis(&mut self, exits: &[Exits], last_pieces: &[Block]) -> Result<()> {
        for (operands, parts) in std::mem::take(&mut self.split_phis) {
            let live = operands
                .chunks_exact(2)
                .filter(|pair| exits[self.function.block_of(pair[1]).index()] != Exits::Nowhere);
            let mut incoming: Vec<Value> = live.flatten().copied().collect();
            incoming.iter_mut().for_each(|value| *value = self.function.resolve(*value));
            let before = self.function.size();
            self.fill_phi(parts, &incoming);
            self.function.stand_at(parts);
            self.charge_since(before)?;
        }
        for index in 0..if self.added.is_empty() { 0 } else { self.function.layout.len() } {
            self.function.rename_predecessors(self.function.layout[index], |from| last_pieces[from.index()]);
        }
        Ok(())
    }

    fn branch(&mut self, branch: Value) -> Exits {
        let &[condition, then, otherwise] = self.function.operands(branch) else {
            unreachable!("a branch has two labels")
        };
        self.function.place(branch);
        let (condition, then, otherwise) = match (self.function[condition].op, self.function.operands(condition)) {
            (op::XOR, &[inner, one]) if self.function.known(one) == Some(1) => (inner, otherwise, then),
            _ => (condition, then, otherwise),
        };
        let known = self.known_condition(condition).or((self.function[condition].op == op::UNDEFINED).then_some(false));
        if known.is_none() && then != otherwise {
            self.function.set_operands(branch, &[condition, then, otherwise]);
            return Exits::All;
        }
        self.only_exit(branch, if known == Some(false) { otherwise } else { then })
    }

    /// Whether a condition holds here, if it is constant or a branch on it has led here.
    pub fn known_condition(&self, condition: Value) -> Option<bool> {
        let decided =
            || self.numbers.conditions.get(&condition).filter(|(block, _)| self.cfg.dominates(*block, self.source));
        self.function.known(condition).map(|bit| bit == 1).or_else(|| decided().map(|&(_, holds)| holds))
    }

    fn switch(&mut self, switch: Value) -> Exits {
        self.function.place(switch);
        let (function, operands) = (&*self.function, self.function.operands(switch));
        let Some(key) = function.limbs(operands[0]) else { return Exits::All };
        let taken = match function[switch].data {
            // An index past the end leads to a default that cannot be reached.
            Function::TABLE => operands[1 + (key[0] as usize).min(operands.len() - 2)],
            _ => {
                let case = operands[2..].chunks_exact(2).find(|case| function.limbs(case[0]) == Some(key));
                case.map_or(operands[1], |case| case[1])
            }
        };
        self.only_exit(switch, taken)
    }

    fn only_exit(&mut self, terminator: Value, label: Value) -> Exits {
        self.has_cut_edges = true;
        self.function.redefine(terminator, op::BR, &[label], self.function[terminator].data & Function::NO_UNROLLING);
        Exits::Only(self.function.block_of(label))
    }
}
