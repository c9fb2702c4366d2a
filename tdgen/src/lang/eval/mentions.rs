//! Fills the index, if there is one.

use super::Evaluator;
use crate::lang::index::{Entity, Namespace};
use crate::lang::source::Span;
use crate::lang::store::ValueId;
use crate::lang::syntax::ast::Name;

impl Evaluator {
    #[inline]
    pub(super) fn mention(&mut self, span: Span, entity: Entity) {
        if let Some(index) = &mut self.index {
            index.mentions.push((span, entity));
        }
    }

    #[inline]
    pub(super) fn declare(&mut self, namespace: Namespace, name: Name, entity: Entity) {
        if let Some(index) = &mut self.index {
            index.declare(namespace, name, entity);
        }
    }

    pub(super) fn declare_variable(&mut self, namespace: Namespace, name: Name, value: ValueId) {
        self.declare(namespace, name, Entity::Variable(name.span, value));
    }

    #[inline]
    pub(super) fn mention_declared(&mut self, namespace: Namespace, name: Name, entity: impl FnOnce(Span) -> Entity) {
        if let Some(index) = &mut self.index {
            index.mentions.extend(index.declarations.get(&(namespace, name.symbol)).map(|&at| (name.span, entity(at))));
        }
    }

    #[inline]
    pub(super) fn mention_variable(&mut self, namespace: Namespace, name: Name, value: ValueId) {
        self.mention_declared(namespace, name, |declared| Entity::Variable(declared, value));
    }

    #[inline]
    pub(super) fn mention_global(&mut self, name: Name, value: ValueId) {
        match self.index.as_ref().map(|_| self.store.defs.get(&name.symbol)) {
            Some(Some(&def)) => self.mention(name.span, Entity::Record(def)),
            Some(None) => self.mention_variable(Namespace::Scope(0), name, value),
            None => {}
        }
    }
}
