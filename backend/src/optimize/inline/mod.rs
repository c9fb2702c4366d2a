//! Replaces calls with copies of their callees, which have been optimized before.

mod library_calls;
mod policy;

pub use library_calls::{expose_library_calls, library_calls};
use policy::wanted_callee;
pub use policy::{Budget, Callee, Deferred, is_inline_candidate, passed_callees, wanted_callees, why_not_inlined};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdgen_rules::{Traits, Type};

use crate::ir::{Block, Copier, Function, StackSlot, Symbol, Value, join_blocks, tidy_control_flow};
use crate::rules::{Context, Workspace};
use crate::target::op;

/// Where a block comes from, which tells whether it may have calls to inline.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Own,
    /// A callee that has deferred some. They have been paid for with it.
    Unfinished,
    Finished,
}

struct Inliner<'i, 'a> {
    context: Context<'i, 'a>,
    function: &'i mut Function,
    callees: &'i FxHashMap<Symbol, Callee>,
    budget: &'i mut Budget,
    deferred: Option<&'i mut Deferred>,
    /// The blocks that are still to be cut and laid out, the next one last.
    pending: Vec<(Block, Origin)>,
    /// Each callee's stack variables, and then its `byval` copies. No two calls of it run at once, so all share them.
    slots: FxHashMap<Symbol, Vec<Value>>,
    /// The block that has the terminator of each block that was cut at its calls.
    last_pieces: FxHashMap<Block, Block>,
}

/// `callees` has those that can be inlined. With `deferred`, the large ones are noted there instead. Returns whether
/// any call was inlined.
pub fn inline_calls(
    context: Context,
    work: &mut Workspace,
    callees: &FxHashMap<Symbol, Callee>,
    budget: &mut Budget,
    deferred: Option<&mut Deferred>,
) -> bool {
    let Workspace { function, cfg, .. } = work;
    let (pending, slots, last_pieces) = Default::default();
    let mut inliner = Inliner { context, function, callees, budget, deferred, pending, slots, last_pieces };
    inliner.run();
    let (has_inlined, has_cut) = (!inliner.slots.is_empty(), !inliner.last_pieces.is_empty());
    if has_cut {
        tidy_control_flow(function, cfg);
        join_blocks(function, cfg);
    }
    has_inlined
}

impl Inliner<'_, '_> {
    fn run(&mut self) {
        self.pending.extend(self.function.layout.drain(..).rev().map(|block| (block, Origin::Own)));
        while let Some((block, origin)) = self.pending.pop() {
            self.function.layout.push(block);
            if origin != Origin::Finished {
                self.cut(block, origin);
            }
        }
        for index in 0..if self.last_pieces.is_empty() { 0 } else { self.function.layout.len() } {
            // The phi that takes a call's place names blocks that may have been cut later too.
            self.function.rename_predecessors(self.function.layout[index], |from| {
                self.last_pieces.get(&from).copied().unwrap_or(from)
            });
        }
        self.function.resolve_all();
    }

    /// Inlines the calls of one block.
    fn cut(&mut self, block: Block, origin: Origin) {
        let (mut piece, callees, first_new) = (block, self.callees, self.pending.len());
        for place in self.function.open(block) {
            let value = self.function.at(place);
            if self.function[value].op != op::CALL {
                self.function.place(value);
                continue;
            }
            let wanted =
                wanted_callee(self.context, self.function, value).and_then(|symbol| callees.get_key_value(&symbol));
            let is_due = |(_, callee): &(_, &Callee)| match self.function.calls[self.function[value].data as usize]
                .is_deferred
            {
                true => origin == Origin::Unfinished,
                false => origin == Origin::Own && callee.pays_at(self.function, value) && self.budget.spend(callee),
            };
            let mut wanted = wanted.filter(is_due);
            if let Some(deferred) = &mut self.deferred
                && wanted.take_if(|(_, callee)| deferred.take_on(callee)).is_some()
            {
                let call = self.function[value].data as usize;
                self.function.calls[call].is_deferred = true;
            }
            match wanted {
                Some((&symbol, callee)) if callee.is_straight() => self.splice(value, symbol, &callee.body),
                Some((&symbol, callee)) => {
                    piece = self.inline(value, symbol, callee, piece);
                    self.last_pieces.insert(block, piece);
                }
                None => self.function.place(value),
            }
        }
        self.function.close(piece);
        self.pending[first_new..].reverse();
    }

