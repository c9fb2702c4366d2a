//! Inlines `alwaysinline` functions and small library functions.
//!
//! Bodies are copied from the outside in, so the time is that of writing the result. What would recurse, or pass a
//! limit on growth, stays a call.

mod callees;
mod copy;
mod library_calls;

pub use callees::Callees;
use callees::{Callee, candidate};
use copy::Copier;
pub use library_calls::expose_library_calls;
use rustc_hash::FxHashMap;
use tdgen_rules::{Traits, Type};

use super::{join_blocks, tidy_control_flow};
use crate::diagnostic::Result;
use crate::ir::{Block, Cfg, Function, StackSlot, Symbol, Value};
use crate::target::{CONVENTIONS, op};
use crate::unit::{Needs, Unit};
use crate::{limits, read};

struct Inliner<'i, 'a> {
    unit: Unit<'i, 'a>,
    function: &'i mut Function,
    callees: &'i Callees,
    /// The calls from this value on have been paid for with the calls that they came from.
    first_copied: usize,
    budget: usize,
    /// Each callee's stack variables, and then its `byval` copies. No two calls of it run at once, so all share them.
    slots: FxHashMap<Symbol, Vec<Value>>,
    /// The block that has the terminator of each block that was cut at its calls.
    last_pieces: FxHashMap<Block, Block>,
}

/// Leaves `cfg` up to date.
pub fn inline_calls<'a>(
    unit: Unit<'_, 'a>,
    function: &mut Function,
    cfg: &mut Cfg,
    callees: &mut Callees,
    reader: &mut read::Scratch<'a>,
    needs: &mut Needs,
) -> Result<()> {
    if function.calls.is_empty() {
        return Ok(());
    }
    let mut has_work = false;
    for symbol in function.instructions().filter_map(|value| candidate(unit, function, value)) {
        callees.consider(unit, symbol, reader, needs)?;
        has_work |= callees.get(symbol).is_some();
    }
    if !has_work {
        return Ok(());
    }
    let budget = limits::INLINED_INSTRUCTIONS + limits::INLINING_GROWTH * function.instructions().count();
    let (first_copied, slots, last_pieces) = (function.value_count(), Default::default(), Default::default());
    Inliner { unit, function, callees, first_copied, budget, slots, last_pieces }.run();
    tidy_control_flow(function, cfg);
    join_blocks(function, cfg);
    Ok(())
}

impl Inliner<'_, '_> {
    fn run(&mut self) {
        let mut pending: Vec<Block> = self.function.layout.drain(..).rev().collect();
        while let Some(block) = pending.pop() {
            self.function.layout.push(block);
            pending.extend(self.cut(block).into_iter().rev());
        }
        let function = &mut *self.function;
        let phis: Vec<Value> = function.layout.iter().flat_map(|&block| function.phis(block)).copied().collect();
        for phi in phis {
            for index in (1..function.operands(phi).len()).step_by(2) {
                if let Some(&piece) = self.last_pieces.get(&function.block_of(function.operands(phi)[index])) {
                    function.operands_mut(phi)[index] = function.label(piece);
                }
            }
        }
        function.resolve_all();
    }

    /// Inlines the calls of one block, and gives the blocks that follow it now.
    fn cut(&mut self, block: Block) -> Vec<Block> {
        let (mut piece, mut added, callees) = (block, Vec::new(), self.callees);
        for place in self.function.open(block) {
            let value = self.function.at(place);
            let callee =
                candidate(self.unit, self.function, value).and_then(|symbol| Some((symbol, callees.get(symbol)?)));
            let cost = |callee: &Callee| if value.index() < self.first_copied { callee.size } else { 0 };
            let Some((symbol, callee)) = callee.filter(|(_, callee)| cost(callee) <= self.budget) else {
                self.function.place(value);
                continue;
            };
            self.budget -= cost(callee);
            piece = self.inline(value, (symbol, &callee.body), piece, &mut added);
            self.last_pieces.insert(block, piece);
        }
        self.function.close(piece);
        added
    }

    /// Ends `piece` with a branch to a copy of the callee, and starts the block that it returns to.
    fn inline(
        &mut self,
        call: Value,
        (symbol, callee): (Symbol, &Function),
        piece: Block,
        added: &mut Vec<Block>,
    ) -> Block {
        let (unit, caller) = (self.unit, &mut *self.function);
        let (types, local) = (&unit.module.types, unit.pointer(CONVENTIONS.local));
        let parameters = Unit { symbol, ..unit }.header().parameters.iter().map(|parameter| parameter.attributes);
        let by_value = parameters.enumerate().filter_map(|(index, attributes)| {
            let (size, natural) = attributes.by_value.map(|ty| (types.size(ty), types.alignment(ty)))?;
            let given = attributes.alignment.unwrap_or(natural);
            Some((index, StackSlot { size, alignment: given.max(natural) }, given))
        });
        caller.stand_at(call);
        let slots = self.slots.entry(symbol).or_insert_with(|| {
            let all = callee.slots.iter().copied().chain(by_value.clone().map(|(_, slot, _)| slot));
            all.map(|slot| caller.add_slot(slot, local)).collect()
        });
        let mut arguments = caller.operands(call)[1..].to_vec();
        for ((index, slot, declared), &copy) in by_value.zip(&slots[callee.slots.len()..]) {
            let known = caller.calls[caller[call].data as usize].arguments[index].alignment.unwrap_or(declared);
            let operands = [copy, arguments[index], caller.int(Type::I64, slot.size as i64)];
            caller.append(op::MEMCPY, Type::VOID, &operands, Traits::NONE.with_alignment(known.min(slot.alignment)).0);
            arguments[index] = caller.append(op::ADDRSPACECAST, caller[arguments[index]].ty, &[copy], 0);
        }
        let exit = caller.add_block();
        let branch = caller.append(op::BR, Type::VOID, &[caller.label(exit)], 0);
        caller.close(piece);
        let (blocks, returned) = Copier { callee, caller, arguments: &arguments, slots, exit }.copy();
        caller.set_operands(branch, &[caller.label(blocks[0])]);
        added.extend(blocks.into_iter().chain([exit]));
        caller.open(exit);
        if caller[call].ty != Type::VOID {
            caller.redefine(call, op::PHI, &returned, 0);
            caller.place(call);
        }
        exit
    }
}
