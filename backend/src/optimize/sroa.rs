//! Scalar replacement of aggregates (SROA) and mem2reg, for stack variables that are only loaded and stored at constant
//! offsets. Their addresses go nowhere else, so no other thread or call can see them.
//!
//! A variable is cut wherever an access starts or ends, but for words that are mostly used whole. Each cell becomes an SSA variable of its own, with phis on the
//! iterated dominance frontier of its stores (Cytron et al.).

use std::ops::Range;

use tdgen_rules::Type;

use crate::analysis::pointers::{Bases, Derived};
use crate::ir::{Bits, Block, Cfg, Function, StackSlot, Value};
use crate::rules::{Context, RuleSet, Workspace};
use crate::support::diagnostic::Result;
use crate::support::limits;
use crate::target::{ORDERED, op};

/// An access that is not just one cell is put together as an integer of at most this many bytes.
const WIDEST_MIXED: u32 = 64;

#[derive(Clone)]
struct Access {
    value: Value,
    block: Block,
    slot: u32,
    bytes: Range<u32>,
    ty: Type,
}

struct Cell {
    offset: u32,
    end: u32,
    ty: Type,
    /// The blocks that store to it.
    writers: Vec<Block>,
    is_read_across_blocks: bool,
    /// Its values in the blocks that dominate the one being rewritten, and perhaps in some that no longer do.
    values: Vec<(Block, Value)>,
}

struct Promotion<'p> {
    function: &'p mut Function,
    cfg: &'p Cfg,
    cells: Vec<Cell>,
    /// What is left for placing phis, which can be quadratic.
    effort: usize,
    /// The dominance frontier of each block.
    frontiers: Vec<Vec<Block>>,
    /// The lifetime markers of promoted variables go too.
    is_marker_dead: Vec<bool>,
    /// For each promoted access, its cells and its offset.
    covered: Vec<(Range<u32>, u32)>,
    /// Each block's new phis, with their cells and their operands so far.
    phis: Vec<Vec<(usize, Value, Vec<Value>)>>,
}

/// Returns whether anything was promoted.
pub(super) fn promote_stack_variables(function: &mut Function, cfg: &Cfg) -> bool {
    let (mut accesses, _) = find_accesses(function, cfg);
    if accesses.is_empty() {
        return false;
    }
    accesses.sort_by_key(|access| access.slot);
    let mut promotion = Promotion {
        cells: Vec::new(),
        effort: limits::effort(function.value_count()),
        frontiers: vec![Vec::new(); function.block_count()],
        is_marker_dead: vec![false; function.value_count()],
        covered: vec![(0..0, 0); function.value_count()],
        phis: vec![Vec::new(); function.block_count()],
        function,
        cfg,
    };
    if promotion.find_frontiers().is_none() {
        return false;
    }
    let variables = accesses.chunk_by(|a, b| a.slot == b.slot);
    if variables.filter_map(|accesses| promotion.take_on(accesses)).count() == 0 {
        return false;
    }
    cfg.order.iter().for_each(|&block| promotion.rewrite(block));
    promotion.phis.iter().flatten().for_each(|(_, phi, operands)| promotion.function.set_operands(*phi, operands));
    function.resolve_all();
    true
}

/// Takes out each bound within a word that accesses of the whole word cross far more often than others end there.
/// `bounds` is sorted, and has each as often as it is used.
fn keep_words_whole<'a>(bounds: &mut Vec<u32>, accesses: impl Iterator<Item = &'a Access>) {
    const WORD: u32 = 4;
    if bounds.iter().all(|bound| bound % WORD == 0) {
        return;
    }
    let is_word = |access: &&Access| access.bytes.start.is_multiple_of(WORD) && access.bytes.len() == WORD as usize;
    let mut words: Vec<u32> = accesses.filter(is_word).map(|access| access.bytes.start).collect();
    words.sort_unstable();
    let count =
        |word: u32| words.partition_point(|&start| start <= word) - words.partition_point(|&start| start < word);
    let stays = |run: &&[u32]| run[0].is_multiple_of(WORD) || count(run[0] - run[0] % WORD) <= run.len();
    *bounds = bounds.chunk_by(|a, b| a == b).filter(stays).map(|run| run[0]).collect();
}

