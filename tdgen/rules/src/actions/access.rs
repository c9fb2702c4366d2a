//! Loads and stores of any type at any alignment, as the widest accesses that the target has.

use smallvec::SmallVec;

use super::bits::{self, Leaf, Leaves};
use crate::{Machine, Op, Query, Traits, Type, Values};

/// Bytes that are not whole registers move as integers of at most this many bytes.
const WORD: u32 = 4;

pub(super) fn chunk<'t, M: Machine<'t>>(m: &mut M, query: Query, operands: &[M::Value]) -> M::Value {
    match *operands {
        [pointer] => load(m, pointer, &[(0, query.types[0])], query.traits)[0],
        [value, pointer] => {
            store(m, pointer, &[(0, value)], query.traits);
            m.undef(Type::VOID)
        }
        _ => m.ill_typed("only loads and stores can be cut into chunks".into()),
    }
}

/// Loads values of the given types from rising byte offsets.
pub fn load<'t, M: Machine<'t>>(
    m: &mut M,
    pointer: M::Value,
    members: &[(u32, Type)],
    traits: Traits,
) -> Values<'t, M> {
    let ops = m.tables().builtins;
    let mut leaves = Leaves::new();
    for access in plan(m, pointer, members.iter().copied(), traits, [ops.load8, ops.load4, ops.load2, ops.load]) {
        let address = access.address(m, pointer);
        let loaded = m.apply(access.query, &[address]);
        for index in 0..access.count {
            let value = if access.count > 1 { m.result(loaded, index as usize) } else { loaded };
            bits::push_leaves(m, value, access.bit_offset(index), &mut leaves);
        }
    }
    members.iter().map(|&(offset, ty)| bits::gather(m, &leaves, ty, offset * 8)).collect()
}

/// Stores values at rising byte offsets. The rest of a partly used byte becomes zero.
pub fn store<'t, M: Machine<'t>>(m: &mut M, pointer: M::Value, members: &[(u32, M::Value)], traits: Traits) {
    let ops = m.tables().builtins;
    let mut leaves = Leaves::new();
    for &(offset, value) in members {
        bits::push_leaves(m, value, offset * 8, &mut leaves);
    }
    let types = members.iter().map(|&(offset, value)| (offset, m.type_of(value)));
    for access in plan(m, pointer, types, traits, [ops.store8, ops.store4, ops.store2, ops.store]) {
        let ty = access.query.types[0];
        let mut operands: Values<M> =
            (0..access.count).map(|index| bits::gather(m, &leaves, ty, access.bit_offset(index))).collect();
        operands.push(access.address(m, pointer));
        m.apply(access.query, &operands);
    }
}

/// One instruction's worth: `count` values of the query's type.
struct Access {
    offset: u32,
    count: u32,
    query: Query,
}

impl Access {
    fn bit_offset(&self, index: u32) -> u32 {
        self.offset * 8 + index * self.query.types[0].bits()
    }

    fn address<'t, M: Machine<'t>>(&self, m: &mut M, pointer: M::Value) -> M::Value {
        if self.offset == 0 {
            return pointer;
        }
        let offset = m.int(m.type_of(pointer).as_ints(), self.offset.into());
        m.compute(m.tables().builtins.ptradd, &[pointer, offset])
    }
}

/// `ops` move eight, four, two and one value.
fn plan<'t, M: Machine<'t>>(
    m: &M,
    pointer: M::Value,
    members: impl Iterator<Item = (u32, Type)>,
    traits: Traits,
    ops: [Op; 4],
) -> SmallVec<[Access; 4]> {
    let mut layout = Leaves::new();
    members.for_each(|(offset, ty)| bits::push_layout(m.tables(), ty, offset * 8, &mut layout));
    let cells = cells(&layout, traits);
    let mut accesses = SmallVec::new();
    let mut rest = &cells[..];
    while let Some(&(offset, ty)) = rest.first() {
        let traits = traits.at_offset(offset.into());
        let in_step = |&(&(at, other), index): &(&(u32, Type), u32)| {
            other.bits() == ty.bits() && at == offset + index * ty.bytes()
        };
        let run = rest.iter().zip(0..8).take_while(in_step).count() as u32;
        let options = [8, 4, 2, 1].into_iter().zip(ops);
        let access = options
            .map(|(count, op)| Access { offset, count, query: Query { op, types: [ty, m.type_of(pointer)], traits } })
            .find(|Access { count, query, .. }| {
                *count == 1 || *count <= run && count * ty.bytes() <= traits.alignment() && m.has_instruction(*query)
            })
            .expect("one value is always an option");
        rest = &rest[access.count as usize..];
        accesses.push(access);
    }
    accesses
}

/// Covers the bytes with naturally aligned values: the registers themselves where they fit, and integers elsewhere.
fn cells(layout: &[Leaf<Type>], traits: Traits) -> SmallVec<[(u32, Type); 8]> {
    let alignment = |offset: u32| traits.at_offset(offset.into()).alignment();
    let fits = |leaf: &Leaf<Type>| {
        leaf.width == leaf.value.bits()
            && (leaf.width | leaf.offset).is_multiple_of(8)
            && alignment(leaf.offset / 8) >= leaf.value.bytes()
    };
    let end = |leaf: &Leaf<Type>| (leaf.offset + leaf.width).div_ceil(8);
    let mut cells = SmallVec::new();
    for run in layout.chunk_by(|a, b| !fits(a) && !fits(b) && b.offset / 8 <= end(a)) {
        let (mut offset, end) = (run[0].offset / 8, end(&run[run.len() - 1]));
        if fits(&run[0]) {
            cells.push((offset, run[0].value));
            continue;
        }
        while offset < end {
            let bytes = 1 << (end - offset).min(alignment(offset)).min(WORD).ilog2();
            cells.push((offset, Type::int(bytes * 8)));
            offset += bytes;
        }
    }
    cells
}
