//! What each name in the text was found to mean, as the evaluator notes it for an editor.

use rustc_hash::FxHashMap;

use super::source::Span;
use super::store::{RecordId, TypeId, ValueId};
use super::symbol::Symbol;
use super::syntax::ast::Name;

#[derive(Clone, Copy)]
pub enum Entity {
    /// A class, multiclass or def.
    Record(RecordId),
    /// As this record has it.
    Field(RecordId, Symbol),
    Parameter(RecordId, Symbol),
    /// Of `defvar`, `defset`, `foreach` or an operator, and where it is declared.
    Variable(Span, ValueId),
    Type(Span, TypeId),
}

/// Which names a declaration is among. Scopes form a stack, so the last declaration at a depth is the one in sight.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Namespace {
    /// The globals are at depth 0.
    Scope(usize),
    Operators,
    Types,
    /// Of the records that start at this offset.
    Fields(u32),
}

#[derive(Default)]
pub struct Index {
    /// A `let` is here once for each record that it applies to.
    pub mentions: Vec<(Span, Entity)>,
    pub declarations: FxHashMap<(Namespace, Symbol), Span>,
}

impl Index {
    pub fn declare(&mut self, namespace: Namespace, name: Name, entity: Entity) {
        self.declarations.insert((namespace, name.symbol), name.span);
        self.mentions.push((name.span, entity));
    }
}
