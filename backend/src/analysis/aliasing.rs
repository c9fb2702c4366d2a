//! Which pointers cannot lead to the same memory.

use tdgen_rules::{Op, Type};

use crate::analysis::pointers::Derived;
use crate::analysis::provenance::{Objects, Provenance};
use crate::ir::{Cfg, Function, FunctionHeader, Module, Value};
use crate::target::{ORDERED, Target, op};

/// What is known of where a pointer leads.
#[derive(Clone, Copy)]
pub struct Pointee {
    space: u32,
    /// An object and its twin are different values, but have the same operation and index.
    object: (Op, u64),
    kind: Object,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Object {
    Unknown,
    Argument,
    Variable,
    /// A stack variable or a `noalias` argument.
    Unshared,
}

impl Pointee {
    pub fn of(module: &Module, header: &FunctionHeader, function: &Function, pointer: Value) -> Pointee {
        let object = Derived::of(function, pointer).base;
        let kind = match function[object].op {
            op::STACK_SLOT => Object::Unshared,
            op::ARGUMENT if header.parameters[function[object].data as usize].attributes.no_alias => Object::Unshared,
            op::ARGUMENT => Object::Argument,
            // All shared variables that are sized at launch start at one address.
            _ if function.symbol(object).is_some_and(|symbol| module[symbol].is_defined()) => Object::Variable,
            _ => Object::Unknown,
        };
        Pointee { space: function[pointer].ty.space(), object: (function[object].op, function[object].data), kind }
    }

    pub fn may_alias(self, other: Pointee, target: &Target) -> bool {
        let has_own_memory = |space| {
            space == target.conventions.parameter || target.space(space).is_some_and(|space| space.holds_variables)
        };
        let in_other_spaces = self.space != other.space && has_own_memory(self.space) && has_own_memory(other.space);
        let are_distinct = match (self.kind, other.kind) {
            // It may have been loaded or chosen from anywhere.
            (Object::Unknown, _) | (_, Object::Unknown) => false,
            // The caller cannot have made an argument from our stack, and has promised not to from a `noalias` one.
            (Object::Unshared, _) | (_, Object::Unshared) | (Object::Variable, Object::Variable) => {
                self.object != other.object
            }
            // It may have made one from any variable, or two from the same.
            (Object::Argument, _) | (_, Object::Argument) => false,
        };
        !in_other_spaces && !are_distinct
    }
}

/// What a load or store touches, if it is neither volatile nor atomic.
#[derive(Clone, Copy)]
pub struct Location {
    pub base: Value,
    pub offset: i64,
    pub ty: Type,
    /// No call or other thread can reach it.
    pub is_private: bool,
    pointee: Pointee,
    objects: Objects,
}

impl Location {
    pub fn is_same(&self, other: &Location) -> bool {
        (self.base, self.offset, self.ty) == (other.base, other.offset, other.ty)
    }

    fn end(&self) -> i64 {
        self.offset.saturating_add(self.ty.bytes().into())
    }

    /// Both must be for the same value of a base that they share.
    #[inline]
    pub fn may_alias(&self, other: &Location, target: &Target) -> bool {
        match self.base == other.base {
            true => self.offset < other.end() && other.offset < self.end(),
            false => self.objects & other.objects != 0 && self.pointee.may_alias(other.pointee, target),
        }
    }
}

pub struct Aliasing<'m, 'a> {
    module: &'m Module<'a>,
    header: &'m FunctionHeader<'a>,
    provenance: Provenance,
}

impl<'m, 'a> Aliasing<'m, 'a> {
    pub fn new(module: &'m Module<'a>, header: &'m FunctionHeader<'a>, function: &Function, cfg: &Cfg) -> Self {
        Aliasing { module, header, provenance: Provenance::new(header, function, cfg) }
    }

    #[inline]
    pub fn location(&self, function: &Function, access: Value) -> Option<Location> {
        let (pointer, value) = match (function[access].op, function.operands(access)) {
            (op::LOAD | op::STORE, _) if function[access].traits().has(ORDERED) => return None,
            (op::LOAD, &[pointer]) => (pointer, access),
            (op::STORE, &[value, pointer]) => (pointer, value),
            _ => return None,
        };
        let ((base, offset), objects) = (function.base_and_offset(pointer), self.provenance.objects(function, pointer));
        let (pointee, is_private) =
            (Pointee::of(self.module, self.header, function, base), self.provenance.are_private(objects));
        Some(Location { base, offset, ty: function[value].ty, is_private, pointee, objects })
    }

    /// Whether an instruction that is no plain access may still touch private memory, as a copy or fill does.
    pub fn takes_private(&self, function: &Function, value: Value) -> bool {
        let is_pointer = |&&operand: &&Value| function[operand].ty.is_pointer();
        matches!(function[value].op, op::MEMCPY | op::MEMMOVE | op::MEMSET)
            && function
                .operands(value)
                .iter()
                .filter(is_pointer)
                .any(|&pointer| self.provenance.has_private(function, pointer))
    }
}
