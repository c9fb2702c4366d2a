//! A target as one value: the tables that the generator made of its files, and its plain facts.
//!
//! Every stage is handed a [`Target`]. Only the names of the generic operations, traits and types are constants.

mod rows;
mod subtarget;

pub use rows::*;
pub use subtarget::Subtarget;
use tdgen_rules::{Op, Properties, Shape, Slot, Tables, Traits, Type};

// Target files name more than the back end refers to.
#[allow(dead_code)]
mod generated {
    use tdgen_rules::*;

    use super::rows::*;
    include!(concat!(env!("OUT_DIR"), "/nvptx.rs"));
}
pub use generated::{TABLES, capability, op, traits, ty};

pub struct Target {
    pub tables: Tables<'static>,
    pub conventions: Conventions,
    pub assembly_exits: &'static AssemblyExits,
    pub architectures: &'static [Architecture],
    pub processors: &'static [Processor],
    pub versions: &'static [Version],
    pub spaces: &'static [StateSpace],
    pub register_classes: &'static [RegisterClass],
    pub literals: &'static [Literal],
    pub launch_directives: &'static [LaunchDirective],
    pub structors: &'static [Structors],
    pub introduced: &'static [Introduced],
    pub handles: &'static [Handle],
    pub sampler_fields: &'static [SamplerField],
    pub reflections: &'static [Reflection],
    pub float_types: &'static [FloatType],
    pub spelled_flags: &'static [SpelledFlag],
    pub inferred_flags: &'static [InferredFlag],
    pub orderings: &'static [Ordering],
    pub scopes: &'static [SyncScope],
    pub routine_files: &'static [RoutineFile],
    pub opaque_types: &'static [(&'static str, Type)],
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
