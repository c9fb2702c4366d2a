//! The tables generated from `targets/nvptx`, and the structs that their rows fill.

mod subtarget;

pub use subtarget::Subtarget;
use tdgen_rules::{FeatureId, Op, Operation, Properties, Role, SetId, Shape, Traits, Type};

// Target files name more than the back end refers to.
#[allow(dead_code)]
mod generated {
    use tdgen_rules::*;

    use super::*;
    include!(concat!(env!("OUT_DIR"), "/nvptx.rs"));
}
pub use generated::{OPAQUE_TYPES, ROUTINE_FILES, TABLES, capability, op, traits, ty};

pub const CONVENTIONS: &Conventions = &Conventions::ALL[0];

pub struct Conventions {
    pub default_processor: &'static str,
    pub generic: u32,
    pub global: u32,
    pub local: u32,
    pub parameter: u32,
    pub address_offset_bits: u32,
    pub parameter_alignment_limit: u64,
    pub stack_alignment: u64,
    pub kernel_parameter_bytes: u64,
    pub unrolled_copy_bytes: u64,
    pub widest_access_bytes: u64,
    pub library_prefix: &'static str,
    pub reflect_functions: &'static [&'static str],
    pub short_pointer_spaces: &'static [u32],
    pub reserved_names: &'static [&'static str],
    pub shared: u32,
}

pub struct Architecture {
    pub spelling: &'static str,
    pub layout: &'static str,
}

pub struct Processor {
    pub name: &'static str,
    pub number: u32,
    pub first_version: u32,
}

pub struct Version {
    pub name: &'static str,
    pub number: u32,
}

pub struct StateSpace {
    pub number: u32,
    pub suffix: &'static str,
    pub holds_variables: bool,
    pub initialized: bool,
    pub read_only: bool,
    pub has_short_addresses: bool,
    pub widened_by_parameters: bool,
    pub pointer_bits: u32,
}

pub struct RegisterClass {
    pub prefix: &'static str,
    pub declaration: &'static str,
    pub natural: Type,
    pub constraints: &'static str,
}

pub struct Literal {
    pub types: SetId,
    pub prefix: &'static str,
    pub inline: bool,
}

pub struct LaunchDirective {
    pub directive: &'static str,
    pub attribute: &'static str,
    pub annotations: &'static [&'static str],
    pub available: FeatureId,
    pub yields_to: &'static str,
    pub requires: &'static [&'static str],
}

pub struct Structors {
    pub list: &'static str,
    pub object_prefix: &'static str,
    pub object_space: u32,
    pub kernel: &'static str,
    pub definition: &'static str,
}

pub struct Introduced {
    pub available: FeatureId,
    pub forms: &'static [&'static str],
}

pub struct AssemblyExits {
    pub start: &'static str,
    pub exit: &'static str,
    pub end: &'static str,
    pub label: &'static str,
}

#[derive(PartialEq, Debug)]
pub struct Handle {
    pub directive: &'static str,
    pub annotation: &'static str,
    pub parameter_annotations: &'static [&'static str],
    pub has_fields: bool,
}

pub struct SamplerField {
    pub name: &'static str,
    pub shift: u32,
    pub mask: u64,
    pub values: &'static [&'static str],
}

pub struct Reflection {
    pub question: &'static str,
    pub exact: u32,
    pub module_flag: &'static str,
    pub modes: &'static [Traits],
    pub processor_times: u32,
}

pub struct FloatType {
    pub spelling: &'static str,
    pub value: Type,
    pub hex_prefix: &'static str,
}

pub struct SpelledFlag {
    pub spelling: &'static str,
    pub value: Traits,
}

pub struct Ordering {
    pub spellings: &'static [&'static str],
    pub value: Traits,
}

pub struct SyncScope {
    pub spelling: &'static str,
    pub value: Traits,
}

pub struct RoutineFile {
    pub name: &'static str,
    pub defines: &'static [&'static str],
    pub text: &'static str,
}

impl StateSpace {
    pub fn numbered(number: u32) -> Option<&'static StateSpace> {
        StateSpace::ALL.iter().find(|space| space.number == number)
    }
}

/// What `fast` stands for.
pub const FAST_MATH: Traits = Traits(
    traits::NNAN.0
        | traits::NINF.0
        | traits::NSZ.0
        | traits::ARCP.0
        | traits::CONTRACT.0
        | traits::AFN.0
        | traits::REASSOC.0,
);

/// All orderings but "not atomic".
pub const ATOMIC: Traits = {
    let (mut all, mut index) = (0, 0);
    while index < Ordering::ALL.len() {
        all |= Ordering::ALL[index].value.0;
        index += 1;
    }
    Traits(all)
};

/// An access with any of these must happen just as it is written.
pub const ORDERED: Traits = Traits(ATOMIC.0 | traits::VOLATILE.0);

/// An operation that a target need not have, by its record's name. They come before the many intrinsics.
pub fn optional(name: &str) -> Option<Op> {
    let is_it =
        |operation: &Operation| operation.role == Role::Optional && TABLES.bytes(operation.name) == name.as_bytes();
    TABLES.operations.iter().position(is_it).map(|index| Op(index as u16))
}

#[inline]
pub fn properties(op: Op) -> Properties {
    TABLES.operation(op).properties
}

#[inline]
pub fn is_register(ty: Type) -> bool {
    matches!(TABLES.shape(ty), Shape::Register(_))
}

/// Whether an operand of an access says where it goes, and is not a value that may happen to be a pointer.
pub fn is_address(op: Op, slot: &tdgen_rules::Slot) -> bool {
    let domain = TABLES.variable(slot).map(|variable| TABLES.signature(op).domain[variable]);
    domain.is_some_and(|domain| [Type::I8, Type::I8.with_lanes(1)].iter().all(|&int| !TABLES.holds(domain, int)))
}
