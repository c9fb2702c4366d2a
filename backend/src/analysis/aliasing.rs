//! Which pointers cannot lead to the same memory.

use tdgen_rules::Op;

use crate::analysis::pointers::Derived;
use crate::ir::{Function, FunctionHeader, Module, Value};
use crate::target::{Target, op};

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
