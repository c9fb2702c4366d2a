//! Classes, multiclasses and defs.

use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

use super::{Store, TypeId, ValueId};
use crate::lang::Location;
use crate::lang::source::Span;
use crate::lang::symbol::Symbol;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RecordId(pub u32);

#[derive(Clone, Copy, PartialEq)]
pub enum RecordKind {
    Class,
    Multiclass,
    Def,
    AnonymousDef,
    /// What `Class<...>` stands for.
    Value,
}

impl RecordKind {
    pub fn is_anonymous(self) -> bool {
        matches!(self, RecordKind::AnonymousDef | RecordKind::Value)
    }
}

#[derive(Clone)]
pub struct RecordData {
    pub kind: RecordKind,
    /// A string, or in a loop or multiclass an expression that will become one.
    pub name: ValueId,
    pub location: Location,
    /// The direct superclasses.
    pub parents: SmallVec<[RecordId; 4]>,
    pub fields: Vec<Field>,
    pub checks: Vec<Check>,
    /// If they are kept: for each superclass, the list of its arguments.
    pub arguments: Vec<(RecordId, ValueId)>,
    /// It was changed after it was complete.
    pub is_replaced: bool,
    /// The value that refers to a completed def.
    pub value: ValueId,
    pub template: Option<Box<Template>>,
}

/// What classes and multiclasses have and defs lack.
#[derive(Clone)]
pub struct Template {
    pub parameters: Vec<Parameter>,
    /// The variable that `NAME` stands for.
    pub name_variable: Symbol,
    /// All superclasses, each after its own.
    pub ancestors: Vec<RecordId>,
    pub ty: TypeId,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub name: Symbol,
    /// `Class:name`, which no field or other parameter can clash with.
    pub variable: Symbol,
    pub ty: TypeId,
    pub default: ValueId,
    pub span: Span,
    pub used: bool,
}

#[derive(Clone, Copy)]
pub struct Field {
    pub name: Symbol,
    pub ty: TypeId,
    pub value: ValueId,
    /// Where it was last set.
    pub span: Span,
    /// Declared with `field`, which lets it stay unresolved.
    pub lenient: bool,
}

/// An `assert`, or without a condition a `dump`.
#[derive(Clone, Copy)]
pub struct Check {
    pub condition: Option<ValueId>,
    pub message: ValueId,
    pub span: Span,
}

impl RecordData {
    pub fn new(kind: RecordKind, name: ValueId, location: Location) -> Self {
        Self {
            kind,
            name,
            location,
            parents: SmallVec::new(),
            fields: Vec::new(),
            checks: Vec::new(),
            arguments: Vec::new(),
            is_replaced: false,
            value: ValueId::UNSET,
            template: None,
        }
    }

    #[inline]
    pub fn field_index(&self, name: Symbol) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }

    #[inline]
    pub fn field(&self, name: Symbol) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    pub fn template(&self) -> &Template {
        self.template.as_ref().expect("only classes and multiclasses are used as templates")
    }

    pub fn template_mut(&mut self) -> &mut Template {
        self.template.as_mut().expect("only classes and multiclasses are used as templates")
    }

    pub fn parameters(&self) -> &[Parameter] {
        self.template.as_ref().map_or(&[], |template| &template.parameters)
    }
}

impl Store {
    /// All superclasses, each after its own.
    pub fn ancestors(&self, record: RecordId) -> impl Iterator<Item = RecordId> {
        self[record]
            .parents
            .iter()
            .flat_map(|&parent| self[parent].template().ancestors.iter().copied().chain([parent]))
    }

    #[inline]
    pub fn is_or_extends(&self, class: RecordId, ancestor: RecordId) -> bool {
        class == ancestor || self[class].template().ancestors.contains(&ancestor)
    }

    pub fn derives_from(&self, record: RecordId, class: RecordId) -> bool {
        self[record].parents.iter().any(|&parent| self.is_or_extends(parent, class))
    }

    pub fn field_names(&self, record: RecordId) -> impl Iterator<Item = &str> {
        self[record].fields.iter().map(|field| &self.symbols[field.name])
    }
}

impl Index<RecordId> for Store {
    type Output = RecordData;

    #[inline]
    fn index(&self, record: RecordId) -> &RecordData {
        &self.records[record.0 as usize]
    }
}

impl IndexMut<RecordId> for Store {
    #[inline]
    fn index_mut(&mut self, record: RecordId) -> &mut RecordData {
        &mut self.records[record.0 as usize]
    }
}
