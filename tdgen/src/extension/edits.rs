//! Carries out `Remove` and `Replace`, so that what reads a target sees only the outcome.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Counterparts, Fingerprints, is_shipped};
use crate::Diagnostic;
use crate::lang::{DefId, Record, Records, Value};
use crate::model::error_at;

fn is_edit(def: Record) -> bool {
    def.is_a("Remove") || def.is_a("Replace")
}

fn is_meaning(def: Record) -> bool {
    ["Meaning", "FoldMeaning", "FlagMeaning"].iter().any(|class| def.is_a(class))
}

/// Locations mean the same in the result as in `records`.
pub fn apply_edits(records: &Records) -> Result<Cow<'_, Records>, Vec<Diagnostic>> {
    let edits: Vec<Record> = records.defs().filter(|&def| is_edit(def)).collect();
    if edits.is_empty() {
        return Ok(Cow::Borrowed(records));
    }
    let prints = Fingerprints::new(records, &|_| true);
    let shipped = Counterparts::new(records.defs().filter(|&def| is_shipped(def)), &prints);
    let (mut edited, mut errors) = (records.clone(), Vec::new());
    // What each edit and each record that is edited has to answer for.
    let mut edit_of: FxHashMap<DefId, Record> = edits.iter().map(|&edit| (edit.id(), edit)).collect();
    let mut removed: FxHashSet<DefId> = edit_of.keys().copied().collect();
    for &edit in &edits {
        let outcome = target_of(edit, records, &shipped, &prints).and_then(|old| {
            if let Some(first) = edit_of.insert(old.id(), edit) {
                let error = error_at(edit, "a shipped record is edited twice");
                return Err(error.label(first.location(), "and in this one"));
            }
            match edit.is_a("Remove") {
                true => _ = removed.insert(old.id()),
                false => edited.replace(old.id(), edit.id(), &replaced_fields(old, edit)?),
            }
            Ok(())
        });
        errors.extend(outcome.err());
    }
    edited.remove(&removed);
    let unused = remove_users(&edited, &removed, &edit_of, &mut errors);
    edited.remove(&unused);
    if errors.is_empty() { Ok(Cow::Owned(edited)) } else { Err(errors) }
}

fn target_of<'r>(
    edit: Record<'r>,
    records: &'r Records,
    shipped: &Counterparts<'r>,
    prints: &Fingerprints<'r>,
) -> Result<Record<'r>, Diagnostic> {
    let name: &str = edit.get(if edit.is_a("Remove") { "Removes" } else { "Replaces" })?;
    if name.is_empty() {
        return shipped.find(prints, edit, prints).ok_or_else(|| {
            error_at(edit, "no shipped record is like this one")
                .note("a rule must have the same pattern, operations, types and conditions, written in the same way")
        });
    }
    records.def(name).filter(|&def| is_shipped(def)).ok_or_else(|| {
        let names = records.defs().filter(|&def| is_shipped(def)).map(Record::name);
        error_at(edit, format!("no shipped record is named `{name}`")).suggest(name, names)
    })
}

fn replaced_fields<'r>(old: Record<'r>, edit: Record<'r>) -> Result<Vec<&'r str>, Diagnostic> {
    let fields: Vec<&str> = edit.get("ReplacedFields")?;
    for field in &fields {
        if edit.value(field).is_none() {
            return Err(error_at(edit, format!("this record has no field `{field}` to give")));
        }
        if old.value(field).is_none() {
            let error = error_at(edit, format!("the shipped record has no field `{field}`"));
            return Err(error.label(old.location(), "it is defined here"));
        }
    }
    Ok(fields)
}

/// Gives the `Class<...>` values and the meanings that refer to a removed record, which go with it. Any other def that
/// does is an error.
fn remove_users(
    records: &Records,
    removed: &FxHashSet<DefId>,
    edit_of: &FxHashMap<DefId, Record>,
    errors: &mut Vec<Diagnostic>,
) -> FxHashSet<DefId> {
    let mut search = Search { causes: removed.iter().map(|&id| (id, id)).collect(), known: FxHashMap::default() };
    let (values, defs): (Vec<Record>, Vec<Record>) = records.defs().partition(|&def| def.is_value() || is_meaning(def));
    for &value in &values {
        if let Some(cause) = value.fields().find_map(|(_, field)| search.cause_in(field)) {
            search.causes.insert(value.id(), cause);
        }
    }
    let mut reported = FxHashSet::default();
    for def in defs {
        let cause = def.fields().find_map(|(_, field)| search.cause_in(field));
        errors.extend(cause.filter(|&cause| reported.insert(cause)).map(|cause| {
            error_at(edit_of[&cause], format!("`{}` is taken out, but is still in use", records.record(cause)))
                .label(def.location(), "by this record")
        }));
    }
    search.causes.into_keys().collect()
}

struct Search<'r> {
    /// For each def that is gone, the removed record that it went with.
    causes: FxHashMap<DefId, DefId>,
    known: FxHashMap<Value<'r>, Option<DefId>>,
}

impl<'r> Search<'r> {
    fn cause_in(&mut self, value: Value<'r>) -> Option<DefId> {
        let parts: Vec<Value> = match value {
            Value::Record(def) => return self.causes.get(&def.id()).copied(),
            _ if self.known.contains_key(&value) => return self.known[&value],
            Value::List(list) => list.iter().collect(),
            Value::Dag(dag) => dag.args().map(|(operand, _)| operand).chain([dag.operator()]).collect(),
            _ => return None,
        };
        let cause = parts.into_iter().find_map(|part| self.cause_in(part));
        *self.known.entry(value).or_insert(cause)
    }
}
