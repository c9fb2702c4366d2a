//! Each kind of action, once. None looks at which operation it is working on.

pub mod access;
pub mod bits;
mod expand;
pub mod lanes;

pub use expand::{expand, is_contextual, needs_parts};

use crate::{Action, Machine, Query, Shape, Type, TypeId, Values};

/// Carries out an action that leads to other queries. `names` are the operands, or what a pattern bound.
pub fn perform<'t, M: Machine<'t>>(m: &mut M, action: Action, query: Query, names: &[M::Value]) -> M::Value {
    match action {
        Action::Expand(node) => {
            let results = m.result_types(query);
            expand(m, node, query, &results, names)
        }
        Action::Widen(variable, to) => widen(m, query, variable as usize, to, names),
        Action::Split => split(m, query, names),
        Action::Scalarize(lanes) => lanes::piecewise(m, query, lanes.into(), names),
        Action::Bitcast => {
            let ints = Type::int(query.types[0].bits());
            retyped(m, query, 0, ints, names, |m, _, to, value| bits::bitcast(m, to, value))
        }
        Action::Chunk => access::chunk(m, query, names),
        Action::Reduce(op) => lanes::reduce(m, Query { op, ..query }, names),
        _ => m.ill_typed("this action does not apply to an operation".into()),
    }
}

fn widen<'t, M: Machine<'t>>(m: &mut M, query: Query, variable: usize, to: TypeId, operands: &[M::Value]) -> M::Value {
    let to = m.evaluate(to, query.types);
    let traits = query.traits & m.tables().survive_widening;
    retyped(m, Query { traits, ..query }, variable, to, operands, |m, slot, to, value| match slot.widen_by {
        Some(op) => m.convert(op, to, value),
        None => m.ill_typed(format!("`{}` does not say how it is widened", m.tables().name(query.op))),
    })
}

/// Applies the operation with one type variable changed, converting the operands and results of that type.
fn retyped<'t, M: Machine<'t>>(
    m: &mut M,
    query: Query,
    variable: usize,
    to: Type,
    operands: &[M::Value],
    convert: impl Fn(&mut M, &crate::Slot, Type, M::Value) -> M::Value,
) -> M::Value {
    let tables = m.tables();
    let convert = |m: &mut M, slot, to, value| {
        if tables.variable(slot) == Some(variable) { convert(m, slot, to, value) } else { value }
    };
    let slots = tables.operands(query.op).iter().zip(operands);
    let operands: Values<M> = slots.map(|(slot, &value)| convert(m, slot, to, value)).collect();
    let mut types = query.types;
    let from = std::mem::replace(&mut types[variable], to);
    let changed = m.apply(Query { types, ..query }, &operands);
    map_results(m, query, |m, index| {
        let value = nth_result(m, query, changed, index);
        convert(m, &tables.results(query.op)[index], from, value)
    })
}

/// Applies the operation to each part of `T`.
fn split<'t, M: Machine<'t>>(m: &mut M, query: Query, operands: &[M::Value]) -> M::Value {
    let (tables, ty) = (m.tables(), query.types[0]);
    match tables.shape(ty) {
        Shape::Pieces(lanes) => lanes::piecewise(m, query, lanes.into(), operands),
        Shape::Halves => {
            let half = Type::int(ty.bits() / 2);
            let halves = [0, 1].map(|index| {
                let slots = tables.operands(query.op).iter().zip(operands);
                let operands: Values<M> = slots
                    .map(|(slot, &value)| if slot.ty.0 == 0 { m.part(value, index, half) } else { value })
                    .collect();
                m.apply(Query { types: [half, query.types[1]], ..query }, &operands)
            });
            m.compose(ty, &halves)
        }
        _ => m.ill_typed(format!("{ty:?} is not held in halves or pieces, so it cannot be split")),
    }
}

/// One result of what `apply` gave, which is a tuple only if there are several.
fn nth_result<'t, M: Machine<'t>>(m: &mut M, query: Query, value: M::Value, index: usize) -> M::Value {
    if m.tables().results(query.op).len() > 1 { m.result(value, index) } else { value }
}

fn map_results<'t, M: Machine<'t>>(
    m: &mut M,
    query: Query,
    mut result: impl FnMut(&mut M, usize) -> M::Value,
) -> M::Value {
    let results: Values<M> = (0..m.tables().results(query.op).len()).map(|index| result(m, index)).collect();
    match results[..] {
        [] => m.undef(Type::VOID),
        [only] => only,
        _ => m.compose(Type::TUPLE, &results),
    }
}
