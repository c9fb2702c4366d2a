//! Rewrites a function by the rules of the tables, folding constants and merging equal values on the way.
//!
//! It runs in stages. Preparing and simplifying apply only the optional rules, and leave all types as they are. Legalizing
//! goes on until each instruction has a template and each value is in registers.

mod addresses;
mod assembly;
mod calls;
mod fold;
mod known_bits;
mod machine;
pub mod matcher;
mod parts;
mod refusal;
mod simplify;
mod structure;

use std::hash::{Hash, Hasher};

pub use assembly::{Constraint, constraints};
pub use fold::fold_bits;
use hashbrown::HashTable;
use rustc_hash::{FxHashMap, FxHasher};
pub use simplify::float_modes;
use smallvec::SmallVec;
use tdgen_rules::{Op, Properties, Role, RuleId, Traits, Type};

use crate::diagnostic::{Fault, Result};
use crate::ir::{Block, Cfg, Function, Value};
use crate::optimize::tidy_control_flow;
use crate::target::{TABLES, op};
use crate::unit::{Needs, Unit};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Leaves addresses as the source has them, for the passes that look at those.
    Prepare,
    Simplify,
    Legalize,
}

/// How far up the dominator tree a value moves to serve a second branch.
const HOISTED_LEVELS: usize = 8;

/// The pure values so far, each with its block and hash.
pub type Available = HashTable<(Value, Block, u32)>;

/// Where a block that has been rewritten can go.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exits {
    Nowhere,
    Only(Block),
    All,
}

struct Rewriter<'r, 'a> {
    unit: Unit<'r, 'a>,
    stage: Stage,
    function: &'r mut Function,
    cfg: &'r Cfg,
    needs: &'r mut Needs,
    available: &'r mut Available,
    /// How often each value was used before this stage, where that is known.
    uses: &'r [u32],
    /// The float modes of the function.
    modes: Traits,
    /// The instruction being rewritten.
    origin: Value,
    /// The block being read, and the one being filled. They differ once an expansion has branched.
    source: Block,
    block: Block,
    /// The blocks that expansions added, each after the block that it came from.
    added: Vec<(Block, Block)>,
    /// Values, each with the block that it leaves and the one that it moves to.
    hoisted: Vec<(Value, Block, Block)>,
    /// Each old phi that had to be taken apart, as it was, and what stands for it.
    split_phis: Vec<(Vec<Value>, Value)>,
    /// Values in a branch of an expansion are not available after it.
    open_branches: u32,
    depth: u32,
    fault: Option<Fault>,
}

/// Leaves `cfg` up to date.
pub fn rewrite(
    unit: Unit,
    stage: Stage,
    function: &mut Function,
    cfg: &mut Cfg,
    needs: &mut Needs,
    available: &mut Available,
    uses: &[u32],
) -> Result<()> {
    available.clear();
    available.shrink_to(2 * function.value_count(), |entry| spread(entry.2));
    let (source, block, modes) = (Block::ENTRY, Block::ENTRY, simplify::float_modes(unit));
    let (added, split_phis) = (Vec::new(), Vec::new());
    let rewriter = Rewriter {
        unit,
        stage,
        function,
        cfg,
        needs,
        available,
        uses,
        modes,
        source,
        block,
        added,
        split_phis,
        hoisted: Vec::new(),
        origin: Value(0),
        open_branches: 0,
        depth: 0,
        fault: None,
    };
    if rewriter.run()? {
        tidy_control_flow(function, cfg);
    }
    Ok(())
}

fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Rewriter<'_, '_> {
    /// Returns whether the control flow changed.
    fn run(mut self) -> Result<bool> {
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
            for place in self.function.open(block) {
                let value = self.function.at(place);
                self.function.stand_at(value);
                self.origin = value;
                let has_new_operands = self.function.resolve_operands(value);
                match self.function[value].op {
                    op::PHI => self.phi(value, &exits),
                    op::BR_IF => exits[block.index()] = self.branch(value),
                    _ => self.instruction(value, has_new_operands),
                }
                if let Some(fault) = self.fault.take() {
                    return Err(fault);
                }
            }
            self.function.close(self.block);
            last_pieces[block.index()] = self.block;
            changed |= exits[block.index()] != Exits::All;
        }
        self.function.layout.retain(|block| exits[block.index()] != Exits::Nowhere);
        self.finish_phis(&exits, &last_pieces);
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

    fn hoist(&mut self) {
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
            Some((only, _)) => {
                let only = self.share(only);
                self.function.replace(phi, only)
            }
            None if self.stage != Stage::Legalize || crate::target::is_register(self.function[phi].ty) => {
                self.function.place(phi)
            }
            None => {
                let parts = self.empty_phi(self.function[phi].ty);
                self.split_phis.push((self.function.operands(phi).to_vec(), parts));
                self.function.replace(phi, parts);
            }
        }
    }

    /// Fills the phis that were taken apart, and has all phis name the last piece of each predecessor.
    fn finish_phis(&mut self, exits: &[Exits], last_pieces: &[Block]) {
        for (operands, parts) in std::mem::take(&mut self.split_phis) {
            let live = operands
                .chunks_exact(2)
                .filter(|pair| exits[self.function.block_of(pair[1]).index()] != Exits::Nowhere);
            let mut incoming: Vec<Value> = live.flatten().copied().collect();
            incoming.iter_mut().for_each(|value| *value = self.function.resolve(*value));
            self.fill_phi(parts, &incoming);
        }
        if !self.added.is_empty() {
            let phis: Vec<Value> =
                self.function.layout.iter().flat_map(|&block| self.function.phis(block)).copied().collect();
            for phi in phis {
                for index in (1..self.function.operands(phi).len()).step_by(2) {
                    let from = self.function.block_of(self.function.operands(phi)[index]);
                    self.function.operands_mut(phi)[index] = self.function.label(last_pieces[from.index()]);
                }
            }
        }
    }

    fn branch(&mut self, branch: Value) -> Exits {
        let &[condition, then, otherwise] = self.function.operands(branch) else {
            unreachable!("a branch has two labels")
        };
        self.function.place(branch);
        let known = self.function.known(condition).or((self.function[condition].op == op::UNDEFINED).then_some(0));
        if known.is_none() && then != otherwise {
            if let (op::XOR, &[inner, one]) = (self.function[condition].op, self.function.operands(condition))
                && self.function.known(one) == Some(1)
            {
                self.function.set_operands(branch, &[inner, otherwise, then]);
            }
            return Exits::All;
        }
        let taken = if known == Some(0) { otherwise } else { then };
        self.function.redefine(branch, op::BR, &[taken], self.function[branch].data);
        Exits::Only(self.function.block_of(taken))
    }

    #[inline]
    fn instruction(&mut self, value: Value, has_new_operands: bool) {
        let op = self.function[value].op;
        if (self.stage, op) == (Stage::Legalize, op::PTRADD) {
            self.share_named_base(value);
        }
        let new = match (self.stage, TABLES.operation(op).role) {
            (Stage::Prepare | Stage::Simplify, _) => self.simplify(value),
            (Stage::Legalize, Role::Structural) => self.legalize_structure(value),
            (Stage::Legalize, Role::Intrinsic) => self.legalize_intrinsic(value),
            // Simplifying has done all that can be done with these operands.
            (Stage::Legalize, _)
                if !has_new_operands && self.is_legal_as_it_is(value, matcher::query_of(self.function, value)) =>
            {
                return self.function.place(value);
            }
            (Stage::Legalize, _) => self.rewrite_generic(value),
        };
        if new == value || self.fault.is_some() {
            return;
        }
        if self.function[value].ty != Type::TUPLE {
            return self.function.replace(value, new);
        }
        for (index, result) in self.function.results(value).enumerate() {
            let new = tdgen_rules::Machine::result(self, new, index);
            self.function.replace(result, new);
        }
    }

    fn rewrite_generic(&mut self, value: Value) -> Value {
        let operands = self.function.copy_operands(value);
        self.rewrite(matcher::query_of(self.function, value), &operands, Some(value))
    }

    /// Puts an instruction in the block, unless an equal one is available. `existing` is it, if it has been made.
    #[inline]
    fn keep(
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
        if !crate::target::properties(op).is_pure() {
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
        let mut entry = self.available.entry(spread(hash), is_equal, |entry| spread(entry.2));
        if let hashbrown::hash_table::Entry::Occupied(found) = &mut entry {
            let (equal, home, _) = found.get_mut();
            if cfg.dominates(*home, source) {
                return *equal;
            }
            // Neighbouring branches often work out the same base for their addresses.
            let is_worth_hoisting =
                self.stage == Stage::Simplify && crate::target::properties(op).has(Properties::HOISTED);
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

    fn keep_as_it_is(&mut self, value: Value) -> Value {
        let inst = self.function[value];
        if !crate::target::properties(inst.op).is_pure() {
            self.function.place(value);
            return value;
        }
        let (operands, results) = (self.function.copy_operands(value), self.result_types_of(value));
        self.keep((inst.op, inst.data, inst.rule), &results, &operands, Some(value))
    }

    fn result_types_of(&self, value: Value) -> SmallVec<[Type; 8]> {
        self.function.results(value).map(|result| self.function[result].ty).collect()
    }

    /// Notes the first failure. The caller goes on with the value that this returns.
    #[cold]
    fn fail(&mut self, message: String) -> Value {
        self.fault.get_or_insert(self.function.position.fault(message));
        self.nothing()
    }

    fn or_fail(&mut self, outcome: Result<Value>) -> Value {
        outcome.unwrap_or_else(|fault| {
            self.fault.get_or_insert(fault);
            self.nothing()
        })
    }

    fn nothing(&mut self) -> Value {
        self.function.undefined(Type::VOID)
    }
}
