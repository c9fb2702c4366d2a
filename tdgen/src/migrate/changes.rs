//! How the records of a copy differ from those of its release. Comparing records, and not text, follows an edit to a
//! loop, a class or a variable to all that it affects, and passes over comments, layout and moves between files.

use rustc_hash::{FxHashMap, FxHashSet};

use super::version::Version;
use crate::extension::Counterparts;
use crate::lang::{DefId, Record, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Action<'r> {
    Add,
    /// With the release's record.
    Replace(Record<'r>),
    Remove,
}

#[derive(Default)]
pub struct Changes<'r> {
    /// Each with the copy's record, or for a removal the release's.
    pub list: Vec<(Record<'r>, Action<'r>)>,
    /// The records of the copy that cannot keep their place among others of their kind.
    pub displaced: Vec<Record<'r>>,
}

pub fn changes<'r>(copy: &Version<'r>, release: &Version<'r>) -> Changes<'r> {
    let mut unclaimed = FxHashMap::<u64, Vec<Record>>::default();
    release.defs().for_each(|old| unclaimed.entry(release.prints.whole(old)).or_default().push(old));
    let equals: Vec<_> =
        copy.defs().map(|def| (def, unclaimed.get_mut(&copy.prints.whole(def)).and_then(Vec::pop))).collect();
    let mut missing: FxHashSet<DefId> = unclaimed.into_values().flatten().map(Record::id).collect();

    let counterparts = Counterparts::new(release.defs().filter(|old| !old.has_own_name()), &release.prints);
    let (mut list, mut pairs) = (Vec::new(), Vec::new());
    for (def, equal) in equals {
        let old = equal.or_else(|| {
            let old = match def.has_own_name() {
                true => release.records.def(def.name()),
                false => counterparts.find(&release.prints, def, &copy.prints),
            };
            let old = old.filter(|old| missing.remove(&old.id()));
            list.push((def, old.map_or(Action::Add, Action::Replace)));
            old
        });
        pairs.push((def, old));
    }
    let had_effect = |old: &Record<'r>| old.has_own_name() || release.prints.subject(*old).is_some();
    let removals = release.defs().filter(|old| missing.contains(&old.id())).filter(had_effect);
    Changes {
        list: removals.map(|old| (old, Action::Remove)).chain(list).collect(),
        displaced: displaced(&pairs, release),
    }
}

/// An extension's records come after the shipped ones, which keep their order.
fn displaced<'r>(pairs: &[(Record<'r>, Option<Record<'r>>)], release: &Version<'r>) -> Vec<Record<'r>> {
    let places: FxHashMap<DefId, usize> = release.defs().map(Record::id).zip(0..).collect();
    let (mut earliest_follower, mut displaced) = (FxHashMap::default(), Vec::new());
    for &(def, old) in pairs.iter().rev() {
        let Some(sequence) = sequence_of(def) else { continue };
        let place = old.map_or(usize::MAX, |old| places[&old.id()]);
        let earliest = earliest_follower.entry(sequence).or_insert(place);
        if *earliest < place {
            displaced.push(def);
        }
        *earliest = place.min(*earliest);
    }
    displaced.reverse();
    displaced
}

/// What it is one of, if the order of those has a meaning.
fn sequence_of(def: Record<'_>) -> Option<Value<'_>> {
    let is_unordered =
        ["Processor", "RegisterClass", "Literal", "Flag", "Distinct"].iter().any(|class| def.is_a(class));
    let kinds = [("Key", "In"), ("Choice", "Of"), ("Row", "Table")];
    def.value(kinds.iter().find(|(class, _)| !is_unordered && def.is_a(class))?.1)
}
