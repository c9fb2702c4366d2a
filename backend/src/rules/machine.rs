//! Builds what the actions ask for.

use tdgen_rules::{Machine, Query, Tables, Traits, Type};

use crate::ir::{Bits, Block, StackSlot, Value, floats};
use crate::rules::{Builder, Stage};
use crate::target::op;

impl<S: Stage> Builder<'_, '_, S> {
    /// Ends the block being filled, and starts another.
    fn go_on(&mut self, terminator: tdgen_rules::Op, operands: &[Value], next: Block) {
        self.function.append(terminator, Type::VOID, operands, 0);
        self.function.close(self.block);
        self.function.open(next);
        self.added.push((self.source, next));
        self.block = next;
    }

    fn jump(&mut self, to: Block, next: Block) -> Value {
        let from = self.function.label(self.block);
        self.go_on(op::BR, &[self.function.label(to)], next);
        from
    }
}

pub struct Region {
    /// A conditional's second arm, or a loop's body.
    block: Block,
    after: Block,
    /// Where the first arm ends, or where the loop is entered from.
    from: Value,
    /// What a loop carries, and its first value.
    carried: [Value; 2],
}

impl<S: Stage> Machine<'static> for Builder<'_, '_, S> {
    type Value = Value;
    type Region = Region;

    #[inline]
    fn tables(&self) -> &'static Tables<'static> {
        &self.target.tables
    }

    fn pointer_in(&self, space: u32) -> Type {
        self.context.pointer(space)
    }

    #[inline]
    fn type_of(&self, value: Value) -> Type {
        self.function[value].ty
    }

    #[inline]
    fn known(&self, value: Value) -> Option<u64> {
        self.function.known(value)
    }

    fn has_instruction(&self, query: Query) -> bool {
        self.target.lowering(query, |features| self.context.subtarget.has(features)).is_some()
    }

    fn ill_typed(&mut self, problem: String) -> Value {
        self.fail(format!("the target's rules are ill-typed here: {problem}"))
    }

    #[inline]
    fn int(&mut self, ty: Type, value: i64) -> Value {
        self.function.int(ty, value)
    }

    fn real(&mut self, ty: Type, value: f64) -> Value {
        match floats::from_double(ty.element(), value) {
            Some(bits) => self.function.splat_constant(ty, &Bits::of(bits).0),
            None => self.ill_typed(format!("{ty:?} has no constants")),
        }
    }

    fn undef(&mut self, ty: Type) -> Value {
        self.function.undefined(ty)
    }

    fn freeze(&mut self, value: Value) -> Value {
        if self.function.limbs(value).is_some() {
            return value;
        }
        let frozen = self.function.create(op::FREEZE, self.type_of(value), &[value], 0);
        S::instruction(self, frozen, true)
    }

    #[inline]
    fn apply(&mut self, query: Query, operands: &[Value]) -> Value {
        self.rewrite(query, operands, None)
    }

    fn call(&mut self, routine: &'static str, result: Type, arguments: &[Value]) -> Value {
        let name = self.function.add_text(|text| text.extend(routine.bytes()));
        let call = self.function.create(op::ROUTINE_CALL, result, arguments, name);
        S::instruction(self, call, true)
    }

    fn temporary(&mut self, ty: Type) -> Value {
        let slot = StackSlot { size: ty.bytes().into(), alignment: Traits::MAX_ALIGNMENT.into() };
        let slot = self.function.add_slot(slot, self.pointer_in(self.target.conventions.local));
        self.convert(op::ADDRSPACECAST, self.pointer_in(self.target.conventions.generic), slot)
    }

    fn compose(&mut self, ty: Type, parts: &[Value]) -> Value {
        // A narrow constant stays one, so that it goes on folding.
        match (parts.len() == 1 && ty.is_int()).then(|| self.function.known(parts[0])).flatten() {
            Some(bits) => self.function.small_constant(ty, bits),
            None => self.function.create(op::PARTS, ty, parts, 0),
        }
    }

    #[inline]
    fn part(&mut self, whole: Value, index: usize, ty: Type) -> Value {
        self.part_of(whole, index, ty)
    }

    fn result(&mut self, tuple: Value, index: usize) -> Value {
        match self.function[tuple].op {
            op::UNDEFINED => tuple,
            op::PARTS => self.function.operands(tuple)[index],
            _ => Value(tuple.0 + 1 + index as u32),
        }
    }

    #[inline]
    fn recall_lane(&self, vector: Value, index: u32) -> Option<Value> {
        self.numbers.lane(vector, index, self.cfg, self.source)
    }

    #[inline]
    fn remember_lane(&mut self, vector: Value, index: u32, lane: Value) {
        // Once it is packed, an undefined lane has the bits that it got.
        if self.open_branches == 0 && self.function[lane].op != op::UNDEFINED {
            self.numbers.add_lane(vector, index, lane, self.source);
        }
    }

    fn begin_if(&mut self, condition: Value) -> Region {
        let [then, otherwise, after] = [(); 3].map(|()| self.function.add_block());
        self.go_on(op::BR_IF, &[condition, self.function.label(then), self.function.label(otherwise)], then);
        self.open_branches += 1;
        Region { block: otherwise, after, from: condition, carried: [condition; 2] }
    }

    fn begin_else(&mut self, region: &mut Region) {
        region.from = self.jump(region.after, region.block);
    }

    fn end_if(&mut self, region: Region, [then, otherwise]: [Value; 2]) -> Value {
        let from = self.jump(region.after, region.after);
        self.open_branches -= 1;
        let phi = self.empty_phi(self.type_of(then));
        self.fill_phi(phi, &[then, region.from, otherwise, from]);
        phi
    }

    fn begin_loop(&mut self, first: Value) -> (Region, Value) {
        let [block, after] = [(); 2].map(|()| self.function.add_block());
        let (from, phi) = (self.jump(block, block), self.empty_phi(self.type_of(first)));
        (Region { block, after, from, carried: [phi, first] }, phi)
    }

    fn end_loop(&mut self, Region { block, after, from, carried: [phi, first] }: Region, next: Value, again: Value) {
        self.fill_phi(phi, &[first, from, next, self.function.label(self.block)]);
        self.go_on(op::BR_IF, &[again, self.function.label(block), self.function.label(after)], after);
    }
}