/// The accesses and lifetime markers of the variables whose addresses go nowhere else, in the order of `cfg`. Then
/// for each variable, a use that keeps it in memory, with the place of its address among the operands.
fn find_accesses(function: &Function, cfg: &Cfg) -> (Vec<Access>, Vec<Option<(Value, usize)>>) {
    if function.slots.is_empty() {
        return Default::default();
    }
    let bases = Bases::new(function, cfg.instructions(function));
    let instructions =
        cfg.order.iter().flat_map(|&block| function.body(block).iter().map(move |&value| (block, value)));
    let (mut accesses, mut escapes) = (Vec::new(), vec![None; function.slots.len()]);
    for (block, value) in instructions.filter(|&(_, value)| !bases.is_derived(value)) {
        let (inst, operands) = (&function[value], function.operands(value));
        for (position, &operand) in operands.iter().enumerate() {
            let Derived { base, offset } = bases.of(operand);
            if function[base].op != op::STACK_SLOT {
                continue;
            }
            let slot = function[base].data as u32;
            let ty = if inst.op == op::STORE { function[operands[0]].ty } else { inst.ty };
            let end = offset.and_then(|offset| u32::try_from(offset).ok()?.checked_add(ty.bytes()));
            match (inst.op, position, end.filter(|&end| u64::from(end) <= function.slots[slot as usize].size)) {
                (op::LIFETIME_START | op::LIFETIME_END, ..) => {
                    accesses.push(Access { value, block, slot, bytes: 0..0, ty })
                }
                (op::LOAD, 0, Some(end)) | (op::STORE, 1, Some(end)) if !inst.traits().has(ORDERED) => {
                    accesses.push(Access { value, block, slot, bytes: end - ty.bytes()..end, ty })
                }
                _ => _ = escapes[slot as usize].get_or_insert((value, position)),
            }
        }
    }
    accesses.retain(|access| escapes[access.slot as usize].is_none());
    (accesses, escapes)
}

/// Each variable that is left, with a use of it and the reason.
pub fn why_not_promoted(function: &Function, cfg: &Cfg) -> Vec<(StackSlot, Value, &'static str)> {
    let (mut accesses, escapes) = find_accesses(function, cfg);
    let reason = |user: Value, position| match (function[user].op, position) {
        (op::LOAD, _) | (op::STORE, 1) if function[user].traits().has(ORDERED) => "this access is volatile or atomic",
        (op::LOAD, _) | (op::STORE, 1) => "this access has no constant offset within it",
        (op::STORE, _) => "its address is stored here",
        (op::CALL | op::INLINE_ASM, _) => "its address is passed here",
        (op::PHI | op::SELECT, _) => "its address is one of several here",
        (op::MEMCPY | op::MEMMOVE | op::MEMSET, _) => "this copy or fill is too long, or of no constant length",
        _ => "its address is used here",
    };
    let escaping = function
        .slots
        .iter()
        .zip(escapes)
        .filter_map(|(&slot, escape)| escape.map(|(user, position)| (slot, user, reason(user, position))));
    accesses.retain(|access| !access.bytes.is_empty());
    accesses.sort_by_key(|access| access.slot);
    accesses.dedup_by_key(|access| access.slot);
    let costly = "promoting it would take too wide a value or too many phis, or is not done at this level";
    escaping.chain(accesses.iter().map(|access| (function.slots[access.slot as usize], access.value, costly))).collect()
}

