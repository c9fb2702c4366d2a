//! Renaming. TableGen can compute names, so the edited files are evaluated to see that each name still means the same.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::documents::Documents;
use super::protocol::range;
use crate::lang::analysis::{Analysis, Place, offset_in};
use crate::lang::{Folder, is_plain_name};

impl Documents {
    pub fn renamable(&self, analysis: &Analysis, offset: u32) -> Result<Place, String> {
        let (name, span, declared) = analysis.name_at(offset).ok_or("there is no name here")?;
        if !analysis.is_renamable(offset) {
            return Err(format!("the name `{name}` is computed, so rename its parts"));
        }
        if self.project.is_shipped(&analysis.place(declared).path) {
            return Err(format!("`{name}` is declared in the shipped targets"));
        }
        Ok(analysis.place(span))
    }

    pub fn rename(&mut self, analysis: &Analysis, offset: u32, new: &str) -> Result<Value, String> {
        self.renamable(analysis, offset)?;
        if !is_plain_name(new) {
            return Err(format!("`{new}` cannot be a name"));
        }
        let (places, mut edited, mut changes) =
            (self.references(analysis, offset), self.unsaved.clone(), BTreeMap::new());
        for place in places.iter().rev() {
            let text = edited.text_of(&place.path).map_or_else(|| Folder::OnDisk("".into()).read(&place.path), Ok);
            let mut text = text.map_err(|why| format!("cannot read `{}`: {why}", place.path.display()))?;
            let bytes = offset_in(&text, place.start)..offset_in(&text, place.end);
            Arc::make_mut(&mut text).replace_range(bytes, new);
            edited.0.insert(place.path.clone(), text);
            changes
                .entry(self.uri(&place.path))
                .or_insert_with(Vec::new)
                .push(json!({ "range": range(place), "newText": new }));
        }
        let declared = analysis.name_at(offset).map(|(.., declared)| analysis.place(declared).path).unwrap_or_default();
        for root in self.users_of(&declared) {
            let (Some(before), Ok(after)) = (self.evaluate(&root), self.project.analyze(&root, &edited)) else {
                continue;
            };
            let before = &before.analysis;
            if after.error_count() > before.error_count() {
                let error =
                    after.problems.0.iter().find(|new| before.problems.0.iter().all(|old| old.message != new.message));
                return Err(format!(
                    "that would break `{}`: {}",
                    root.display(),
                    error.map_or("", |error| &error.message)
                ));
            }
            if after.bindings() != before.bindings() || after.records.defs().count() != before.records.defs().count() {
                return Err(format!("`{new}` would change what other names mean in `{}`", root.display()));
            }
        }
        Ok(json!({ "changes": changes }))
    }
}
