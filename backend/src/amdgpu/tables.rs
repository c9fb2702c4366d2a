//! The tables that are generated from `targets/amdgpu/`. `targets/schema/metadata.td` says what each field means.

use std::ops::RangeInclusive;

use serde::{Deserialize, Deserializer};
use tdgen_rules::leaked;

use crate::target::first_row;

/// All that the target files say. The default is what the compiler was built with.
#[derive(Clone, Copy, Deserialize)]
pub struct Tables {
    #[serde(borrow, deserialize_with = "leaked_box")]
    pub(super) hsa: &'static Format,
    #[serde(deserialize_with = "leaked_box")]
    pub(super) runtime: &'static Format,
    #[serde(rename = "Conventions", deserialize_with = "first_row")]
    pub(super) conventions: &'static Conventions,
    #[serde(rename = "CodeObject", deserialize_with = "leaked")]
    pub(super) code_objects: &'static [CodeObject],
    #[serde(rename = "Mode", deserialize_with = "leaked")]
    pub(super) modes: &'static [Mode],
    #[serde(rename = "Processor", deserialize_with = "leaked")]
    pub(super) processors: &'static [Processor],
    #[serde(rename = "Dialect", deserialize_with = "leaked")]
    pub(super) dialects: &'static [Dialect],
    #[serde(rename = "ImpliedKernel", deserialize_with = "leaked")]
    pub(super) implied_kernels: &'static [ImpliedKernel],
    #[serde(rename = "FatPointer", default, deserialize_with = "leaked")]
    pub(super) fat_pointers: &'static [FatPointer],
}

pub(super) static BUILT_IN: Tables = Tables {
    hsa: &HSA,
    runtime: &RUNTIME,
    conventions: &Conventions::ALL[0],
    code_objects: CodeObject::ALL,
    modes: Mode::ALL,
    processors: Processor::ALL,
    dialects: Dialect::ALL,
    implied_kernels: ImpliedKernel::ALL,
    fat_pointers: FatPointer::ALL,
};

impl Default for Tables {
    fn default() -> Tables {
        BUILT_IN
    }
}

impl std::fmt::Debug for Tables {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Tables").finish_non_exhaustive()
    }
}

fn leaked_box<D: Deserializer<'static>, T: Deserialize<'static>>(from: D) -> Result<&'static T, D::Error> {
    Ok(Box::leak(Box::deserialize(from)?))
}

/// One form of metadata: its keys, and how they are stored.
#[derive(Deserialize)]
pub struct Format {
    /// How it is written as bytes.
    pub wire: Wire,
    /// The keys of a module.
    pub root: Group,
    pub(super) selects: Expression,
    pub(super) checks: Expression,
    pub(super) tolerates_short_lists: bool,
    pub(super) hidden_condition: Expression,
    pub(super) hidden_alignment: u32,
    /// The name of the ELF section that holds it.
    pub section: &'static str,
    pub(super) section_alignment: u32,
    pub(super) name_key: &'static str,
    pub(super) offset_key: Option<&'static str>,
    pub(super) size_key: &'static str,
    pub(super) alignment_key: Option<&'static str>,
    #[serde(borrow, deserialize_with = "leaked")]
    pub(super) columns: &'static [(&'static str, &'static str)],
}

/// How metadata is written as bytes.
#[derive(Deserialize)]
pub enum Wire {
    /// Numbered keys, each followed by its value.
    ByteStream {
        /// A byte that is skipped where a key could stand.
        padding: u8,
    },
    /// Maps with named keys: YAML in assembly, and an ELF note in an object.
    MessagePack {
        /// The directive before the YAML.
        begin: &'static str,
        /// The directive after it.
        end: &'static str,
        /// The note's name.
        note_owner: &'static str,
        /// The note's type.
        note_type: u32,
    },
}

/// What is said of a module, a kernel or an argument.
#[derive(Deserialize)]
pub struct Group {
    /// In the order in which they are written.
    #[serde(borrow, deserialize_with = "leaked")]
    pub keys: &'static [Key],
    #[serde(borrow, deserialize_with = "leaked")]
    pub(super) hidden: &'static [Hidden],
}

/// One entry that a group may have.
#[derive(Deserialize)]
pub struct Key {
    /// What [`Value::get`](super::Value::get) finds it by.
    pub name: &'static str,
    /// In a byte stream, the byte before its value.
    pub number: u8,
    /// In a byte stream, the byte after each of its groups.
    pub end_number: u8,
    /// What it holds.
    pub ty: ValueType,
    pub(super) value: Expression,
    /// The code object versions that have it.
    pub versions: RangeInclusive<u8>,
    pub(super) word: &'static str,
    /// A [`Resource`](super::Resource) can set it.
    pub is_given: bool,
    /// No object can be written without it.
    pub is_required: bool,
}