    /// Passes the arguments, and gives the copier for the callee's body.
    fn enter<'c>(&'c mut self, call: Value, symbol: Symbol, callee: &'c Function) -> Copier<'c> {
        let (context, caller) = (self.context, &mut *self.function);
        let (types, local) = (&context.module.types, context.pointer(self.context.target.conventions.local));
        let parameters = Context { symbol, ..context }.header().parameters.iter().map(|parameter| parameter.attributes);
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
        let mut arguments = SmallVec::<[Value; 8]>::from_slice(&caller.operands(call)[1..]);
        arguments.iter_mut().for_each(|argument| *argument = caller.resolve(*argument));
        for ((index, slot, declared), &copy) in by_value.zip(&slots[callee.slots.len()..]) {
            let known = caller.calls[caller[call].data as usize].arguments[index].alignment.unwrap_or(declared);
            let operands = [copy, arguments[index], caller.int(Type::I64, slot.size as i64)];
            caller.append(op::MEMCPY, Type::VOID, &operands, Traits::NONE.with_alignment(known.min(slot.alignment)).0);
            arguments[index] = caller.append(op::ADDRSPACECAST, caller[arguments[index]].ty, &[copy], 0);
        }
        let mut copier = Copier::into_caller(callee, caller);
        for value in (0..callee.value_count() as u32).map(Value) {
            match callee[value].op {
                op::ARGUMENT => copier.substitute(value, arguments[callee[value].data as usize]),
                op::STACK_SLOT => copier.substitute(value, slots[callee[value].data as usize]),
                _ => {}
            }
        }
        copier
    }

    /// Puts the instructions of a callee that has no branches in the call's place.
    fn splice(&mut self, call: Value, symbol: Symbol, callee: &Function) {
        let (mut copier, body) = (self.enter(call, symbol, callee), callee.body(Block::ENTRY));
        copier.copy_instructions(&body[..body.len() - 1]);
        if let Some(result) = callee.operands(body[body.len() - 1]).first().and_then(|&result| copier.operand(result)) {
            self.function.replace(call, result);
        }
    }

    /// Ends `piece` with a branch to a copy of the callee, and starts the block that it returns to.
    fn inline(&mut self, call: Value, symbol: Symbol, callee: &Callee, piece: Block) -> Block {
        let origin = if callee.has_deferred_calls { Origin::Unfinished } else { Origin::Finished };
        let mut copier = self.enter(call, symbol, &callee.body);
        let caller = copier.destination();
        let exit = caller.add_block();
        let branch = caller.append(op::BR, Type::VOID, &[caller.label(exit)], 0);
        caller.close(piece);
        let (blocks, mut returned) = (copier.copy_blocks(&callee.body.layout), Vec::new());
        let caller = &mut *self.function;
        for &block in &blocks {
            let ret = caller.terminator(block);
            if caller[ret].op == op::RET {
                returned.extend(caller.operands(ret).iter().flat_map(|&value| [value, caller.label(block)]));
                caller.redefine(ret, op::BR, &[caller.label(exit)], 0);
            }
        }
        caller.set_operands(branch, &[caller.label(blocks[0])]);
        self.pending.extend(blocks.into_iter().map(|block| (block, origin)).chain([(exit, Origin::Finished)]));
        caller.open(exit);
        if caller[call].ty != Type::VOID {
            caller.redefine(call, op::PHI, &returned, 0);
            caller.place(call);
        }
        exit
    }
}
