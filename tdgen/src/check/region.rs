//! Sets of traits, processors and versions, as boxes that can be intersected and subtracted.

use rustc_hash::FxHashMap;
use tdgen_rules::{FeatureId, Role, Rule, Traits};

use crate::Diagnostic;
use crate::model::Target;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Region {
    /// The low half has the traits that may be present, and the high half the flags that may be absent.
    traits: u128,
    /// A bit for each group of processors and versions that no rule tells apart.
    pub machines: u128,
}

impl Region {
    pub fn includes(self, inner: Region) -> bool {
        inner.traits & !self.traits == 0 && inner.machines & !self.machines == 0
    }
}

pub struct Space {
    /// For each trait, the bits of `Region::traits` that are alternatives to it.
    axes: [u128; 64],
    flags: u64,
    defaults: u64,
    /// One member of each group of machines.
    machine_names: Vec<String>,
    machines_with: Vec<u128>,
    tests: Vec<u128>,
}

/// The positions of the ones, lowest first.
pub fn bits(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(bit)
    })
}

/// The traits that some bits of `Region::traits` are about.
fn fold(traits: u128) -> u64 {
    traits as u64 | (traits >> 64) as u64
}

impl Space {
    pub fn new(target: &Target) -> Result<Space, Diagnostic> {
        let conditions = &target.conditions;
        let choices = conditions.dimensions.iter().fold(0, |all, (choices, _)| all | choices);
        let axes = std::array::from_fn(|bit| match conditions.whole_dimensions(1 << bit) {
            choices if choices.count_ones() > 1 => choices.into(),
            _ => 1 << bit | 1 << (64 + bit),
        });
        let generic = target.operations.iter().filter(|operation| operation.role != Role::Intrinsic);
        let mut features: Vec<FeatureId> =
            generic.flat_map(|op| &target.rules[op.lowerings.range()]).map(|rule| rule.features).collect();
        features.sort_unstable();
        features.dedup();

        let (mut groups, mut machine_names) = (FxHashMap::default(), Vec::new());
        let mut machines_with = vec![0; conditions.features.len() / conditions.processors.len()];
        for (index, processor) in conditions.processors.iter().enumerate() {
            for version in bits(processor.versions) {
                let has = |feature: FeatureId| conditions.row(feature)[index] >> version & 1 != 0;
                let group = *groups
                    .entry(features.iter().map(|&feature| has(feature)).collect::<Vec<_>>())
                    .or_insert_with(|| {
                        machine_names.push(conditions.machine_name(index, version));
                        machine_names.len() - 1
                    });
                if group >= 128 {
                    return Err(Diagnostic::error(
                        "the rules tell more than 128 groups of processors and versions apart",
                    ));
                }
                for (feature, machines) in machines_with.iter_mut().enumerate() {
                    *machines |= u128::from(has(FeatureId(feature as u16))) << group;
                }
            }
        }
        Ok(Space {
            axes,
            flags: !choices,
            defaults: conditions.dimensions.iter().fold(0, |all, (_, default)| all | default),
            machine_names,
            machines_with,
            tests: conditions
                .tests
                .iter()
                .map(|test| !(u128::from(test.forbidden) | u128::from(test.required) << 64))
                .collect(),
        })
    }

    /// All machines, and all values of the given traits.
    pub fn everywhere(&self, traits: Traits) -> Region {
        Region {
            traits: u128::from(traits.0 | self.defaults) | u128::from(self.flags) << 64,
            machines: self.machines_with[0],
        }
    }

    pub fn of_rule(&self, rule: &Rule) -> Region {
        Region { traits: self.tests[rule.test.index()], machines: self.machines_with[rule.features.index()] }
    }

    pub fn intersect(&self, region: Region, other: Region) -> Option<Region> {
        let both = Region { traits: region.traits & other.traits, machines: region.machines & other.machines };
        let narrowed = bits(fold(region.traits & !other.traits));
        (both.machines != 0 && narrowed.into_iter().all(|bit| both.traits & self.axes[bit] != 0)).then_some(both)
    }

    /// Adds the boxes that are left of `region` without `inner`, which lies within it.
    pub fn subtract(&self, mut region: Region, inner: Region, rest: &mut Vec<Region>) {
        if region.machines != inner.machines {
            rest.push(Region { machines: region.machines & !inner.machines, ..region });
            region.machines = inner.machines;
        }
        while let Some(bit) = bits(fold(region.traits & !inner.traits)).next() {
            let axis = self.axes[bit];
            rest.push(Region { traits: region.traits & !(inner.traits & axis), ..region });
            region.traits &= inner.traits | !axis;
        }
    }

    /// The plainest traits in a region.
    pub fn witness(&self, region: Region) -> Traits {
        let (present, absent) = (region.traits as u64, (region.traits >> 64) as u64);
        let without_default = bits(self.defaults & !present).map(|bit| present & self.axes[bit] as u64);
        Traits(without_default.fold(self.flags & !absent, |all, choices| all | 1 << choices.trailing_zeros()))
    }

    pub fn processor_in(&self, region: Region) -> &str {
        &self.machine_names[region.machines.trailing_zeros() as usize]
    }

    /// The region once for each alignment in it.
    pub fn by_alignment(&self, region: Region) -> impl Iterator<Item = Region> + use<> {
        let others = region.traits & !u128::from(Traits::ALIGNMENT.0);
        bits(region.traits as u64 & Traits::ALIGNMENT.0).map(move |bit| Region { traits: others | 1 << bit, ..region })
    }

    /// Where a step arises, if running its action with `witness` of `region` gave it `traits`. Both have their
    /// defaults filled in. A trait that did not change may have been passed on, so it keeps all its values.
    pub fn of_step(&self, region: Region, witness: Traits, traits: Traits, possible: Traits) -> Region {
        let mut step = region.traits;
        let unowned = !(possible.0 | self.defaults) & region.traits as u64;
        for bit in bits(witness.0 ^ traits.0 | unowned) {
            let exact = u128::from(traits.0) | u128::from(!traits.0 & self.flags) << 64;
            step = step & !self.axes[bit] | exact & self.axes[bit];
        }
        Region { traits: step, ..region }
    }
}
