//! Traits, processors and versions in words.

use tdgen_rules::{FeatureId, TestId, TraitTest};

use crate::check::bits;
use crate::model::Target;

impl Target {
    pub(crate) fn trait_names(&self, traits: u64) -> impl Iterator<Item = &str> {
        bits(traits).filter_map(|bit| self.conditions.traits.get(bit)).map(String::as_str)
    }

    /// As `trait_names`, but with a whole dimension by its name.
    pub(crate) fn describe_traits(&self, mut traits: u64) -> Vec<String> {
        let mut names = Vec::new();
        for (&(choices, _), name) in self.conditions.dimensions.iter().zip(&self.conditions.dimension_names) {
            if choices & !traits == 0 {
                names.push(name.clone());
                traits &= !choices;
            }
        }
        self.trait_names(traits).map(str::to_owned).chain(names).collect()
    }

    /// All that must hold, one phrase each.
    pub(crate) fn describe_conditions(&self, test: TestId, features: FeatureId) -> Vec<String> {
        let TraitTest { required, forbidden } = self.conditions.tests[test.index()];
        let mut phrases: Vec<String> = self.trait_names(required).map(str::to_owned).collect();
        let dimensions = self.conditions.dimensions.iter().filter(|(choices, _)| choices & forbidden != 0);
        let allowed = |(choices, _): &(u64, u64)| self.trait_names(choices & !forbidden).collect::<Vec<_>>().join("|");
        phrases.extend(dimensions.clone().map(allowed));
        let flags = dimensions.fold(forbidden, |flags, (choices, _)| flags & !choices);
        phrases.extend(self.trait_names(flags).map(|name| format!("not {name}")));
        phrases.extend((features.0 != 0).then(|| self.describe_features(features)));
        phrases
    }

    /// Such as `sm_80.. ptx71..`. Processors that need different versions are joined by "or".
    pub(crate) fn describe_features(&self, features: FeatureId) -> String {
        let (processors, row) = (&self.conditions.processors, self.conditions.row(features));
        let mut left: Vec<usize> = (0..row.len()).filter(|&index| row[index] != 0).collect();
        let mut groups = Vec::new();
        while let Some(&first) = left.first() {
            let versions = row[first];
            let alike: Vec<usize> =
                left.extract_if(.., |&mut index| row[index] == versions & processors[index].versions).collect();
            let is_limited = alike.iter().any(|&index| row[index] != processors[index].versions);
            let version = |index: usize| self.conditions.version_names[index].clone();
            let words = [
                (alike.len() < row.len()).then(|| runs(&alike, row.len(), |index| processors[index].name.clone())),
                is_limited.then(|| runs(&bits(versions).collect::<Vec<_>>(), self.conditions.versions.len(), version)),
            ];
            groups.push(words.into_iter().flatten().collect::<Vec<_>>().join(" "));
        }
        if groups.is_empty() { "no processor".into() } else { groups.join(" or ") }
    }
}

/// Names rising indices below `count`, with `first..last` for a run and `first..` for one that reaches the end.
fn runs(indices: &[usize], count: usize, name: impl Fn(usize) -> String) -> String {
    let run = |run: &[usize]| match *run {
        [first, _, .., last] if last + 1 == count => format!("{}..", name(first)),
        [first, _, .., last] => format!("{}..{}", name(first), name(last)),
        _ => run.iter().map(|&index| name(index)).collect::<Vec<_>>().join("|"),
    };
    indices.chunk_by(|a, b| a + 1 == *b).map(run).collect::<Vec<_>>().join("|")
}
