//! The words that a record used, which the tables forget.
//!
//! Equal sets share a row, whatever they are called. Going by each record's own words keeps the description of one
//! file apart from the names in another.

use std::path::Path;
use std::sync::Arc;

use tdgen_rules::{SetId, Type};

use super::{Reader, Result};
use crate::lang::Record;

#[derive(Default)]
pub struct Written {
    /// The file that asked for the record, which need not be that of its multiclass.
    pub file: String,
    /// What its pattern calls the operands.
    pub names: Vec<String>,
    /// Its template need not print all of them.
    pub ignores_operands: bool,
    /// Those among its conditions.
    pub features: Vec<String>,
    pub(super) sets: Vec<(SetId, Arc<str>)>,
}

impl Written {
    pub fn set(&self, set: SetId) -> &str {
        spelling(&self.sets, set)
    }
}

pub(super) fn spelling(sets: &[(SetId, Arc<str>)], set: SetId) -> &str {
    sets.iter().find(|(known, _)| *known == set).map_or("AnyType", |(_, spelling)| spelling)
}

impl<'r> Reader<'r> {
    /// Ends the reading of a record.
    pub(super) fn written(&mut self, record: Record, names: Vec<String>) -> Written {
        let ignores_operands = record.get("IgnoresOperands").unwrap_or(false);
        let features = spell_features(&record.get::<Vec<_>>("When").unwrap_or_default());
        let sets = std::mem::take(&mut self.mentioned);
        Written { file: self.file_of(record), names, ignores_operands, features, sets }
    }

    pub(super) fn read_named_features(&mut self) -> Result<()> {
        for record in self.records.derived_from("Feature").filter(|record| !record.is_anonymous()) {
            self.target.named_features.push([self.file_of(record), record.name().to_owned(), define_feature(record)]);
        }
        Ok(())
    }

    pub(super) fn file_of(&self, record: Record) -> String {
        self.relative(&self.records.outermost_position(record.location()).path)
    }

    pub(super) fn relative(&self, path: &Path) -> String {
        path.strip_prefix(self.root).unwrap_or(path).to_string_lossy().replace('\\', "/")
    }

    pub(super) fn spell_set(&mut self, record: Record<'r>) -> Result<Arc<str>> {
        if let Some(known) = self.set_spellings.get(&record) {
            return Ok(known.clone());
        }
        let definition = if record.is_anonymous() { self.define_set(record)? } else { None };
        let spelling: Arc<str> = definition.as_deref().unwrap_or(record.name()).into();
        self.set_spellings.insert(record, spelling.clone());
        Ok(spelling)
    }

    fn spell_sets(&mut self, record: Record<'r>, separator: &str) -> Result<String> {
        let sets = record.get::<Vec<Record>>("Sets")?.into_iter().map(|set| self.spell_set(set));
        Ok(sets.collect::<Result<Vec<_>>>()?.join(separator))
    }

    /// Nothing for the sets that are built in.
    pub(super) fn define_set(&mut self, record: Record<'r>) -> Result<Option<String>> {
        let bounds = |prefix: &str, limit: u32| -> Result<String> {
            Ok(match (record.get::<u32>("Least")?, record.get::<u32>("Most")?) {
                (least, most) if most >= limit => format!("{prefix}{least}.."),
                (least, most) if least == most => format!("{prefix}{least}"),
                (least, most) => format!("{prefix}{least}..{prefix}{most}"),
            })
        };
        let universe = &self.target.universe;
        Ok(Some(match record {
            _ if record.is_a("ValueType") => universe.name_of(universe.value_type(record)?),
            _ if record.is_a("AddressSpace") => format!("p{}", record.get::<u32>("Number")?),
            _ if record.is_a("Ints") => bounds("i", Type::MAX_BITS)?,
            _ if record.is_a("IntsMultipleOf") => format!("IntsMultipleOf<{}>", record.get::<u32>("Step")?),
            _ if record.is_a("Pointers") => format!("Pointers<{}>", record.get::<u32>("Width")?),
            _ if record.is_a("Vectors") => {
                format!("<{} x {}>", bounds("", Type::MAX_LANES)?, self.spell_set(record.get("Element")?)?)
            }
            _ if record.is_a("AnyOf") => self.spell_sets(record, "|")?,
            _ if record.is_a("AllOf") => format!("({})", self.spell_sets(record, " & ")?),
            _ if record.is_a("Except") => {
                format!("({} - {})", self.spell_set(record.get("Set")?)?, self.spell_sets(record, " - ")?)
            }
            _ => return Ok(None),
        }))
    }
}

/// The features among some conditions. No other processor comes into it, so adding one changes no page but its own.
pub(super) fn spell_features(conditions: &[Record]) -> Vec<String> {
    let spell =
        |&feature: &Record| if feature.is_anonymous() { define_feature(feature) } else { feature.name().into() };
    conditions.iter().filter(|condition| condition.is_a("Feature")).map(spell).collect()
}

fn define_feature(feature: Record) -> String {
    let records = |field| feature.get::<Vec<Record>>(field).unwrap_or_default();
    let version = feature.get("FirstVersion").ok().filter(|&version: &u32| version != 0);
    let version = version.map(|version| format!(", {version}")).unwrap_or_default();
    if let Ok(lacked) = feature.get("Of") {
        format!("Lacking<{}>", spell_features(&[lacked]).concat())
    } else if feature.is_a("Either") {
        spell_features(&records("Features")).join(" or ")
    } else if feature.is_a("OnlyOn") {
        format!("OnlyOn<[{}]{version}>", Vec::from_iter(records("Processors").iter().map(|one| one.name())).join(", "))
    } else if let Ok(numbers) = feature.get::<Vec<u32>>("Numbers") {
        format!("InFamily<{numbers:?}{version}>")
    } else {
        format!("Needs<{}{version}>", feature.get::<u32>("Number").unwrap_or_default())
    }
}
