//! The tables that are generated from `targets/amdgpu/`. `targets/schema/metadata.td` says what each field means.

use std::ops::RangeInclusive;

pub struct Format {
    pub wire: Wire,
    pub root: Group,
    pub(super) selects: Expression,
    pub(super) checks: Expression,
    pub(super) tolerates_short_lists: bool,
    pub(super) hidden_condition: Expression,
    pub(super) hidden_alignment: u32,
    pub section: &'static str,
    pub(super) section_alignment: u32,
    pub(super) name_key: &'static str,
    pub(super) offset_key: Option<&'static str>,
    pub(super) size_key: &'static str,
    pub(super) alignment_key: Option<&'static str>,
    pub(super) columns: &'static [(&'static str, &'static str)],
}

pub enum Wire {
    ByteStream { padding: u8 },
    MessagePack { begin: &'static str, end: &'static str, note_owner: &'static str, note_type: u32 },
}

pub struct Group {
    pub keys: &'static [Key],
    pub(super) hidden: &'static [Hidden],
}

pub struct Key {
    pub name: &'static str,
    pub number: u8,
    pub end_number: u8,
    pub ty: ValueType,
    pub(super) value: Expression,
    pub versions: RangeInclusive<u8>,
    pub(super) word: &'static str,
    pub is_given: bool,
    pub is_required: bool,
}

pub enum ValueType {
    Flag,
    Boolean,
    Text,
    Reserved,
    /// Of this many bytes.
    Unsigned(u8),
    Enumeration(u8, &'static [Enumerator]),
    Array(&'static ValueType, u32),
    Repeated(&'static ValueType),
    Groups(Group),
}

pub struct Enumerator {
    /// What expressions call it.
    pub(super) name: &'static str,
    /// What this format calls it.
    pub label: &'static str,
    pub number: u32,
}

pub(super) struct Hidden {
    pub offset: u32,
    pub size: u32,
    pub versions: RangeInclusive<u8>,
    pub condition: Expression,
    /// By the index of the key in the group.
    pub values: &'static [(usize, Expression)],
}

pub(super) enum Expression {
    Number(u64),
    Text(&'static str),
    Apply(Function, &'static [Expression]),
}

/// `targets/schema/metadata_values.td` says what each one gives.
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "the target files need not use every function")]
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

pub(super) struct CodeObject {
    pub number: u8,
    pub abi_version: u8,
}

pub(super) struct Mode {
    pub name: &'static str,
    pub any: u32,
    pub off: u32,
    pub on: u32,
}

pub(super) struct Processor {
    /// Its own, and then its aliases.
    pub names: &'static [&'static str],
    pub elf_flags: u32,
    pub features: &'static [&'static str],
    pub modes: &'static [&'static str],
    pub since: u8,
}

pub(super) struct Dialect {
    pub mark: &'static str,
    pub spaces: &'static [&'static str],
    pub layout: &'static str,
}

pub(super) struct ImpliedKernel {
    pub list: &'static str,
    pub name: &'static str,
    pub definition: &'static str,
}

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

pub(super) const CONVENTIONS: &Conventions = &Conventions::ALL[0];

impl Group {
    /// The name of the key that holds the groups of the next scope, and their table.
    pub fn inner(&self) -> Option<(&'static str, &'static Group)> {
        self.keys
            .iter()
            .find_map(|key| if let ValueType::Groups(group) = &key.ty { Some((key.name, group)) } else { None })
    }
}

include!(concat!(env!("OUT_DIR"), "/amdgpu.rs"));
