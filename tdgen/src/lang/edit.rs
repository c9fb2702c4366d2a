//! Changes to complete defs, which the language itself cannot make.

use rustc_hash::FxHashSet;

use super::store::RecordId;
use super::{Record, Records};

/// A def, apart from the [`Records`] that hold it. It stays valid in their clones.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DefId(RecordId);

impl Record<'_> {
    pub(crate) fn id(self) -> DefId {
        DefId(self.id)
    }

    pub(crate) fn is_replaced(self) -> bool {
        self.store[self.id].is_replaced
    }
}

impl Records {
    pub(crate) fn record(&self, DefId(id): DefId) -> Record<'_> {
        Record { store: &self.store, id }
    }

    /// Takes defs out of all listings. Values that refer to them still do.
    pub(crate) fn remove(&mut self, removed: &FxHashSet<DefId>) {
        self.store.def_order.retain(|&id| !removed.contains(&DefId(id)));
        self.store.defs.retain(|_, id| !removed.contains(&DefId(*id)));
    }

    /// Gives `old` these fields of `new`, or if none are named, its classes and all its fields. It is then located at
    /// `new`, but keeps its name and its place.
    pub(crate) fn replace(&mut self, DefId(old): DefId, DefId(new): DefId, fields: &[&str]) {
        let new = self.store[new].clone();
        self.store[old].location = new.location;
        self.store[old].is_replaced = true;
        if fields.is_empty() {
            (self.store[old].parents, self.store[old].fields) = (new.parents, new.fields);
            return;
        }
        for field in new.fields {
            if fields.contains(&&self.store.symbols[field.name]) {
                match self.store[old].field_index(field.name) {
                    Some(index) => self.store[old].fields[index] = field,
                    None => self.store[old].fields.push(field),
                }
            }
        }
    }
}
