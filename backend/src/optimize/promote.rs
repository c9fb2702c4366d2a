//! Moves stack variables into registers, if they are only loaded and stored at constant offsets.
//!
//! A variable is cut wherever an access starts or ends, and each cell becomes an SSA variable of its own.

use std::ops::Range;

use tdgen_rules::Type;

use crate::ir::{Block, Cfg, Function, Value};
use crate::limits;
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
    /// For each promoted access, its cells.
    covered: Vec<Range<u32>>,
    /// Each block's new phis, with their cells and their operands so far.
    phis: Vec<Vec<(usize, Value, Vec<Value>)>>,
}

/// Returns whether anything was promoted.
pub fn promote_stack_variables(function: &mut Function, cfg: &Cfg) -> bool {
    let mut accesses = find_accesses(function, cfg);
    accesses.sort_by_key(|access| access.slot);
    let (covered, phis) = (vec![0..0; if accesses.is_empty() { 0 } else { function.value_count() }], Vec::new());
    let mut promotion = Promotion { function, cfg, cells: Vec::new(), covered, phis };
    accesses.chunk_by(|a, b| a.slot == b.slot).for_each(|accesses| promotion.cut(accesses));
    if promotion.cells.is_empty() || promotion.place_phis().is_none() {
        return false;
    }
    cfg.order.iter().for_each(|&block| promotion.rewrite(block));
    promotion.phis.iter().flatten().for_each(|(_, phi, operands)| promotion.function.set_operands(*phi, operands));
    function.resolve_all();
    true
}

/// The accesses of the variables whose addresses go nowhere else, in the order of `cfg`.
fn find_accesses(function: &Function, cfg: &Cfg) -> Vec<Access> {
    if function.slots.is_empty() {
        return Vec::new();
    }
    let mut places: Vec<Option<(u32, i64)>> = vec![None; function.value_count()];
    let place = |places: &[Option<(u32, i64)>], value: Value| match function[value].op {
        op::STACK_SLOT => Some((function[value].data as u32, 0)),
        _ => places[value.index()],
    };
    let instructions =
        || cfg.order.iter().flat_map(|&block| function.body(block).iter().map(move |&value| (block, value)));
    for (_, value) in instructions() {
        places[value.index()] = match (function[value].op, function.operands(value)) {
            (op::ADDRSPACECAST, &[pointer]) => place(&places, pointer),
            (op::PTRADD, &[pointer, step]) => place(&places, pointer)
                .and_then(|(slot, offset)| Some((slot, offset.checked_add(function.known_signed(step)?)?))),
            _ => None,
        };
    }
    let (mut accesses, mut escapes) = (Vec::new(), vec![false; function.slots.len()]);
    for (block, value) in instructions().filter(|&(_, value)| places[value.index()].is_none()) {
        let (inst, operands) = (&function[value], function.operands(value));
        for (position, (slot, offset)) in
            operands.iter().enumerate().filter_map(|(position, &operand)| Some((position, place(&places, operand)?)))
        {
            let ty = if inst.op == op::STORE { function[operands[0]].ty } else { inst.ty };
            let is_inside = offset >= 0 && offset as u64 + u64::from(ty.bytes()) <= function.slots[slot as usize].size;
            if matches!((inst.op, position), (op::LOAD, 0) | (op::STORE, 1)) && is_inside && !inst.traits().has(ORDERED)
            {
                accesses.push(Access { value, block, slot, bytes: offset as u32..offset as u32 + ty.bytes(), ty });
            } else {
                escapes[slot as usize] = true;
            }
        }
    }
    accesses.retain(|access| !escapes[access.slot as usize]);
    accesses
}

