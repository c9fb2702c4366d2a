//! Cuts variables into cells, and puts the values of accesses together from those.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};
use tdgen_rules::Type;

use super::accesses::Access;
use super::ssa::Ssa;
use crate::ir::{Bits, Block, Cfg, Function, Value};
use crate::support::stacks::{Stack, Stacks};
use crate::target::op;

/// An access that is not just one cell is put together as an integer of at most this many bytes.
const WIDEST_MIXED: u32 = 64;

type Bounds = SmallVec<[u32; 64]>;

struct Cell {
    offset: u32,
    end: u32,
    ty: Type,
    /// The blocks that store to it.
    writers: Stack,
    is_read_across_blocks: bool,
}

impl Cell {
    fn new(bytes: Range<u32>, ty: Type) -> Cell {
        Cell { offset: bytes.start, end: bytes.end, ty, writers: Stack::EMPTY, is_read_across_blocks: false }
    }
}

/// What becomes of an instruction. The default is that it stays.
#[derive(Clone, Default)]
struct Cover {
    /// Lifetime markers have no cells, and just go.
    is_promoted: bool,
    cells: Range<u32>,
    offset: u32,
}

pub struct Promotion<'p> {
    function: &'p mut Function,
    cfg: &'p Cfg,
    /// Each is the variable of its number in `ssa`.
    cells: Vec<Cell>,
    ssa: Ssa<'p>,
    writers: Stacks<Block>,
    /// For each value.
    covers: Vec<Cover>,
    blocks: Vec<Block>,
}

