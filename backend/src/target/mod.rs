//! A target as one value: the tables that the generator made of its files, and its plain facts.
//!
//! Every stage is handed a [`Target`]. Only the names of the generic operations, traits and types are constants.

mod rows;
mod subtarget;

pub use rows::*;
use serde::{Deserialize, Deserializer};
pub use subtarget::Subtarget;
use tdgen_rules::{Op, Properties, Shape, Slot, Tables, Traits, Type, leaked};

// Target files name more than the back end refers to.
#[allow(dead_code)]
mod generated {
    use tdgen_rules::*;

    use super::rows::*;
    include!(concat!(env!("OUT_DIR"), "/nvptx.rs"));
}
pub use generated::{GENERATOR, NUMBERING, TABLES, capability, op, traits, ty};

#[derive(Deserialize)]
pub struct Target {
    #[serde(borrow)]
    pub tables: Tables<'static>,
    #[serde(rename = "Conventions", deserialize_with = "copied_row")]
    pub conventions: Conventions,
    #[serde(rename = "AssemblyExits", deserialize_with = "first_row")]
    pub assembly_exits: &'static AssemblyExits,
    #[serde(rename = "Architecture", deserialize_with = "leaked")]
    pub architectures: &'static [Architecture],
    #[serde(rename = "Processor", deserialize_with = "leaked")]
    pub processors: &'static [Processor],
    #[serde(rename = "Version", deserialize_with = "leaked")]
    pub versions: &'static [Version],
    #[serde(rename = "StateSpace", deserialize_with = "leaked")]
    pub spaces: &'static [StateSpace],
    #[serde(rename = "RegisterClass", deserialize_with = "leaked")]
    pub register_classes: &'static [RegisterClass],
    #[serde(rename = "Literal", deserialize_with = "leaked")]
    pub literals: &'static [Literal],
    #[serde(rename = "LaunchDirective", deserialize_with = "leaked")]
    pub launch_directives: &'static [LaunchDirective],
    #[serde(rename = "Structors", deserialize_with = "leaked")]
    pub structors: &'static [Structors],
    #[serde(rename = "Introduced", deserialize_with = "leaked")]
    pub introduced: &'static [Introduced],
    #[serde(rename = "Handle", deserialize_with = "leaked")]
    pub handles: &'static [Handle],
    #[serde(rename = "SamplerField", deserialize_with = "leaked")]
    pub sampler_fields: &'static [SamplerField],
    #[serde(rename = "Reflection", deserialize_with = "leaked")]
    pub reflections: &'static [Reflection],
    #[serde(rename = "FloatType", deserialize_with = "leaked")]
    pub float_types: &'static [FloatType],
    #[serde(rename = "SpelledFlag", deserialize_with = "leaked")]
    pub spelled_flags: &'static [SpelledFlag],
    #[serde(rename = "InferredFlag", deserialize_with = "leaked")]
    pub inferred_flags: &'static [InferredFlag],
    #[serde(rename = "Ordering", deserialize_with = "leaked")]
    pub orderings: &'static [Ordering],
    #[serde(rename = "SyncScope", deserialize_with = "leaked")]
    pub scopes: &'static [SyncScope],
    #[serde(deserialize_with = "leaked")]
    pub routine_files: &'static [RoutineFile],
    #[serde(deserialize_with = "leaked")]
    pub opaque_types: &'static [(&'static str, Type)],
}

fn copied_row<D: Deserializer<'static>>(from: D) -> Result<Conventions, D::Error> {
    first_row(from).copied()
}

/// The target that the compiler was built with.
pub static NVPTX: Target = Target {
    tables: TABLES,
    conventions: Conventions::ALL[0],
    assembly_exits: &AssemblyExits::ALL[0],
    architectures: Architecture::ALL,
    processors: Processor::ALL,
    versions: Version::ALL,
    spaces: StateSpace::ALL,
    register_classes: RegisterClass::ALL,
    literals: Literal::ALL,
    launch_directives: LaunchDirective::ALL,
    structors: Structors::ALL,
    introduced: Introduced::ALL,
    handles: Handle::ALL,
    sampler_fields: SamplerField::ALL,
    reflections: Reflection::ALL,
    float_types: FloatType::ALL,
    spelled_flags: SpelledFlag::ALL,
    inferred_flags: InferredFlag::ALL,
    orderings: Ordering::ALL,
    scopes: SyncScope::ALL,
    routine_files: generated::ROUTINE_FILES,
    opaque_types: generated::OPAQUE_TYPES,
};

impl std::ops::Deref for Target {
    type Target = Tables<'static>;
    #[inline]
    fn deref(&self) -> &Tables<'static> {
        &self.tables
    }
}

impl Target {
    #[inline]
    pub fn space(&self, number: u32) -> Option<&'static StateSpace> {
        self.spaces.iter().find(|space| space.number == number)
    }

    #[inline]
    pub fn properties(&self, op: Op) -> Properties {
        self.operation(op).properties
    }

    #[inline]
    pub fn is_register(&self, ty: Type) -> bool {
        matches!(self.shape(ty), Shape::Register(_))
    }

    /// Whether an operand of an access says where it goes, and is not a value that may happen to be a pointer.
    pub fn is_address(&self, op: Op, slot: &Slot) -> bool {
        let domain = self.variable(slot).map(|variable| self.signature(op).domain[variable]);
        domain.is_some_and(|domain| [Type::I8, Type::I8.with_lanes(1)].iter().all(|&int| !self.holds(domain, int)))
    }
}

const fn union(each: &[Traits]) -> Traits {
    match each {
        [first, rest @ ..] => Traits(first.0 | union(rest).0),
        [] => Traits::NONE,
    }
}

/// What `fast` stands for.
pub const FAST_MATH: Traits =
    union(&[traits::NNAN, traits::NINF, traits::NSZ, traits::ARCP, traits::CONTRACT, traits::AFN, traits::REASSOC]);

/// All orderings but "not atomic".
pub const ATOMIC: Traits =
    union(&[traits::RELAXED, traits::ACQUIRE, traits::RELEASE, traits::ACQ_REL, traits::SEQ_CST]);

/// An access with any of these must happen just as it is written.
pub const ORDERED: Traits = union(&[ATOMIC, traits::VOLATILE]);
