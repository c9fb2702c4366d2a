//! Interned types, and the relations between them.

use std::ops::Index;

use rustc_hash::FxHashMap;

use super::{RecordId, Store};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(u32);

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Type {
    /// The type of `?`.
    Unknown,
    Bit,
    Int,
    String,
    Dag,
    /// A record that derives from all of these classes, which are sorted by name.
    Record(Box<[RecordId]>),
    Bits(u32),
    List(TypeId),
}

impl TypeId {
    pub const UNKNOWN: Self = Self(0);
    pub const BIT: Self = Self(1);
    pub const INT: Self = Self(2);
    pub const STRING: Self = Self(3);
    pub const DAG: Self = Self(4);
    pub const ANY_RECORD: Self = Self(5);
    pub const INT_LIST: Self = Self(6);
    pub const STRING_LIST: Self = Self(7);
}

#[derive(Clone)]
pub struct Types {
    types: Vec<Type>,
    index: FxHashMap<Type, TypeId>,
}

impl Types {
    pub fn new() -> Self {
        let mut types = Self { types: Vec::new(), index: FxHashMap::default() };
        let scalars = [Type::Unknown, Type::Bit, Type::Int, Type::String, Type::Dag, Type::Record(Box::new([]))];
        for ty in scalars.into_iter().chain([Type::List(TypeId::INT), Type::List(TypeId::STRING)]) {
            types.intern(ty);
        }
        types
    }

    pub fn intern(&mut self, ty: Type) -> TypeId {
        *self.index.entry(ty).or_insert_with_key(|ty| {
            self.types.push(ty.clone());
            TypeId(self.types.len() as u32 - 1)
        })
    }

    pub fn list_of(&mut self, element: TypeId) -> TypeId {
        self.intern(Type::List(element))
    }

    pub fn bits(&mut self, width: usize) -> TypeId {
        self.intern(Type::Bits(width as u32))
    }

    #[inline]
    pub fn element(&self, list: TypeId) -> Option<TypeId> {
        if let Type::List(element) = self[list] { Some(element) } else { None }
    }

    #[inline]
    pub fn width(&self, bits: TypeId) -> Option<usize> {
        if let Type::Bits(width) = self[bits] { Some(width as usize) } else { None }
    }

    #[inline]
    pub fn classes(&self, record: TypeId) -> Option<&[RecordId]> {
        if let Type::Record(classes) = &self[record] { Some(classes) } else { None }
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    #[inline]
    fn index(&self, ty: TypeId) -> &Type {
        &self.types[ty.0 as usize]
    }
}

impl Store {
    pub fn record_type(&mut self, classes: &[RecordId]) -> TypeId {
        if let [class] = *classes {
            return self[class].template().ty;
        }
        let mut sorted = self.sorted_by_name(classes.iter().copied());
        sorted.dedup();
        self.types.intern(Type::Record(sorted.into()))
    }

    fn any_extends(&self, classes: &[RecordId], ancestor: RecordId) -> bool {
        classes.iter().any(|&class| self.is_or_extends(class, ancestor))
    }

    /// Whether every value of type `from` is, unchanged, a value of type `to`.
    #[inline]
    pub fn is_subtype(&self, from: TypeId, to: TypeId) -> bool {
        from == to || self.is_proper_subtype(from, to)
    }

    fn is_proper_subtype(&self, from: TypeId, to: TypeId) -> bool {
        match (&self.types[from], &self.types[to]) {
            (&Type::List(from), &Type::List(to)) => self.is_subtype(from, to),
            (Type::Record(from), Type::Record(to)) => to.iter().all(|&class| self.any_extends(from, class)),
            _ => false,
        }
    }

    /// Whether some values of type `from` convert to type `to`.
    pub fn is_convertible(&self, from: TypeId, to: TypeId) -> bool {
        match (&self.types[from], &self.types[to]) {
            (Type::Bit | Type::Bits(_), Type::Int) | (Type::Int, Type::Bit | Type::Bits(_)) => true,
            (Type::Bit, Type::Bits(1)) | (Type::Bits(1), Type::Bit) => true,
            (&Type::List(from), &Type::List(to)) => self.is_convertible(from, to),
            _ => self.is_subtype(from, to),
        }
    }

    /// The type that can hold values of both types.
    pub fn common_type(&mut self, left: TypeId, right: TypeId) -> Option<TypeId> {
        if left == right {
            return Some(left);
        }
        if let (Some(left), Some(right)) = (self.types.classes(left), self.types.classes(right)) {
            let (mut common, mut pending) = (Vec::new(), left.to_vec());
            while let Some(class) = pending.pop() {
                match self.any_extends(right, class) {
                    true => common.push(class),
                    false => pending.extend(&self[class].parents),
                }
            }
            return Some(self.record_type(&common));
        }
        if self.is_convertible(left, right) {
            return Some(right);
        }
        if self.is_convertible(right, left) {
            return Some(left);
        }
        let element = self.common_type(self.types.element(left)?, self.types.element(right)?)?;
        Some(self.types.list_of(element))
    }
}