impl Promotion<'_> {
    /// Makes the cells of one variable.
    fn cut(&mut self, accesses: &[Access]) {
        let mut bounds: Vec<u32> = accesses.iter().flat_map(|access| [access.bytes.start, access.bytes.end]).collect();
        bounds.sort_unstable();
        bounds.dedup();
        let span = |access: &Access| {
            bounds.partition_point(|&bound| bound < access.bytes.start)
                ..bounds.partition_point(|&bound| bound < access.bytes.end)
        };
        let mut types: Vec<Option<Type>> = vec![None; bounds.len() - 1];
        for access in accesses.iter().filter(|access| span(access).len() == 1) {
            let ty = types[span(access).start].get_or_insert(access.ty);
            // Floats and pointers are kept as what they are, even if they are also copied as words.
            if access.ty.bits() > ty.bits() || access.ty.bits() == ty.bits() && ty.is_int() {
                *ty = access.ty;
            }
        }
        if accesses.iter().any(|access| {
            access.ty.bytes() > WIDEST_MIXED && (span(access).len() > 1 || types[span(access).start] != Some(access.ty))
        }) {
            return;
        }
        let first = self.cells.len();
        for (pair, ty) in bounds.windows(2).zip(types) {
            let word = Type::int(8 * (pair[1] - pair[0]).min(WIDEST_MIXED));
            self.cells.push(Cell {
                offset: pair[0],
                ty: ty.unwrap_or(word),
                writers: vec![],
                is_read_across_blocks: false,
                values: vec![],
            });
        }
        for access in accesses {
            let cells = first + span(access).start..first + span(access).end;
            self.covered[access.value.index()] = cells.start as u32..cells.end as u32;
            for cell in self.cells[cells].iter_mut().filter(|cell| cell.writers.last() != Some(&access.block)) {
                match self.function[access.value].op {
                    op::STORE => cell.writers.push(access.block),
                    _ => cell.is_read_across_blocks = true,
                }
            }
        }
    }

    /// On the iterated dominance frontier of each cell's stores. Gives up where that would be quadratic.
    fn place_phis(&mut self) -> Option<()> {
        let mut effort = limits::effort(self.function.value_count());
        let (cfg, count) = (self.cfg, self.function.block_count());
        let mut frontiers = vec![Vec::new(); count];
        for &join in cfg.order.iter().filter(|&&block| cfg.predecessors(block).len() > 1) {
            for mut block in cfg.predecessors(join).iter().copied() {
                while block != cfg.immediate_dominator(join) && frontiers[block.index()].last() != Some(&join) {
                    effort = effort.checked_sub(1)?;
                    frontiers[block.index()].push(join);
                    block = cfg.immediate_dominator(block);
                }
            }
        }
        self.phis = vec![Vec::new(); count];
        for (index, cell) in self.cells.iter_mut().enumerate().filter(|(_, cell)| cell.is_read_across_blocks) {
            while let Some(block) = cell.writers.pop() {
                effort = effort.checked_sub(frontiers[block.index()].len())?;
                for &join in &frontiers[block.index()] {
                    if self.phis[join.index()].last().is_none_or(|last| last.0 != index) {
                        self.phis[join.index()].push((
                            index,
                            self.function.create(op::PHI, cell.ty, &[], 0),
                            Vec::new(),
                        ));
                        cell.writers.push(join);
                    }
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
            let cells = self.covered[value.index()].start as usize..self.covered[value.index()].end as usize;
            self.function.stand_at(value);
            match self.function[value].op {
                _ if cells.is_empty() => self.function.place(value),
                op::STORE => self.store(self.function.operands(value)[0], cells, block),
                _ => {
                    let loaded = self.load(self.function[value].ty, cells, block);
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
        let ty = self.function[value].ty;
        let distance = self.function.int(ty, i64::from(8 * bytes));
        if bytes == 0 { value } else { self.function.append(op, ty, &[value, distance], 0) }
    }

    fn store(&mut self, value: Value, cells: Range<usize>, block: Block) {
        let whole =
            if cells.len() > 1 { self.resize(value, Type::int(8 * self.function[value].ty.bytes())) } else { value };
        for cell in cells.clone() {
            let low = if cell == cells.start {
                whole
            } else {
                self.shift(op::LSHR, whole, self.cells[cell].offset - self.cells[cells.start].offset)
            };
            let piece = self.resize(low, self.cells[cell].ty);
            self.cells[cell].values.push((block, piece));
        }
    }

    fn load(&mut self, ty: Type, cells: Range<usize>, block: Block) -> Value {
        let (mut whole, word) = (self.current(cells.start, block), Type::int(8 * ty.bytes()));
        for cell in cells.clone().skip(1) {
            let piece = self.current(cell, block);
            let (low, piece) = (self.resize(whole, word), self.resize(piece, word));
            let high = self.shift(op::SHL, piece, self.cells[cell].offset - self.cells[cells.start].offset);
            whole = self.function.append(op::OR, word, &[low, high], 0);
        }
        self.resize(whole, ty)
    }
}
