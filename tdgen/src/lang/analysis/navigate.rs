//! From a name to its declaration and its uses.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Analysis;
use crate::lang::Record;
use crate::lang::index::{Entity, Namespace};
use crate::lang::source::Span;
use crate::lang::store::{RecordId, RecordKind};

#[derive(Clone, Copy, PartialEq)]
pub enum NamedKind {
    Class,
    Multiclass,
    Def,
    Field,
    Parameter,
    Variable,
    Type,
    Keyword,
    Operator,
}

/// A declaration, for a list of symbols.
pub struct Named {
    pub name: String,
    pub kind: NamedKind,
    pub span: Span,
    /// The record that it is in.
    pub owner: Option<String>,
}

impl Analysis {
    /// The innermost. A cursor may stand just after its name.
    pub(super) fn mention_at(&self, offset: u32) -> Option<(Span, Entity)> {
        let around = self.index.mentions.iter().filter(|(span, _)| (span.start..=span.end).contains(&offset));
        around.min_by_key(|(span, _)| (span.end == offset, span.end - span.start)).copied()
    }

    pub(super) fn declaration(&self, entity: Entity) -> Option<Span> {
        let store = self.store();
        match entity {
            Entity::Record(record) => Some(store[record].location.span),
            Entity::Field(record, name) => store.ancestors(record).chain([record]).find_map(|holder| {
                self.index.declarations.get(&(Namespace::Fields(store[holder].location.span.start), name)).copied()
            }),
            Entity::Parameter(record, name) => {
                store[record].parameters().iter().find(|parameter| parameter.name == name).map(|found| found.span)
            }
            Entity::Variable(declared, _) | Entity::Type(declared, _) => Some(declared),
        }
    }

    pub(super) fn kind_of(&self, entity: Entity) -> NamedKind {
        match entity {
            Entity::Record(record) => match self.store()[record].kind {
                RecordKind::Class => NamedKind::Class,
                RecordKind::Multiclass => NamedKind::Multiclass,
                _ => NamedKind::Def,
            },
            Entity::Field(..) => NamedKind::Field,
            Entity::Parameter(..) => NamedKind::Parameter,
            Entity::Variable(..) => NamedKind::Variable,
            Entity::Type(..) => NamedKind::Type,
        }
    }

    /// A name can run on into an included file.
    pub(super) fn written(&self, span: Span) -> &str {
        let file = self.store().sources.file_at(span.start);
        file.text
            .get((span.start - file.base) as usize..(span.end.max(span.start) - file.base) as usize)
            .unwrap_or_default()
    }

    /// For a def from a multiclass, the `defm` and then the `def`. For an `include`, the start of its file.
    pub fn definitions(&self, offset: u32) -> Vec<Span> {
        let Some((_, entity)) = self.mention_at(offset) else {
            let link = self.links.iter().find(|(span, _)| (span.start..span.end).contains(&offset));
            return Vec::from_iter(link.map(|&(_, base)| Span { start: base, end: base }));
        };
        let mut spans = Vec::from_iter(self.declaration(entity));
        if let Entity::Record(record) = entity {
            spans.insert(0, self.store().outermost(self.store()[record].location));
            spans.dedup();
        }
        spans
    }

    /// The name at an offset, and its declaration. For a def whose name is computed, that does not spell it.
    pub fn name_at(&self, offset: u32) -> Option<(&str, Span, Span)> {
        let (span, entity) = self.mention_at(offset)?;
        Some((self.written(span), span, self.declaration(entity)?))
    }

    /// Each place that spells `name` for what is declared at an offset.
    pub fn references(&self, name: &str, declared: u32) -> Vec<Span> {
        let is_same = |&&(span, entity): &&(Span, Entity)| {
            (span.end.wrapping_sub(span.start)) as usize == name.len()
                && self.written(span) == name
                && self.declaration(entity).is_some_and(|at| at.start == declared)
        };
        self.index.mentions.iter().filter(is_same).map(|&(span, _)| span).collect()
    }

    /// Whether its declaration spells the name at an offset, and is all that makes the name.
    pub fn is_renamable(&self, offset: u32) -> bool {
        self.mention_at(offset).is_some_and(|(span, entity)| {
            let name = self.written(span);
            let is_own_name = match entity {
                Entity::Record(record) => self.store().name(record) == name,
                _ => true,
            };
            is_own_name && self.declaration(entity).is_some_and(|declared| self.written(declared) == name)
        })
    }

    /// For each mention, the first that means the same. A renaming must leave this as it is.
    pub fn bindings(&self) -> Vec<usize> {
        let mut firsts = FxHashMap::default();
        let mentions = self.index.mentions.iter().enumerate();
        mentions.map(|(index, &(_, entity))| *firsts.entry(self.declaration(entity)).or_insert(index)).collect()
    }

    /// What one file, or else any, declares.
    pub fn symbols(&self, path: Option<&Path>) -> Vec<Named> {
        let (store, mut seen) = (self.store(), FxHashSet::default());
        let is_wanted = |span: Span| path.is_none_or(|path| self.path_at(span.start) == path);
        let declared = self.index.mentions.iter().filter_map(|&(span, entity)| {
            let owner = match entity {
                Entity::Record(record) if store[record].template.is_none() => return None,
                Entity::Field(record, _) | Entity::Parameter(record, _) => Some(record),
                _ => None,
            };
            (is_wanted(span) && self.declaration(entity) == Some(span) && seen.insert(span)).then(|| {
                let (name, owner) = (self.written(span).into(), owner.map(|record| store.brief_name(record)));
                Named { name, kind: self.kind_of(entity), span, owner }
            })
        });
        let defs = self.records.defs().filter(|def| def.has_own_name()).filter_map(|def| {
            let span = Some(store.outermost(def.location())).filter(|&span| is_wanted(span))?;
            Some(Named { name: def.name().into(), kind: NamedKind::Def, span, owner: None })
        });
        let mut symbols: Vec<Named> = declared.chain(defs).collect();
        symbols.sort_by_key(|symbol| symbol.span);
        symbols
    }

    /// The rules of a target that are made at an offset: on a `def` or `defm`, or on the class that follows it.
    pub fn rules_at(&self, offset: u32) -> Vec<Record<'_>> {
        let start = self.mention_at(offset).map_or(offset, |(span, _)| span.start);
        let file = self.store().sources.file_at(start);
        let before = file.text[..(start - file.base) as usize].trim_end().strip_suffix(':');
        let of_head = before.map(|head| self.defs_at(file.base + head.trim_end().len() as u32));
        let mut defs = [self.defs_at(offset), of_head.unwrap_or_default()].concat();
        defs.retain(|def| def.is_a("Rule"));
        defs
    }

    /// The def that is named at an offset, or those that the `def` or `defm` there makes.
    pub fn defs_at(&self, offset: u32) -> Vec<Record<'_>> {
        let store = self.store();
        let Some((span, Entity::Record(record))) = self.mention_at(offset) else { return Vec::new() };
        let is_use = span != store[record].location.span && store[record].template.is_none();
        let is_made_here = |&def: &RecordId| match is_use {
            true => def == record,
            false if store[def].kind == RecordKind::Value => false,
            false => store[def].location.span == span || store.outermost(store[def].location) == span,
        };
        store.def_order.iter().copied().filter(is_made_here).map(|id| Record { store, id }).collect()
    }
}
