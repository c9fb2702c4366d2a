//! What a target says of a type: its class, the types computed from it, and how it is held.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Class, SetId, Tables, TypeId};
use crate::{Kind, Type};

/// A type computed from a query's.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum TypeExpr {
    /// 0 is `T` and 1 is `U`.
    Variable(u8),
    Fixed(Type),
    PointerIn(u32),
    Half(TypeId),
    Double(TypeId),
    NextPowerOfTwo(TypeId),
    Holder(TypeId),
    Element(TypeId),
    IntsLike(TypeId),
    AllBits(TypeId),
    /// The lanes of the first, with the element of the second.
    Like(TypeId, TypeId),
}

/// How a value of some type is held.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Shape {
    /// In a register of this class.
    Register(u8),
    /// In the low bits of each lane of a wider type. The spare bits may hold anything.
    Widened(TypeId),
    Halves,
    /// In vectors of this many lanes, and then one scalar for each lane left over.
    Pieces(u16),
    /// As an integer of the same width.
    Bits,
    /// The target has no such type.
    Unknown,
}

impl Tables<'_> {
    #[inline]
    pub fn class(&self, ty: Type) -> Class {
        let element = match ty.kind() {
            Kind::Int => self.int_classes.get(ty.element_bits() as usize).copied().unwrap_or(0),
            Kind::Empty | Kind::Aggregate => return Class(0),
            _ => match self.other_classes[ty.element().hashed(self.hash_factor)] {
                (other, class) if other == ty.element() => class,
                _ => 0,
            },
        };
        Class((element as usize * self.lane_class_count + self.lane_classes[ty.lanes() as usize] as usize) as u16)
    }

    #[inline]
    pub fn contains(&self, set: SetId, class: Class) -> bool {
        self.sets[set.index() * self.set_words + class.index() / 64] >> (class.index() % 64) & 1 != 0
    }

    #[inline]
    pub fn holds(&self, set: SetId, ty: Type) -> bool {
        set.0 == 0 || self.contains(set, self.class(ty))
    }

    #[inline]
    pub fn holds_both(&self, sets: [SetId; 2], types: [Type; 2]) -> bool {
        self.holds(sets[0], types[0]) && self.holds(sets[1], types[1])
    }

    #[inline]
    pub fn shape(&self, ty: Type) -> Shape {
        self.shapes[self.class(ty).index()]
    }

    /// `pointer_in` gives the pointer type of an address space.
    pub fn evaluate(&self, ty: TypeId, types: [Type; 2], pointer_in: &impl Fn(u32) -> Type) -> Type {
        let inner = |ty| self.evaluate(ty, types, pointer_in);
        let resized = |ty, bits: fn(u32) -> u32| {
            let ty: Type = inner(ty);
            Type::int(bits(ty.element_bits())).with_lanes(ty.lanes())
        };
        match self.types[ty.index()] {
            TypeExpr::Variable(variable) => types[variable as usize],
            TypeExpr::Fixed(ty) => ty,
            TypeExpr::PointerIn(space) => pointer_in(space),
            TypeExpr::Half(ty) => resized(ty, |bits| bits / 2),
            TypeExpr::Double(ty) => resized(ty, |bits| bits * 2),
            TypeExpr::NextPowerOfTwo(ty) => resized(ty, u32::next_power_of_two),
            TypeExpr::Holder(ty) => self.holder(inner(ty)),
            TypeExpr::Element(ty) => inner(ty).element(),
            TypeExpr::IntsLike(ty) => inner(ty).as_ints(),
            TypeExpr::AllBits(ty) => Type::int(inner(ty).bits()),
            TypeExpr::Like(lanes, element) => inner(element).with_lanes(inner(lanes).lanes()),
        }
    }

    /// The type that a widened type is held in, and any other type itself.
    pub fn holder(&self, ty: Type) -> Type {
        match self.shape(ty) {
            Shape::Widened(holder) => self.evaluate(holder, [ty, Type::VOID], &|_| Type::VOID),
            _ => ty,
        }
    }

    /// The types of the parts that a value is held in. A register has none.
    pub fn parts(&self, ty: Type) -> SmallVec<[Type; 8]> {
        match self.shape(ty) {
            Shape::Register(_) | Shape::Unknown => SmallVec::new(),
            Shape::Widened(_) => SmallVec::from_elem(self.holder(ty), 1),
            Shape::Bits => SmallVec::from_elem(Type::int(ty.bits()), 1),
            Shape::Halves => SmallVec::from_elem(Type::int(ty.bits() / 2), 2),
            Shape::Pieces(lanes) => {
                let lanes = u32::from(lanes);
                let mut parts = SmallVec::from_elem(piece(ty, lanes), (ty.lanes() / lanes) as usize);
                parts.extend((0..ty.lanes() % lanes).map(|_| ty.element()));
                parts
            }
        }
    }

    /// The types of the registers that hold a value, in order. A type with no shape stands for itself.
    pub fn registers(&self, ty: Type) -> SmallVec<[Type; 8]> {
        match self.parts(ty) {
            parts if parts.is_empty() => SmallVec::from_elem(ty, 1),
            parts => parts.into_iter().flat_map(|part| self.registers(part)).collect(),
        }
    }
}

/// A piece of a vector. One lane is a scalar.
pub(crate) fn piece(vector: Type, lanes: u32) -> Type {
    vector.with_lanes(if lanes == 1 { 0 } else { lanes })
}
