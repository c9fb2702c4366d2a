//! reg2mem for the values that a region defines and other code uses, so that each copy can store its own.

use rustc_hash::FxHashMap;
use tdgen_rules::{Kind, Traits, Type};

use super::Region;
use crate::ir::{Block, Function, StackSlot, Value};
use crate::rules::Context;
use crate::target::op;

/// The region of each block and value that is in one.
struct Homes {
    blocks: Vec<Option<u32>>,
    values: Vec<Option<u32>>,
}

impl Homes {
    fn new(function: &Function, regions: &[Region]) -> Homes {
        let mut homes =
            Homes { blocks: vec![None; function.block_count()], values: vec![None; function.value_count()] };
        for (region, number) in regions.iter().zip(0..) {
            for &block in &region.blocks {
                homes.blocks[block.index()] = Some(number);
                let results = function.body(block).iter().flat_map(|&value| function.results(value));
                results.for_each(|result| homes.values[result.index()] = Some(number));
            }
        }
        homes
    }

    /// The region that a value leaves to be used in this block.
    fn left_by(&self, value: Value, user: Block) -> Option<u32> {
        self.values.get(value.index()).copied().flatten().filter(|&home| self.blocks[user.index()] != Some(home))
    }
}

/// The block in which an operand is needed. For a phi that is its predecessor.
fn needed_in(function: &Function, block: Block, user: Value, index: usize) -> Block {
    if function[user].op == op::PHI { function.block_of(function.operands(user)[index | 1]) } else { block }
}

/// First drops each region that a value leaves which no one access can hold.
pub fn demote_escaping(context: Context, function: &mut Function, regions: &mut Vec<Region>) {
    let (homes, mut escapes) = (Homes::new(function, regions), Vec::new());
    let mut can_demote = vec![true; regions.len()];
    for &block in &function.layout {
        for &user in function.body(block) {
            for (index, &value) in function.operands(user).iter().enumerate() {
                let place = needed_in(function, block, user, index);
                let Some(home) = homes.left_by(value, place) else { continue };
                let ty = function[value].ty;
                can_demote[home as usize] &=
                    !ty.is_aggregate() && matches!(ty.kind(), Kind::Int | Kind::Float | Kind::Pointer);
                escapes.push((home, user, index, place));
            }
        }
    }
    escapes.retain(|&(home, ..)| can_demote[home as usize]);
    let mut verdicts = can_demote.into_iter();
    regions.retain(|_| verdicts.next() == Some(true));

    let (local, traits) = (context.pointer(context.target.conventions.local), Traits::NONE.with_alignment(1).0);
    let mut slots = FxHashMap::<Value, Value>::default();
    // The loads that go before each instruction.
    let mut loads = FxHashMap::<Value, Vec<Value>>::default();
    for (_, user, index, place) in escapes {
        let (value, ty) = (function.operands(user)[index], function[function.operands(user)[index]].ty);
        let before = if function[user].op == op::PHI { function.terminator(place) } else { user };
        function.stand_at(before);
        let slot = *slots
            .entry(value)
            .or_insert_with(|| function.add_slot(StackSlot { size: ty.bytes().into(), alignment: 1 }, local));
        let load = function.create(op::LOAD, ty, &[slot], traits);
        function.operands_mut(user)[index] = load;
        loads.entry(before).or_default().push(load);
    }
    for index in 0..if slots.is_empty() { 0 } else { function.layout.len() } {
        // A store waits for the next instruction that is no phi.
        let (block, mut unstored) = (function.layout[index], Vec::<Value>::new());
        for place in function.open(block) {
            let value = function.at(place);
            function.stand_at(value);
            if function[value].op != op::PHI {
                unstored
                    .drain(..)
                    .for_each(|result| _ = function.append(op::STORE, Type::VOID, &[result, slots[&result]], traits));
            }
            loads.remove(&value).into_iter().flatten().for_each(|load| function.place(load));
            function.place(value);
            if homes.blocks[block.index()].is_some() {
                unstored.extend(function.results(value).filter(|result| slots.contains_key(result)));
            }
        }
        function.close(block);
    }
}