impl Promotion<'_> {
    /// Decides to promote one variable, unless it needs too wide a value or too many phis.
    fn take_on(&mut self, all: &[Access]) -> Option<()> {
        let (first, accesses) = (self.cells.len(), all.iter().filter(|access| !access.bytes.is_empty()));
        self.cut(accesses.clone())?;
        let mut joins = Vec::new();
        if (first..self.cells.len()).try_for_each(|cell| self.place_phis(cell, &mut joins)).is_none() {
            joins.iter().for_each(|join| _ = self.phis[join.index()].pop());
            accesses.for_each(|access| self.covered[access.value.index()].0 = 0..0);
            self.cells.truncate(first);
            return None;
        }
        all.iter().for_each(|access| self.is_marker_dead[access.value.index()] = access.bytes.is_empty());
        Some(())
    }

    /// Makes the cells of one variable.
    fn cut<'a>(&mut self, accesses: impl Iterator<Item = &'a Access> + Clone) -> Option<()> {
        let mut bounds: Vec<u32> = accesses.clone().flat_map(|access| [access.bytes.start, access.bytes.end]).collect();
        bounds.sort_unstable();
        keep_words_whole(&mut bounds, accesses.clone());
        bounds.dedup();
        let span = |access: &Access| {
            bounds.partition_point(|&bound| bound <= access.bytes.start) - 1
                ..bounds.partition_point(|&bound| bound < access.bytes.end)
        };
        let mut types: Vec<Option<Type>> = vec![None; bounds.len().saturating_sub(1)];
        let is_exact = |access: &Access| {
            bounds[span(access).start] == access.bytes.start && bounds[span(access).end] == access.bytes.end
        };
        for access in accesses.clone().filter(|access| span(access).len() == 1 && is_exact(access)) {
            let ty = types[span(access).start].get_or_insert(access.ty);
            // Floats and pointers are kept as what they are, even if they are also copied as words.
            if access.ty.bits() > ty.bits() || access.ty.bits() == ty.bits() && ty.is_int() {
                *ty = access.ty;
            }
        }
        if accesses.clone().any(|access| {
            access.ty.bytes() > WIDEST_MIXED && (span(access).len() > 1 || types[span(access).start] != Some(access.ty))
        }) {
            return None;
        }
        // A wider access gives a meaning to the bits that a cell's own type leaves as padding.
        for cell in accesses.clone().filter(|access| span(access).len() > 1 || !is_exact(access)).flat_map(span) {
            types[cell].take_if(|ty| !ty.bits().is_multiple_of(8));
        }
        let first = self.cells.len();
        for (pair, ty) in bounds.windows(2).zip(types) {
            let word = Type::int(8 * (pair[1] - pair[0]).min(WIDEST_MIXED));
            self.cells.push(Cell {
                offset: pair[0],
                end: pair[1],
                ty: ty.unwrap_or(word),
                writers: vec![],
                is_read_across_blocks: false,
                values: vec![],
            });
        }
        for access in accesses {
            let cells = first + span(access).start..first + span(access).end;
            self.covered[access.value.index()] = (cells.start as u32..cells.end as u32, access.bytes.start);
            let is_store = self.function[access.value].op == op::STORE;
            for cell in self.cells[cells].iter_mut().filter(|cell| cell.writers.last() != Some(&access.block)) {
                // A store of a part keeps the rest.
                cell.is_read_across_blocks |= !is_store || !is_exact(access);
                cell.writers.extend(is_store.then_some(access.block));
            }
        }
        Some(())
    }

    /// As Cooper, Harvey and Kennedy do it.
    fn find_frontiers(&mut self) -> Option<()> {
        let cfg = self.cfg;
        for &join in cfg.order.iter().filter(|&&block| cfg.predecessors(block).len() > 1) {
            for mut block in cfg.predecessors(join).iter().copied() {
                while block != cfg.immediate_dominator(join) && self.frontiers[block.index()].last() != Some(&join) {
                    self.effort = self.effort.checked_sub(1)?;
                    self.frontiers[block.index()].push(join);
                    block = cfg.immediate_dominator(block);
                }
            }
        }
        Some(())
    }

    /// `joins` gets the block of each new phi.
    fn place_phis(&mut self, index: usize, joins: &mut Vec<Block>) -> Option<()> {
        let cell = &mut self.cells[index];
        while let Some(block) = cell.writers.pop().filter(|_| cell.is_read_across_blocks) {
            for &join in &self.frontiers[block.index()] {
                let is_new = self.phis[join.index()].last().is_none_or(|last| last.0 != index);
                // Each operand of a wide phi may become a move.
                let extra_operands = if is_new { self.cfg.predecessors(join).len() - 2 } else { 0 };
                self.effort = self.effort.checked_sub(1 + 8 * extra_operands)?;
                if is_new {
                    self.phis[join.index()].push((index, self.function.create(op::PHI, cell.ty, &[], 0), Vec::new()));
                    cell.writers.push(join);
                    joins.push(join);
                }
            }
        }
        Some(())
    }

    fn current(&mut self, cell: usize, block: Block) -> Value {
        let cell = &mut self.cells[cell];
        while cell.values.pop_if(|&mut (home, _)| !self.cfg.dominates(home, block)).is_some() {}
        cell.values.last().map_or_else(|| self.function.undefined(cell.ty), |&(_, value)| value)
    }

    fn rewrite(&mut self, block: Block) {
        let places = self.function.open(block);
        for &(cell, phi, _) in &self.phis[block.index()] {
            self.function.place(phi);
            self.cells[cell].values.push((block, phi));
        }
        for place in places {
            let value = self.function.at(place);
            let (Range { start, end }, offset) = self.covered[value.index()];
            let cells = start as usize..end as usize;
            self.function.stand_at(value);
            match self.function[value].op {
                _ if self.is_marker_dead[value.index()] => {}
                _ if cells.is_empty() => self.function.place(value),
                op::STORE => self.store(self.function.operands(value)[0], cells, offset, block),
                _ => {
                    let loaded = self.load(self.function[value].ty, cells, offset, block);
                    self.function.replace(value, loaded);
                }
            }
        }
        self.function.close(block);
        for successor in self.function.successors(block).collect::<Vec<_>>() {
            for index in 0..self.phis[successor.index()].len() {
                let value = self.current(self.phis[successor.index()][index].0, block);
                self.phis[successor.index()][index].2.extend([value, self.function.label(block)]);
            }
        }
    }

    /// A value's bits as another type, cut or extended with zeros.
    fn resize(&mut self, value: Value, to: Type) -> Value {
        let from = self.function[value].ty;
        let resize = if to.bits() < from.bits() { op::TRUNC } else { op::ZEXT };
        let steps = [(op::BITCAST, Type::int(from.bits())), (resize, Type::int(to.bits())), (op::BITCAST, to)];
        steps.into_iter().filter(|_| from != to).fold(value, |value, (op, ty)| {
            if self.function[value].ty == ty { value } else { self.function.append(op, ty, &[value], 0) }
        })
    }

    fn shift(&mut self, op: tdgen_rules::Op, value: Value, bytes: u32) -> Value {
        if bytes == 0 {
            return value;
        }
        let ty = self.function[value].ty;
        let distance = self.function.int(ty, i64::from(8 * bytes));
        self.function.append(op, ty, &[value, distance], 0)
    }

    /// The cells as one integer.
    fn join(&mut self, cells: Range<usize>, block: Block) -> Value {
        let start = self.cells[cells.start].offset;
        let (mut whole, word) =
            (self.current(cells.start, block), Type::int(8 * (self.cells[cells.end - 1].end - start)));
        for cell in cells.skip(1) {
            let piece = self.current(cell, block);
            let (low, piece) = (self.resize(whole, word), self.resize(piece, word));
            let high = self.shift(op::SHL, piece, self.cells[cell].offset - start);
            whole = self.function.append(op::OR, word, &[low, high], 0);
        }
        whole
    }

    fn store(&mut self, mut value: Value, cells: Range<usize>, offset: u32, block: Block) {
        let (start, bytes) = (self.cells[cells.start].offset, self.function[value].ty.bytes());
        let (size, is_one) = (self.cells[cells.end - 1].end - start, cells.len() == 1);
        if size != bytes {
            let (word, old) = (Type::int(8 * size), self.join(cells.clone(), block));
            let mut kept = Bits::signed(0, 8 * size);
            let outside = (0..size).filter(|byte| !(offset..offset + bytes).contains(&(start + byte)));
            outside.for_each(|byte| kept.place(8 * byte, &[0xff], 0, 8));
            let operands = [self.resize(old, word), self.function.constant(word, &kept.0)];
            let (rest, part) = (self.function.append(op::AND, word, &operands, 0), self.resize(value, word));
            let part = self.shift(op::SHL, part, offset - start);
            value = self.function.append(op::OR, word, &[rest, part], 0);
        } else if !is_one {
            value = self.resize(value, Type::int(8 * size));
        }
        for cell in cells {
            let low = self.shift(op::LSHR, value, self.cells[cell].offset - start);
            let piece = self.resize(low, self.cells[cell].ty);
            self.cells[cell].values.push((block, piece));
        }
    }

    fn load(&mut self, ty: Type, cells: Range<usize>, offset: u32, block: Block) -> Value {
        let (skipped, mut whole) = (offset - self.cells[cells.start].offset, self.join(cells, block));
        if skipped != 0 {
            let bits = self.resize(whole, Type::int(self.function[whole].ty.bits()));
            whole = self.shift(op::LSHR, bits, skipped);
        }
        self.resize(whole, ty)
    }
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
