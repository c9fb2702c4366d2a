//! The structs that the `Row` records of a target fill. Their fields are described in the target files.

use serde::Deserialize;
use serde::de::{Deserializer, Error};
use tdgen_rules::{FeatureId, SetId, Traits, Type, leaked};

#[derive(Clone, Copy, Deserialize)]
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
    #[serde(borrow, deserialize_with = "leaked")]
    pub reflect_functions: &'static [&'static str],
    #[serde(borrow, deserialize_with = "leaked")]
    pub short_pointer_spaces: &'static [u32],
    #[serde(borrow, deserialize_with = "leaked")]
    pub reserved_names: &'static [&'static str],
    pub shared: u32,
    pub jump_table_entries: u64,
    pub fewest_jump_table_cases: usize,
    pub default_nvvm_processor: &'static str,
}

#[derive(Deserialize)]
pub struct Architecture {
    pub spelling: &'static str,
    pub layout: &'static str,
}

#[derive(Deserialize)]
pub struct Processor {
    pub name: &'static str,
    pub number: u32,
    pub first_version: u32,
    pub virtual_name: &'static str,
}

#[derive(Deserialize)]
pub struct Version {
    pub name: &'static str,
    pub number: u32,
}

#[derive(Deserialize)]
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

#[derive(Deserialize)]
pub struct RegisterClass {
    pub prefix: &'static str,
    pub declaration: &'static str,
    pub natural: Type,
    pub constraints: &'static str,
}

#[derive(Deserialize)]
pub struct Literal {
    pub types: SetId,
    pub prefix: &'static str,
    pub inline: bool,
}

#[derive(Deserialize)]
pub struct LaunchDirective {
    pub directive: &'static str,
    pub attribute: &'static str,
    #[serde(borrow, deserialize_with = "leaked")]
    pub annotations: &'static [&'static str],
    pub available: FeatureId,
    pub yields_to: &'static str,
    #[serde(borrow, deserialize_with = "leaked")]
    pub requires: &'static [&'static str],
    pub bounds: &'static str,
}

#[derive(Deserialize)]
pub struct Structors {
    pub list: &'static str,
    pub object_prefix: &'static str,
    pub object_space: u32,
    pub kernel: &'static str,
    pub definition: &'static str,
}

#[derive(Deserialize)]
pub struct Introduced {
    pub available: FeatureId,
    #[serde(borrow, deserialize_with = "leaked")]
    pub forms: &'static [&'static str],
}

#[derive(Deserialize)]
pub struct AssemblyExits {
    pub start: &'static str,
    pub exit: &'static str,
    pub end: &'static str,
    pub label: &'static str,
}

#[derive(PartialEq, Debug, Deserialize)]
pub struct Handle {
    pub directive: &'static str,
    pub annotation: &'static str,
    #[serde(borrow, deserialize_with = "leaked")]
    pub parameter_annotations: &'static [&'static str],
    pub has_fields: bool,
}

#[derive(Deserialize)]
pub struct SamplerField {
    pub name: &'static str,
    pub shift: u32,
    pub mask: u64,
    #[serde(borrow, deserialize_with = "leaked")]
    pub values: &'static [&'static str],
}

#[derive(Deserialize)]
pub struct Reflection {
    pub question: &'static str,
    pub exact: u32,
    pub module_flag: &'static str,
    #[serde(borrow, deserialize_with = "leaked")]
    pub modes: &'static [Traits],
    pub processor_times: u32,
}

#[derive(Deserialize)]
pub struct FloatType {
    pub spelling: &'static str,
    pub value: Type,
    pub hex_prefix: &'static str,
}

#[derive(Deserialize)]
pub struct SpelledFlag {
    pub spelling: &'static str,
    pub value: Traits,
}

#[derive(Deserialize)]
pub struct InferredFlag {
    pub name: &'static str,
    pub value: Traits,
}

#[derive(Deserialize)]
pub struct Ordering {
    #[serde(borrow, deserialize_with = "leaked")]
    pub spellings: &'static [&'static str],
    pub value: Traits,
}

#[derive(Deserialize)]
pub struct SyncScope {
    pub spelling: &'static str,
    pub value: Traits,
}

#[derive(Deserialize)]
pub struct RoutineFile {
    pub name: &'static str,
    #[serde(borrow, deserialize_with = "leaked")]
    pub defines: &'static [&'static str],
    pub text: &'static str,
}

/// Reads the first row of a table, which is never freed.
pub fn first_row<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<&'static T, D::Error> {
    leaked(from)?.first().ok_or_else(|| D::Error::invalid_length(0, &"a row"))
}
