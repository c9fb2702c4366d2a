//! The processors, versions and options that the rules tell apart.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::LazyLock;

use fastrand::Rng;
use tdgen_backend::rows::{Processor, Version, traits};
use tdgen_backend::{Compilation, Division, Libdevice, Options, TABLES};
use tdgen_rules::{FeatureId, Kind, Query, RuleId, Traits, Type};

use crate::mathematics::STAND_INS;

#[derive(Clone, Copy, PartialEq)]
pub enum Addresses {
    Long,
    /// 32 bits outside generic and global memory.
    Short,
    Narrow,
}

#[derive(Clone, Copy)]
pub struct Target {
    /// Indices of rows.
    pub processor: usize,
    pub version: usize,
    pub is_pinned: bool,
    pub addresses: Addresses,
    pub optimizes: bool,
    /// The modes of `float` arithmetic that options turn on.
    pub modes: Traits,
}

const DIVISIONS: [(Traits, Division); 2] =
    [(traits::APPROXIMATE_DIVISION, Division::Approximate), (traits::TWO_ULP_DIVISION, Division::TwoUlp)];

/// Each mode, with the flag of `tdllc` that turns it on.
pub const MODES: [(Traits, &str); 4] = [
    (traits::FLUSH_SUBNORMALS, "--denormal-fp-math-f32=preserve-sign"),
    (traits::APPROXIMATE_ROOT, "--nvptx-prec-sqrtf32=0"),
    (traits::APPROXIMATE_DIVISION, "--nvptx-prec-divf32=0"),
    (traits::TWO_ULP_DIVISION, "--nvptx-prec-divf32=1"),
];

/// The oldest processor and version with each combination of features, from old to new.
static SUBTARGETS: LazyLock<Vec<(usize, usize)>> = LazyLock::new(|| {
    let features: BTreeSet<FeatureId> = crate::generic_rules().map(|(_, rule)| rule.features).collect();
    let mut seen = BTreeSet::new();
    let versions = |processor| (first_version(processor)..Version::ALL.len()).map(move |version| (processor, version));
    let is_new = |&subtarget: &(usize, usize)| {
        seen.insert(features.iter().map(|&feature| has(subtarget, feature)).collect::<Vec<_>>())
    };
    let mut subtargets: Vec<_> = (0..Processor::ALL.len()).flat_map(versions).filter(is_new).collect();
    subtargets.push((Processor::ALL.len() - 1, Version::ALL.len() - 1));
    subtargets
});

fn first_version(processor: usize) -> usize {
    Version::ALL.partition_point(|version| version.number < Processor::ALL[processor].first_version)
}

fn has((processor, version): (usize, usize), feature: FeatureId) -> bool {
    TABLES.versions(feature, processor) >> version & 1 != 0
}

impl Addresses {
    pub fn pointer(self, space: u32) -> Type {
        let is_short = match self {
            Addresses::Long => space == 6,
            Addresses::Short => (3..=7).contains(&space),
            Addresses::Narrow => true,
        };
        Type::pointer(space, if is_short { 32 } else { 64 })
    }

    /// A data layout under which all these types exist.
    pub fn having(types: &[Type], rng: &mut Rng) -> Option<Addresses> {
        let has_types = |addresses: &Addresses| {
            types.iter().all(|ty| ty.kind() != Kind::Pointer || addresses.pointer(ty.space()) == ty.element())
        };
        let all = [Addresses::Long, Addresses::Long, Addresses::Short, Addresses::Narrow];
        rng.choice(all.into_iter().filter(has_types).collect::<Vec<_>>())
    }
}

impl Target {
    fn new((processor, version): (usize, usize), addresses: Addresses, rng: &mut Rng) -> Target {
        let is_pinned = version > first_version(processor) || rng.bool();
        Target { processor, version, is_pinned, addresses, optimizes: rng.u32(..3) != 0, modes: Traits::NONE }
    }