/// Takes out each bound within a word that accesses of the whole word cross far more often than others end there.
/// `bounds` is sorted, and has each as often as it is used.
fn keep_words_whole<'a>(bounds: &mut Bounds, accesses: impl Iterator<Item = &'a Access>) {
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

impl<'p> Promotion<'p> {
    pub fn new(function: &'p mut Function, cfg: &'p Cfg, accesses: usize) -> Self {
        let (cells, covers) =
            (Vec::with_capacity(function.slots.len()), vec![Cover::default(); function.value_count()]);
        let (ssa, writers) = (Ssa::new(function, cfg, accesses), Stacks::with_capacity(accesses));
        Promotion { function, cfg, cells, ssa, writers, covers, blocks: Vec::new() }
    }

    /// Decides to promote one variable, unless it needs too wide a value or too many phis.
    pub fn take_on(&mut self, accesses: &[Access]) -> Option<()> {
        let first = self.cells.len();
        self.cut(accesses.iter().filter(|access| !access.bytes.is_empty()))?;
        let added = self.cells[first..].iter().try_for_each(|cell| {
            self.blocks.clear();
            if cell.is_read_across_blocks {
                self.blocks.extend(self.writers.iter(cell.writers));
            }
            self.ssa.add_variable(self.function, cell.ty, &mut self.blocks)
        });
        if added.is_none() {
            self.cells.truncate(first);
            self.ssa.truncate(first);
        }
        added.map(|()| accesses.iter().for_each(|access| self.covers[access.value.index()].is_promoted = true))
    }

    /// Makes the cells of one variable.
    fn cut<'a>(&mut self, accesses: impl Iterator<Item = &'a Access> + Clone) -> Option<()> {
        let Some(Access { bytes, ty, .. }) = accesses.clone().next() else { return Some(()) };
        if accesses.clone().all(|access| access.bytes == *bytes && access.ty == *ty) {
            let only = self.cells.len();
            self.cells.push(Cell::new(bytes.clone(), *ty));
            accesses.for_each(|access| self.cover(access, only..only + 1, true));
            return Some(());
        }
        let mut bounds: Bounds = accesses.clone().flat_map(|access| [access.bytes.start, access.bytes.end]).collect();
        bounds.sort_unstable();
        keep_words_whole(&mut bounds, accesses.clone());
        bounds.dedup();
        // The cells of each access, and whether it covers them whole.
        let span = |access: &'a Access| {
            let first = bounds.partition_point(|&bound| bound <= access.bytes.start) - 1;
            let end = first + 1 + bounds[first + 1..].partition_point(|&bound| bound < access.bytes.end);
            (access, first..end, (bounds[first]..bounds[end]) == access.bytes)
        };
        let spans: SmallVec<[_; 16]> = accesses.map(span).collect();
        let mut types: SmallVec<[Option<Type>; 16]> = smallvec![None; bounds.len() - 1];
        for (access, cells, _) in spans.iter().filter(|(_, cells, is_exact)| cells.len() == 1 && *is_exact) {
            let ty = types[cells.start].get_or_insert(access.ty);
            // Floats and pointers are kept as what they are, even if they are also copied as words.
            if access.ty.bits() > ty.bits() || access.ty.bits() == ty.bits() && ty.is_int() {
                *ty = access.ty;
            }
        }
        let is_mixed = |access: &Access, cells: &Range<usize>| cells.len() > 1 || types[cells.start] != Some(access.ty);
        if spans.iter().any(|(access, cells, _)| access.ty.bytes() > WIDEST_MIXED && is_mixed(access, cells)) {
            return None;
        }
        // A wider access gives a meaning to the bits that a cell's own type leaves as padding.
        for (_, cells, _) in spans.iter().filter(|(_, cells, is_exact)| cells.len() > 1 || !is_exact) {
            types[cells.clone()].iter_mut().for_each(|ty| _ = ty.take_if(|ty| !ty.bits().is_multiple_of(8)));
        }
        let first = self.cells.len();
        for (pair, ty) in bounds.windows(2).zip(types) {
            let word = Type::int(8 * (pair[1] - pair[0]).min(WIDEST_MIXED));
            self.cells.push(Cell::new(pair[0]..pair[1], ty.unwrap_or(word)));
        }
        for (access, cells, is_exact) in spans {
            self.cover(access, first + cells.start..first + cells.end, is_exact);
        }
        Some(())
    }

    #[inline]
    fn cover(&mut self, access: &Access, cells: Range<usize>, is_exact: bool) {
        let own = cells.start as u32..cells.end as u32;
        self.covers[access.value.index()] = Cover { is_promoted: false, cells: own, offset: access.bytes.start };
        let is_store = self.function[access.value].op == op::STORE;
        for cell in &mut self.cells[cells] {
            if self.writers.top(cell.writers) != Some(&access.block) {
                // A store of a part keeps the rest.
                cell.is_read_across_blocks |= !is_store || !is_exact;
                if is_store {
                    self.writers.push(&mut cell.writers, access.block);
                }
            }
        }
    }

    pub fn rewrite(&mut self) {
        self.ssa.make_phis(self.function);
        for &block in &self.cfg.order {
            self.ssa.enter(block);
            if self.function.body(block).iter().any(|value| self.covers[value.index()].is_promoted) {
                self.function.open(block).for_each(|place| self.instruction(self.function.at(place), block));
                self.function.close(block);
            }
            self.ssa.leave(self.function, block);
        }
        self.ssa.finish(self.function);
    }

    #[inline]
    fn instruction(&mut self, value: Value, block: Block) {
        let Cover { is_promoted, ref cells, offset } = self.covers[value.index()];
        if !is_promoted {
            return self.function.place(value);
        }
        let cells = cells.start as usize..cells.end as usize;
        self.function.stand_at(value);
        match self.function[value].op {
            _ if cells.is_empty() => {}
            op::STORE => self.store(self.function.operands(value)[0], cells, offset, block),
            _ => {
                let loaded = self.load(self.function[value].ty, cells, offset, block);
                self.function.replace(value, loaded);
            }
        }
    }

    /// A value's bits as another type, cut or extended with zeros.
    fn resize(&mut self, value: Value, to: Type) -> Value {
        let from = self.function[value].ty;
        if from == to {
            return value;
        }
        let resize = if to.bits() < from.bits() { op::TRUNC } else { op::ZEXT };
        let steps = [(op::BITCAST, Type::int(from.bits())), (resize, Type::int(to.bits())), (op::BITCAST, to)];
        steps.into_iter().fold(value, |value, (op, ty)| {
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
            (self.ssa.read(self.function, cells.start, block), Type::int(8 * (self.cells[cells.end - 1].end - start)));
        for cell in cells.skip(1) {
            let piece = self.ssa.read(self.function, cell, block);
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
            self.ssa.write(cell, block, piece);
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
