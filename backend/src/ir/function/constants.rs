//! The values of a function that stand in no block.

use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashMap;
use tdgen_rules::{Op, Type};

use super::{Function, Value};
use crate::ir::{Bits, Symbol, mask, sign_extend};
use crate::target::op;

type Map = FxHashMap<(Op, Type, u64), Value>;

/// A map's own copies take time and memory by its capacity, which earlier and larger functions have left it.
#[derive(Default)]
pub(super) struct Table(Map);

impl Clone for Table {
    fn clone(&self) -> Table {
        let is_tight = 4 * self.len() >= self.capacity();
        Table(if is_tight { self.0.clone() } else { self.iter().map(|(&key, &value)| (key, value)).collect() })
    }

    fn clone_from(&mut self, other: &Table) {
        self.clear();
        self.extend(&other.0);
    }
}

impl Deref for Table {
    type Target = Map;
    #[inline]
    fn deref(&self) -> &Map {
        &self.0
    }
}

impl DerefMut for Table {
    #[inline]
    fn deref_mut(&mut self) -> &mut Map {
        &mut self.0
    }
}

impl Function {
    /// The one value with this operation, type and data, which stands in no block.
    #[inline]
    pub fn unique(&mut self, op: Op, ty: Type, data: u64) -> Value {
        let next = Value(self.insts.len() as u32);
        let value = *self.constants.entry((op, ty, data)).or_insert(next);
        if value == next { self.create(op, ty, &[], data) } else { value }
    }

    /// A constant of at most 64 bits.
    #[inline]
    pub fn small_constant(&mut self, ty: Type, bits: u64) -> Value {
        self.unique(op::CONSTANT, ty, bits & mask(ty.bits()))
    }

    pub fn constant(&mut self, ty: Type, limbs: &[u64]) -> Value {
        if ty.bits() <= 64 {
            return self.small_constant(ty, limbs.first().copied().unwrap_or(0));
        }
        let start = self.words.len();
        self.words.extend((0..ty.bits()).step_by(64).map(|offset| Bits::word(limbs, offset, ty.bits() - offset)));
        self.create(op::WIDE_CONSTANT, ty, &[], start as u64)
    }

    /// The same bits in each lane.
    pub fn splat_constant(&mut self, ty: Type, lane: &[u64]) -> Value {
        let (mut bits, width) = (Bits::default(), ty.element_bits());
        (0..ty.lanes().max(1)).for_each(|index| bits.place(index * width, lane, 0, width));
        self.constant(ty, &bits.0)
    }

    #[inline]
    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        match ty.is_vector() || ty.bits() > 64 {
            true => self.splat_constant(ty, &Bits::signed(value, ty.element_bits()).0),
            false => self.small_constant(ty, value as u64),
        }
    }

    pub fn zero(&mut self, ty: Type) -> Value {
        if ty.is_aggregate() { self.unique(op::ZERO, ty, 0) } else { self.constant(ty, &[]) }
    }

    pub fn undefined(&mut self, ty: Type) -> Value {
        self.unique(op::UNDEFINED, ty, 0)
    }

    /// Unlike `undefined`, it makes all that is worked out from it poison too.
    pub fn poison(&mut self, ty: Type) -> Value {
        self.unique(op::UNDEFINED, ty, Function::POISON)
    }

    /// Whether a value is the address of something that has a name in the output.
    #[inline]
    pub fn is_name(&self, value: Value) -> bool {
        matches!(self[value].op, op::SYMBOL | op::STACK_SLOT | op::PARAMETER | op::TEXT)
    }

    /// Those that it refers to, and perhaps some that it no longer does. They come in no order.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        self.constants.keys().filter(|key| key.0 == op::SYMBOL).map(|key| Symbol(key.2 as u32))
    }

    pub fn symbol(&self, value: Value) -> Option<Symbol> {
        (self[value].op == op::SYMBOL).then(|| Symbol(self[value].data as u32))
    }

    /// The bits of a constant of at most 64 bits.
    #[inline]
    pub fn known(&self, value: Value) -> Option<u64> {
        (self[value].op == op::CONSTANT).then(|| self[value].data)
    }

    #[inline]
    pub fn known_signed(&self, value: Value) -> Option<i64> {
        self.known(value).map(|bits| sign_extend(bits, self[value].ty.bits()))
    }

    /// The bits of any scalar or vector constant.
    pub fn limbs(&self, value: Value) -> Option<&[u64]> {
        let inst = &self[value];
        match inst.op {
            op::CONSTANT => Some(std::slice::from_ref(&inst.data)),
            op::WIDE_CONSTANT => Some(&self.words[inst.data as usize..][..inst.ty.bits().div_ceil(64) as usize]),
            _ => None,
        }
    }

    /// A pointer as a base and a constant offset.
    #[inline]
    pub fn base_and_offset(&self, pointer: Value) -> (Value, i64) {
        match (self[pointer].op, self.operands(pointer)) {
            (op::PTRADD, &[base, offset]) => self.known_signed(offset).map_or((pointer, 0), |offset| (base, offset)),
            _ => (pointer, 0),
        }
    }
}
