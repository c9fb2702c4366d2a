//! The structs that the `Row` records of a target fill. Their fields are described in the target files.

use tdgen_rules::{FeatureId, SetId, Traits, Type};

#[derive(Clone, Copy)]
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
    pub jump_table_entries: u64,
    pub fewest_jump_table_cases: usize,
    pub default_nvvm_processor: &'static str,
}

pub struct Architecture {
    pub spelling: &'static str,
    pub layout: &'static str,
}

pub struct Processor {
    pub name: &'static str,
    pub number: u32,
    pub first_version: u32,
    pub virtual_name: &'static str,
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
    pub test: &'static str,
    pub address_class: u8,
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

pub struct InferredFlag {
    pub name: &'static str,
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
