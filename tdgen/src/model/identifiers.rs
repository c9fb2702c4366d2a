//! Records that become Rust constants must stay distinct under those names.

use heck::ToShoutySnakeCase;
use rustc_hash::FxHashMap;

use super::{Reader, Result, error_at};

/// Each has a module of constants.
const CLASSES: [&str; 4] = ["Operation", "Trait", "ValueType", "Capability"];

impl Reader<'_> {
    pub(super) fn check_identifiers(&mut self) -> Result<()> {
        for class in CLASSES {
            let mut owners = FxHashMap::default();
            for record in self.records.derived_from(class).filter(|record| !record.is_anonymous()) {
                let constant = record.name().to_shouty_snake_case();
                if let Some(first) = owners.insert(constant.clone(), record) {
                    let message = format!("`{record}` and `{first}` are both `{constant}` in Rust");
                    return Err(error_at(record, message).label(first.location(), "and in this one"));
                }
            }
        }
        Ok(())
    }
}
