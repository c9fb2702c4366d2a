//! Values as runs of bits in registers, from which a value of any other type can be gathered.

use super::lanes;
use crate::{Machine, Shape, Tables, Type, Values};

/// The low `width` bits of a register are the bits from `offset` on.
#[derive(Clone, Copy)]
pub struct Leaf<V> {
    pub offset: u32,
    pub width: u32,
    pub value: V,
}

pub type Leaves<V> = smallvec::SmallVec<[Leaf<V>; 8]>;

pub fn bitcast<'t, M: Machine<'t>>(m: &mut M, to: Type, value: M::Value) -> M::Value {
    let (tables, from) = (m.tables(), m.type_of(value));
    if from.bits() != to.bits() {
        return m.ill_typed(format!("{from:?} and {to:?} differ in size"));
    }
    match (tables.shape(from), tables.shape(to)) {
        (Shape::Register(_), Shape::Register(_)) => m.convert(tables.builtins.reinterpret, to, value),
        _ if from == to => value,
        _ => {
            let leaves = leaves(m, value);
            gather(m, &leaves, to, 0)
        }
    }
}

pub fn leaves<'t, M: Machine<'t>>(m: &mut M, value: M::Value) -> Leaves<M::Value> {
    let mut leaves = Leaves::new();
    push_leaves(m, value, 0, &mut leaves);
    leaves
}

pub fn push_leaves<'t, M: Machine<'t>>(m: &mut M, value: M::Value, offset: u32, out: &mut Leaves<M::Value>) {
    let (tables, ty) = (m.tables(), m.type_of(value));
    let mut child = |value, index, ty: Type, by_lane| {
        if by_lane { lanes::lane(m, value, index as u32) } else { m.part(value, index, ty) }
    };
    walk(tables, ty, value, offset, ty.bits(), &mut child, &mut |leaf| out.push(leaf));
}

/// Where the registers of a type lie in its bits.
pub(super) fn push_layout(tables: &Tables, ty: Type, offset: u32, out: &mut Leaves<Type>) {
    walk(tables, ty, ty, offset, ty.bits(), &mut |_, _, ty, _| ty, &mut |leaf| out.push(leaf));
}

/// The types that make up a type's bits, in order, and whether they are its lanes rather than its parts.
fn children(tables: &Tables, ty: Type) -> (smallvec::SmallVec<[Type; 8]>, bool) {
    // The lanes of a widened vector have gaps between them.
    if ty.is_vector() && matches!(tables.shape(ty), Shape::Widened(_)) {
        (smallvec::SmallVec::from_elem(ty.element(), ty.lanes() as usize), true)
    } else {
        (tables.parts(ty), false)
    }
}

/// Visits the registers that hold the low `width` bits of a value.
fn walk<V: Copy>(
    tables: &Tables,
    ty: Type,
    value: V,
    offset: u32,
    width: u32,
    child: &mut impl FnMut(V, usize, Type, bool) -> V,
    visit: &mut impl FnMut(Leaf<V>),
) {
    let (children, by_lane) = children(tables, ty);
    if children.is_empty() {
        return visit(Leaf { offset, width, value });
    }
    let mut done = 0;
    for (index, &ty) in children.iter().enumerate() {
        if done < width {
            let value = child(value, index, ty, by_lane);
            walk(tables, ty, value, offset + done, ty.bits().min(width - done), child, visit);
        }
        done += ty.bits();
    }
}

/// The value of type `ty` at bit `offset`. Leaves are in order, and bits that none covers are zero.
pub fn gather<'t, M: Machine<'t>>(m: &mut M, leaves: &[Leaf<M::Value>], ty: Type, offset: u32) -> M::Value {
    gather_low(m, leaves, ty, offset, ty.bits())
}

