//! Dominator-based value numbering: a pure instruction is dropped if an equal one dominates it.

use std::hash::{Hash, Hasher};

use hashbrown::HashTable;
use rustc_hash::{FxHashMap, FxHasher};
use tdgen_rules::{Op, Properties, RuleId, Type};

use crate::ir::{Block, Cfg, Function, Value};
use crate::rules::{Builder, Stage};

/// How far up the dominator tree a value moves to serve a second branch.
const HOISTED_LEVELS: usize = 8;

#[derive(Default)]
pub struct ValueNumbers {
    /// The pure values so far, each with its block and hash.
    values: HashTable<(Value, Block, u32)>,
    /// The lanes of packed registers, each with its block.
    lanes: FxHashMap<(Value, u32), (Value, Block)>,
    /// The conditions that hold or fail in a block, as its only predecessor branches on them.
    pub(super) conditions: FxHashMap<Value, (Block, bool)>,
}

impl ValueNumbers {
    /// Clearing takes time by capacity, which one huge function must not leave to all the others.
    pub fn reset(&mut self, value_count: usize) {
        let most = 2 * value_count.max(256);
        self.values.clear();
        self.values.shrink_to(most, |entry| spread(entry.2));
        self.values.reserve(value_count / 2, |entry| spread(entry.2));
        self.conditions.clear();
        self.conditions.shrink_to(most);
        self.lanes.clear();
        self.lanes.shrink_to(most);
    }

    #[inline]
    pub fn lane(&self, vector: Value, index: u32, cfg: &Cfg, user: Block) -> Option<Value> {
        self.lanes.get(&(vector, index)).filter(|(_, home)| cfg.dominates(*home, user)).map(|&(lane, _)| lane)
    }

    #[inline]
    pub fn add_lane(&mut self, vector: Value, index: u32, lane: Value, home: Block) {
        self.lanes.insert((vector, index), (lane, home));
    }
}

fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<S: Stage> Builder<'_, '_, S> {
    /// Puts an instruction in the block, unless an equal one is available. `existing` is it, if it has been made.
    #[inline]
    pub fn emit(
        &mut self,
        (op, data, rule): (Op, u64, RuleId),
        results: &[Type],
        operands: &[Value],
        existing: Option<Value>,
    ) -> Value {
        let (function, cfg, source) = (&mut *self.function, self.cfg, self.source);
        let ty = if results.len() > 1 { Type::TUPLE } else { results.first().copied().unwrap_or_default() };
        let place = |function: &mut Function| {
            let value = existing.unwrap_or_else(|| function.create_with_results(op, results, operands, data));
            function[value].rule = rule;
            function.place(value);
            value
        };
        if !self.target.properties(op).is_pure() {
            return place(function);
        }
        let mut hasher = FxHasher::default();
        (op, ty, data).hash(&mut hasher);
        operands.iter().for_each(|operand| operand.hash(&mut hasher));
        let hash = hasher.finish() as u32;
        let is_equal = |&(other, _, other_hash): &(Value, Block, u32)| {
            let inst = &function[other];
            (other_hash, inst.op, inst.ty, inst.data) == (hash, op, ty, data)
                && function.operands(other).iter().eq(operands)
                && (ty != Type::TUPLE
                    || function.results(other).map(|result| function[result].ty).eq(results.iter().copied()))
        };
        let mut entry = self.numbers.values.entry(spread(hash), is_equal, |entry| spread(entry.2));
        // A debugger can stop only at a line that has instructions of its own.
        if let hashbrown::hash_table::Entry::Occupied(found) = &mut entry
            && !(self.context.module.describes_variables && function[found.get().0].debug != function.debug)
        {
            let (equal, home, _) = found.get_mut();
            if cfg.dominates(*home, source) {
                return *equal;
            }
            // Neighbouring branches often work out the same base for their addresses.
            let is_worth_hoisting =
                self.stage.hoists() && !self.has_cut_edges && self.target.properties(op).has(Properties::HOISTED);
            let dominators = std::iter::successors(Some(source), |&block| Some(cfg.immediate_dominator(block)));
            if let Some(common) = dominators
                .take(if is_worth_hoisting { HOISTED_LEVELS } else { 0 })
                .find(|&block| cfg.dominates(block, *home))
            {
                self.hoisted.push((*equal, std::mem::replace(home, common), common));
                return *equal;
            }
        }
        let value = place(function);
        if self.open_branches == 0 {
            entry.insert((value, source, hash));
        }
        value
    }

    pub fn emit_unchanged(&mut self, value: Value) -> Value {
        let inst = self.function[value];
        if !self.target.properties(inst.op).is_pure() {
            self.function.place(value);
            return value;
        }
        let (operands, key) = (self.function.copy_operands(value), (inst.op, inst.data, inst.rule));
        match inst.ty {
            Type::TUPLE => self.emit(key, &self.result_types_of(value), &operands, Some(value)),
            ty => self.emit(key, &[ty], &operands, Some(value)),
        }
    }

    /// Moves the values that serve several branches to their new blocks.
    pub fn hoist(&mut self) {
        let homes: FxHashMap<Value, Block> = self.hoisted.iter().map(|&(value, _, to)| (value, to)).collect();
        let mut changed: Vec<Block> = self.hoisted.iter().flat_map(|&(_, from, to)| [from, to]).collect();
        changed.sort_unstable();
        changed.dedup();
        // Operands were hoisted before their users.
        self.hoisted.retain(|(value, _, to)| homes[value] == *to);
        self.hoisted.sort_by_key(|&(.., to)| to);
        let mut arrivals = self.hoisted.iter().peekable();
        for block in changed {
            let (terminator, places) = (self.function.terminator(block), self.function.open(block));
            for place in places.start..places.end - 1 {
                if !homes.contains_key(&self.function.at(place)) {
                    self.function.place(self.function.at(place));
                }
            }
            while let Some(&(value, ..)) = arrivals.next_if(|&&(.., to)| to == block) {
                self.function.place(value);
            }
            self.function.place(terminator);
            self.function.close(block);
        }
    }
}