    /// With 64-bit pointers, optimization, and whatever version the module needs.
    pub fn named(name: &str) -> Target {
        let processor = Processor::ALL.iter().position(|row| row.name == name).expect("a known processor");
        let version = first_version(processor);
        Target {
            processor,
            version,
            is_pinned: false,
            addresses: Addresses::Long,
            optimizes: true,
            modes: Traits::NONE,
        }
    }

    pub fn any(addresses: Addresses, rng: &mut Rng) -> Target {
        Target::new(SUBTARGETS[rng.usize(..SUBTARGETS.len())], addresses, rng)
    }

    pub fn all(addresses: Addresses, rng: &mut Rng) -> Vec<Target> {
        SUBTARGETS.iter().map(|&subtarget| Target::new(subtarget, addresses, rng)).collect()
    }

    pub fn with(feature: FeatureId, addresses: Addresses, rng: &mut Rng) -> Target {
        let able: Vec<_> = SUBTARGETS.iter().filter(|&&subtarget| has(subtarget, feature)).collect();
        Target::new(*rng.choice(able).expect("some processor has each feature"), addresses, rng)
    }

    pub fn oldest_and_newest(addresses: Addresses, rng: &mut Rng) -> [Target; 2] {
        [0, SUBTARGETS.len() - 1].map(|index| Target::new(SUBTARGETS[index], addresses, rng))
    }

    /// One target for each rule that can be the first to cover a query.
    pub fn for_each_rule(query: Query, addresses: Addresses, rng: &mut Rng) -> Vec<Target> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for &subtarget in SUBTARGETS.iter() {
            groups.entry(TABLES.lowering(query, |feature| has(subtarget, feature))).or_default().push(subtarget);
        }
        // A rule that asks for too little shows on the oldest target that it admits.
        let pick =
            |group: Vec<_>| Target::new(group[if rng.bool() { 0 } else { rng.usize(..group.len()) }], addresses, rng);
        groups.into_values().map(pick).collect()
    }

    /// Whether it can have what came with this processor and version of PTX.
    pub fn reaches(self, processor: u32, version: u32) -> bool {
        Processor::ALL[self.processor].number >= processor
            && (!self.is_pinned || Version::ALL[self.version].number >= version)
    }

    pub fn compile(self, ir: &str) -> Result<String, String> {
        self.compile_with_rules(ir).map(|(ptx, _)| ptx)
    }

    pub fn compile_with_rules(self, ir: &str) -> Result<(String, Vec<RuleId>), String> {
        let options = self.options();
        let libdevice = Libdevice::from_bytes(STAND_INS.as_bytes());
        let compilation = Compilation::new(&options).input("test.ll", ir.as_bytes()).libdevice(&libdevice);
        compilation.to_ptx_and_rules().map(|(ptx, rules)| (ptx, rules.collect())).map_err(|error| error.message)
    }

    fn options(self) -> Options {
        let mut options = Options::default();
        options.architecture = Some(if self.addresses == Addresses::Narrow { "nvptx" } else { "nvptx64" }.into());
        options.processor = Some(Processor::ALL[self.processor].name.into());
        options.features.extend(self.is_pinned.then(|| format!("+{}", Version::ALL[self.version].name)));
        options.short_pointers = self.addresses == Addresses::Short;
        options.unoptimized = !self.optimizes;
        options.flush_subnormals = self.modes.has(traits::FLUSH_SUBNORMALS);
        options.approximate_root = self.modes.has(traits::APPROXIMATE_ROOT);
        options.division = DIVISIONS.into_iter().find(|&(mode, _)| self.modes.has(mode)).map(|(_, division)| division);
        options.threads = 1;
        options
    }
}

/// As flags of `tdllc`.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "-mcpu={} -O{}", Processor::ALL[self.processor].name, 2 * u32::from(self.optimizes))?;
        if self.is_pinned {
            write!(f, " -mattr=+{}", Version::ALL[self.version].name)?;
        }
        MODES.iter().filter(|(mode, _)| self.modes.has(*mode)).try_for_each(|(_, flag)| write!(f, " {flag}"))?;
        f.write_str(["", " --nvptx-short-ptr", " -march=nvptx"][self.addresses as usize])
    }
}