/// Only the low `width` bits matter.
fn gather_low<'t, M: Machine<'t>>(m: &mut M, leaves: &[Leaf<M::Value>], ty: Type, offset: u32, width: u32) -> M::Value {
    let tables = m.tables();
    if width == 0 {
        return m.undef(ty);
    }
    let (children, by_lane) = children(tables, ty);
    if children.is_empty() {
        if let [leaf] = *overlapping(leaves, offset, width)
            && (leaf.offset, m.type_of(leaf.value).bits()) == (offset, ty.bits())
            && leaf.width >= width
        {
            return m.convert(tables.builtins.reinterpret, ty, leaf.value);
        }
        let low = gather_int(m, leaves, offset, width);
        let int = m.convert(tables.builtins.anyext, Type::int(ty.bits()), low);
        return m.convert(tables.builtins.reinterpret, ty, int);
    }
    let mut done = 0;
    let mut next = |m: &mut M, child: Type| {
        done += child.bits();
        let start = done - child.bits();
        gather_low(m, leaves, child, offset + start, child.bits().min(width.saturating_sub(start)))
    };
    let values: Values<M> = children.iter().map(|&child| next(m, child)).collect();
    if by_lane { lanes::build(m, ty, &values) } else { m.compose(ty, &values) }
}

fn overlapping<V>(leaves: &[Leaf<V>], offset: u32, width: u32) -> &[Leaf<V>] {
    let leaves = &leaves[leaves.partition_point(|leaf| leaf.offset + leaf.width <= offset)..];
    &leaves[..leaves.partition_point(|leaf| leaf.offset < offset + width)]
}

fn gather_int<'t, M: Machine<'t>>(m: &mut M, leaves: &[Leaf<M::Value>], offset: u32, width: u32) -> M::Value {
    let (ops, ty, half) = (m.tables().builtins, Type::int(width), width / 2);
    let leaves = overlapping(leaves, offset, width);
    if width >= 16 && width.is_power_of_two() && leaves.iter().any(|leaf| leaf.offset == offset + half) {
        let halves = [offset, offset + half].map(|offset| gather_int(m, leaves, offset, half));
        return m.compute(ops.join, &halves);
    }
    let mut total = None;
    for leaf in leaves {
        let (start, end) = (leaf.offset.max(offset), (leaf.offset + leaf.width).min(offset + width));
        let field = field(m, leaf, start - leaf.offset, end - start);
        let mut placed = m.convert(if end == offset + width { ops.anyext } else { ops.zext }, ty, field);
        if start > offset {
            let distance = m.int(ty, (start - offset).into());
            placed = m.compute(ops.shl, &[placed, distance]);
        }
        total = Some(total.map_or(placed, |total| m.compute(ops.or, &[total, placed])));
    }
    total.unwrap_or_else(|| m.int(ty, 0))
}

/// Some bits of a register, as an integer.
fn field<'t, M: Machine<'t>>(m: &mut M, leaf: &Leaf<M::Value>, mut offset: u32, width: u32) -> M::Value {
    let (ops, register) = (m.tables().builtins, leaf.value);
    let mut bits = m.type_of(register).bits();
    let mut value = m.convert(ops.reinterpret, Type::int(bits), register);
    // Taking a half is free, down to a word, or if the half is just what is wanted.
    while bits >= 32 && (bits > 32 || width == bits / 2) && offset / (bits / 2) == (offset + width - 1) / (bits / 2) {
        bits /= 2;
        value = if offset < bits {
            m.convert(ops.trunc, Type::int(bits), value)
        } else {
            m.compute(ops.high_half, &[value])
        };
        offset %= bits;
    }
    if (width, offset % 8) == (8, 0) && bits <= 32 && leaf.width > 8 {
        let operands = [m.convert(ops.anyext, Type::I32, value), m.int(Type::I32, (offset / 8).into())];
        return m.compute(ops.extract_byte, &operands);
    }
    if offset > 0 {
        let distance = m.int(Type::int(bits), offset.into());
        value = m.compute(ops.lshr, &[value, distance]);
    }
    m.convert(ops.trunc, Type::int(width), value)
}
