//! Taking vectors apart and putting them together, however they are held.

use super::bits::{self, Leaves};
use super::{map_results, nth_result};
use crate::tables::piece;
use crate::{Machine, Query, Shape, Type, Values};

pub fn lane<'t, M: Machine<'t>>(m: &mut M, vector: M::Value, index: u32) -> M::Value {
    let (tables, ty) = (m.tables(), m.type_of(vector));
    match tables.shape(ty) {
        _ if !ty.is_vector() => vector,
        Shape::Pieces(lanes) => {
            let (part, part_type, lane_in_part) = locate(ty, lanes.into(), index);
            let part = m.part(vector, part, part_type);
            lane(m, part, lane_in_part)
        }
        Shape::Widened(_) => {
            let held = m.part(vector, 0, tables.holder(ty));
            let wide = lane(m, held, index);
            m.convert(tables.builtins.trunc, ty.element(), wide)
        }
        _ => m.recall_lane(vector, index).unwrap_or_else(|| {
            let leaves = bits::leaves(m, vector);
            let lane = bits::gather(m, &leaves, ty.element(), index * ty.element_bits());
            m.remember_lane(vector, index, lane);
            lane
        }),
    }
}

/// The part that holds a lane, its type, and the lane's place in it.
fn locate(vector: Type, piece_lanes: u32, index: u32) -> (usize, Type, u32) {
    let pieces = vector.lanes() / piece_lanes;
    match index.checked_sub(pieces * piece_lanes) {
        Some(extra) => ((pieces + extra) as usize, vector.element(), 0),
        None => ((index / piece_lanes) as usize, piece(vector, piece_lanes), index % piece_lanes),
    }
}

pub fn all<'t, M: Machine<'t>>(m: &mut M, vector: M::Value) -> Values<'t, M> {
    (0..m.type_of(vector).lanes().max(1)).map(|index| lane(m, vector, index)).collect()
}

/// `count` lanes from `start`, as a vector or, if it is one, a scalar.
fn slice<'t, M: Machine<'t>>(m: &mut M, vector: M::Value, start: u32, count: u32) -> M::Value {
    let ty = m.type_of(vector);
    if count == 1 {
        return lane(m, vector, start);
    }
    if m.tables().shape(ty) == Shape::Pieces(count as u16) && start.is_multiple_of(count) {
        return m.part(vector, (start / count) as usize, piece(ty, count));
    }
    let lanes: Values<M> = (start..start + count).map(|index| lane(m, vector, index)).collect();
    build(m, piece(ty, count), &lanes)
}

/// A vector from scalars and shorter vectors, in lane order.
pub fn build<'t, M: Machine<'t>>(m: &mut M, ty: Type, items: &[M::Value]) -> M::Value {
    let tables = m.tables();
    if let [only] = *items
        && m.type_of(only) == ty
    {
        return only;
    }
    let parts = tables.parts(ty);
    let shape = tables.shape(ty);
    if matches!(shape, Shape::Pieces(_)) && items.iter().map(|&item| m.type_of(item)).eq(parts.iter().copied()) {
        return m.compose(ty, items);
    }
    let lanes: Values<M> = items.iter().flat_map(|&item| all(m, item)).collect();
    if lanes.len() != ty.lanes() as usize || lanes.iter().any(|&lane| m.type_of(lane) != ty.element()) {
        return m.ill_typed(format!("these lanes do not make a {ty:?}"));
    }
    match shape {
        Shape::Pieces(_) => {
            let mut rest = &lanes[..];
            let mut next = |m: &mut M, part: Type| {
                let (taken, left) = rest.split_at(part.lanes().max(1) as usize);
                rest = left;
                build(m, part, taken)
            };
            let parts: Values<M> = parts.iter().map(|&part| next(m, part)).collect();
            m.compose(ty, &parts)
        }
        Shape::Widened(_) => {
            let wide: Values<M> =
                lanes.iter().map(|&lane| m.convert(tables.builtins.anyext, parts[0].element(), lane)).collect();
            let held = build(m, parts[0], &wide);
            m.compose(ty, &[held])
        }
        _ => {
            let mut leaves = Leaves::new();
            for (index, &lane) in lanes.iter().enumerate() {
                bits::push_leaves(m, lane, index as u32 * ty.element_bits(), &mut leaves);
            }
            let vector = bits::gather(m, &leaves, ty, 0);
            lanes.iter().zip(0..).for_each(|(&lane, index)| m.remember_lane(vector, index, lane));
            vector
        }
    }
}

/// The vector with one lane replaced.
pub fn insert<'t, M: Machine<'t>>(m: &mut M, vector: M::Value, index: u32, value: M::Value) -> M::Value {
    let ty = m.type_of(vector);
    if !ty.is_vector() {
        return value;
    }
    if let Shape::Pieces(lanes) = m.tables().shape(ty) {
        let mut parts: Values<M> =
            m.tables().parts(ty).iter().enumerate().map(|(n, &part)| m.part(vector, n, part)).collect();
        let (part, _, lane_in_part) = locate(ty, lanes.into(), index);
        parts[part] = insert(m, parts[part], lane_in_part, value);
        return m.compose(ty, &parts);
    }
    let mut lanes = all(m, vector);
    lanes[index as usize] = value;
    build(m, ty, &lanes)
}

/// Applies an operation to `width` lanes at a time, and then to each lane left over. Scalar operands go to each.
pub(super) fn piecewise<'t, M: Machine<'t>>(m: &mut M, query: Query, width: u32, operands: &[M::Value]) -> M::Value {
    let lanes = query.types[0].lanes();
    if lanes == 0 {
        return m.ill_typed(format!("{:?} has no lanes", query.types[0]));
    }
    let mut pieces = Values::<M>::new();
    let mut start = 0;
    while start < lanes {
        let count = if start + width <= lanes { width } else { 1 };
        let operands: Values<M> = operands
            .iter()
            .map(|&value| if m.type_of(value).is_vector() { slice(m, value, start, count) } else { value })
            .collect();
        let types = query.types.map(|ty| if ty.is_vector() { piece(ty, count) } else { ty });
        pieces.push(m.apply(Query { types, ..query }, &operands));
        start += count;
    }
    let types = m.result_types(query);
    map_results(m, query, |m, index| {
        let items: Values<M> = pieces.iter().map(|&piece| nth_result(m, query, piece, index)).collect();
        build(m, types[index], &items)
    })
}

/// Combines all operands' lanes from left to right with `step`'s operation.
pub(super) fn reduce<'t, M: Machine<'t>>(m: &mut M, step: Query, operands: &[M::Value]) -> M::Value {
    let step = Query { types: [step.types[0].element(), Type::VOID], ..step };
    let lanes: Values<M> = operands.iter().flat_map(|&value| all(m, value)).collect();
    let total = lanes.into_iter().reduce(|total, lane| m.apply(step, &[total, lane]));
    total.unwrap_or_else(|| m.ill_typed("there is nothing to reduce".into()))
}
