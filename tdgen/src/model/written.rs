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
        Written { file: self.file_of(record), names, ignores_operands, sets: std::mem::take(&mut self.mentioned) }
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
