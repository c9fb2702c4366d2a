//! What actions run on.

use smallvec::SmallVec;

use crate::{Op, Tables, Traits, Type, TypeId};

/// An operation on particular types.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Query {
    pub op: Op,
    /// `T` and `U`, or void where the operation has no such variable.
    pub types: [Type; 2],
    pub traits: Traits,
}

pub type Values<'t, M> = SmallVec<[<M as Machine<'t>>::Value; 8]>;

/// Carries out the steps of actions. A machine notes its first failure and goes on with undefined values.
pub trait Machine<'t> {
    type Value: Copy;
    /// A conditional or loop under construction.
    type Region;

    fn tables(&self) -> &'t Tables<'t>;
    fn pointer_in(&self, space: u32) -> Type;
    fn type_of(&self, value: Self::Value) -> Type;
    /// The bits of a constant that fits a register.
    fn known(&self, value: Self::Value) -> Option<u64>;
    /// Whether one instruction answers the query.
    fn has_instruction(&self, query: Query) -> bool;
    /// Reports a step whose types do not fit.
    fn ill_typed(&mut self, problem: String) -> Self::Value;

    /// The number, sign-extended or truncated, in each lane.
    fn int(&mut self, ty: Type, value: i64) -> Self::Value;
    fn real(&mut self, ty: Type, value: f64) -> Self::Value;
    fn undef(&mut self, ty: Type) -> Self::Value;
    /// The value, with some fixed bits in the place of poison.
    fn freeze(&mut self, value: Self::Value) -> Self::Value;
    fn apply(&mut self, query: Query, operands: &[Self::Value]) -> Self::Value;
    fn call(&mut self, routine: &'t str, result: Type, arguments: &[Self::Value]) -> Self::Value;
    /// A generic pointer to stack memory that fits the type.
    fn temporary(&mut self, ty: Type) -> Self::Value;

    /// A value from the parts that hold it, or a tuple from its results.
    fn compose(&mut self, ty: Type, parts: &[Self::Value]) -> Self::Value;
    /// A part of a value, which has type `ty`.
    fn part(&mut self, whole: Self::Value, index: usize, ty: Type) -> Self::Value;
    fn result(&mut self, tuple: Self::Value, index: usize) -> Self::Value;

    fn begin_if(&mut self, condition: Self::Value) -> Self::Region;
    fn begin_else(&mut self, region: &mut Self::Region);
    fn end_if(&mut self, region: Self::Region, values: [Self::Value; 2]) -> Self::Value;
    /// Also gives the value that the loop carries.
    fn begin_loop(&mut self, first: Self::Value) -> (Self::Region, Self::Value);
    fn end_loop(&mut self, region: Self::Region, next: Self::Value, again: Self::Value);

    /// A lane of a packed register that is at hand, since it was put in or taken out before.
    fn recall_lane(&self, _vector: Self::Value, _index: u32) -> Option<Self::Value> {
        None
    }

    fn remember_lane(&mut self, _vector: Self::Value, _index: u32, _lane: Self::Value) {}

    fn evaluate(&self, ty: TypeId, types: [Type; 2]) -> Type {
        match ty.index() {
            variable @ 0..2 => types[variable],
            _ => self.tables().evaluate(ty, types, &|space| self.pointer_in(space)),
        }
    }

    fn result_types(&self, query: Query) -> SmallVec<[Type; 8]> {
        self.tables().results(query.op).iter().map(|slot| self.evaluate(slot.ty, query.types)).collect()
    }

    /// Applies an operation whose types all follow from its operands.
    fn compute(&mut self, op: Op, operands: &[Self::Value]) -> Self::Value {
        let types =
            self.tables().bind(op, Type::VOID, |index| operands.get(index).map_or(Type::VOID, |&v| self.type_of(v)));
        self.apply(Query { op, types, traits: Traits::NONE }, operands)
    }

    /// Applies a conversion, its opposite or nothing, whichever leads to `to`.
    fn convert(&mut self, op: Op, to: Type, value: Self::Value) -> Self::Value {
        self.convert_with(Query { op, types: [to, self.type_of(value)], traits: Traits::NONE }, value)
    }

    fn convert_with(&mut self, query: Query, value: Self::Value) -> Self::Value {
        if query.types[0] == query.types[1] {
            return value;
        }
        let signature = self.tables().signature(query.op);
        let op = signature.opposite.filter(|_| !signature.relation.holds(query.types)).unwrap_or(query.op);
        self.apply(Query { op, ..query }, &[value])
    }
}
