//! Which pointers cannot lead to the same memory.

use tdgen_rules::Op;

use crate::ir::{Function, Value};
use crate::target::{CONVENTIONS, StateSpace, op};
use crate::unit::Unit;

/// How many offsets and casts are looked through.
const STEPS: usize = 8;

/// What is known of where a pointer leads.
#[derive(Clone, Copy)]
pub struct Target {
    space: u32,
    /// An object and its twin are different values, but have the same operation and index.
    object: (Op, u64),
    kind: Object,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Object {
    Unknown,
    /// The caller may have made it from any variable.
    Argument,
    Variable,
    /// A stack variable or a `noalias` argument.
    Unshared,
}

impl Target {
    pub fn of(unit: Unit, function: &Function, pointer: Value) -> Target {
        let inner = |&value: &Value| {
            matches!(function[value].op, op::PTRADD | op::ADDRSPACECAST).then(|| function.operands(value)[0])
        };
        let object = std::iter::successors(Some(pointer), inner).take(STEPS).last().unwrap_or(pointer);
        let kind = match function[object].op {
            op::STACK_SLOT => Object::Unshared,
            op::ARGUMENT if unit.header().parameters[function[object].data as usize].attributes.no_alias => {
                Object::Unshared
            }
            op::ARGUMENT => Object::Argument,
            // All shared variables that are sized at launch start at one address.
            _ if function.symbol(object).is_some_and(|symbol| unit.module[symbol].is_defined()) => Object::Variable,
            _ => Object::Unknown,
        };
        Target { space: function[pointer].ty.space(), object: (function[object].op, function[object].data), kind }
    }

    pub fn may_alias(self, other: Target) -> bool {
        let has_own_memory = |space| {
            space == CONVENTIONS.parameter || StateSpace::numbered(space).is_some_and(|space| space.holds_variables)
        };
        let in_other_spaces = self.space != other.space && has_own_memory(self.space) && has_own_memory(other.space);
        let (least, most) = (self.kind.min(other.kind), self.kind.max(other.kind));
        let are_distinct = self.object != other.object
            && (least >= Object::Variable || least == Object::Argument && most == Object::Unshared);
        !in_other_spaces && !are_distinct
    }
}