/// What a key holds.
#[derive(Deserialize)]
pub enum ValueType {
    /// The key is there if it is true, and otherwise left out.
    Flag,
    /// True or false.
    Boolean,
    /// A string.
    Text,
    /// The key's number is taken, but nothing is written under it.
    Reserved,
    /// A number of this many bytes.
    Unsigned(u8),
    /// One of these, which in a byte stream takes this many bytes.
    Enumeration(u8, #[serde(borrow, deserialize_with = "leaked")] &'static [Enumerator]),
    /// A list of this length.
    Array(#[serde(deserialize_with = "leaked_box")] &'static ValueType, u32),
    /// A list of any length.
    Repeated(#[serde(deserialize_with = "leaked_box")] &'static ValueType),
    /// A list of maps, one for each kernel or argument.
    Groups(Group),
}

/// One value of an enumeration.
#[derive(Deserialize)]
pub struct Enumerator {
    /// What expressions call it.
    pub(super) name: &'static str,
    /// What this format calls it.
    pub label: &'static str,
    /// What a byte stream holds.
    pub number: u32,
}

#[derive(Deserialize)]
pub(super) struct Hidden {
    pub offset: u32,
    pub size: u32,
    pub versions: RangeInclusive<u8>,
    pub condition: Expression,
    /// By the index of the key in the group.
    #[serde(borrow, deserialize_with = "leaked")]
    pub values: &'static [(usize, Expression)],
}

#[derive(Deserialize)]
pub(super) enum Expression {
    Number(u64),
    Text(&'static str),
    Apply(Function, #[serde(deserialize_with = "leaked")] &'static [Expression]),
}

/// `targets/schema/metadata_values.td` says what each one gives.
#[derive(Clone, Copy, Deserialize)]
#[rustfmt::skip]
pub(super) enum Function {
    Nothing, First, When, Not, All, Any, OneOf, AtMost, Lookup, Add, Mul, Max, AlignTo,
    Join, HasWord, StartsWith, Stem, Tuple, Item, UnlessEmpty,

    Version, TargetId, HasModuleMetadata, ModuleNumbers, ModuleStrings,

    IsKernel, IsReachable, KernelName, Feature, Attribute, AttributeNumbers, HasMetadata, MetadataNumbers,
    MetadataType, MetadataSymbol, ExplicitSize, ExplicitAlignment, GroupSegmentSize, ReachesDynamicGroupMemory,
    HasArgumentIn,

    ArgumentString, ArgumentNumber, ArgumentName, Offset, Size, Alignment, IsPointer, Space, PointeeAlignment,
    Scalar, IsNoAlias, IsReadOnly, IsWriteOnly,
}

#[derive(Deserialize)]
pub(super) struct CodeObject {
    pub number: u8,
    pub abi_version: u8,
}

#[derive(Deserialize)]
pub(super) struct Mode {
    pub name: &'static str,
    pub any: u32,
    pub off: u32,
    pub on: u32,
}

#[derive(Deserialize)]
pub(super) struct Processor {
    /// Its own, and then its aliases.
    #[serde(borrow, deserialize_with = "leaked")]
    pub names: &'static [&'static str],
    pub elf_flags: u32,
    #[serde(borrow, deserialize_with = "leaked")]
    pub features: &'static [&'static str],
    #[serde(borrow, deserialize_with = "leaked")]
    pub modes: &'static [&'static str],
    pub since: u8,
}

#[derive(Deserialize)]
pub(super) struct Dialect {
    pub mark: &'static str,
    #[serde(borrow, deserialize_with = "leaked")]
    pub spaces: &'static [&'static str],
    pub layout: &'static str,
}

#[derive(Deserialize)]
pub(super) struct ImpliedKernel {
    pub list: &'static str,
    pub name: &'static str,
    pub definition: &'static str,
}

#[derive(Deserialize)]
pub(super) struct Conventions {
    pub architecture: &'static str,
    pub vendor: &'static str,
    pub system: &'static str,
    pub default_processor: &'static str,
    pub default_version: u8,
    pub version_flag: &'static str,
    pub version_flag_scale: u64,
    pub version_directive: &'static str,
    pub elf_machine: u16,
    pub elf_os_abi: u8,
    pub group_space: u32,
    pub group_size_attribute: &'static str,
    pub group_alignment_limit: u64,
}

#[derive(Deserialize)]
pub(super) struct FatPointer {
    pub space: u32,
    pub resource_space: u32,
    pub offset_bits: u32,
}

/// A table that the target files may leave out. If they have it, its own `ALL` hides this one.
#[allow(dead_code)]
trait Optional: Sized + 'static {
    const ALL: &'static [Self] = &[];
}

impl Optional for FatPointer {}

impl Group {
    /// The name of the key that holds the groups of the next scope, and their table.
    pub fn inner(&self) -> Option<(&'static str, &'static Group)> {
        self.keys
            .iter()
            .find_map(|key| if let ValueType::Groups(group) = &key.ty { Some((key.name, group)) } else { None })
    }
}

include!(concat!(env!("OUT_DIR"), "/amdgpu.rs"));
