//! What the nodes of debug information mean, and how a function says where its variables are.

mod expression;
mod keywords;
mod record;

pub use expression::{DebugExpression, Fragment, Offsets, Step};
pub use keywords::{FULL_DEBUG, flag, subprogram_flag};
pub use record::DebugRecord;

use super::{Node, NodeRef, Operand};
use crate::support::diagnostic::{Result, show};

/// A field that is left out is zero, null or empty. One of the wrong kind is an error.
impl<'a> Node<'a> {
    #[inline]
    pub fn reference(&self, name: &str) -> Result<Option<NodeRef>> {
        match self.field(name) {
            Operand::Null => Ok(None),
            Operand::Node(node) => Ok(Some(*node)),
            _ => self.misfit(name, "a node"),
        }
    }

    #[inline]
    pub fn required(&self, name: &str) -> Result<NodeRef> {
        self.reference(name)?.map_or_else(|| self.misfit(name, "a node"), Ok)
    }

    #[inline]
    pub fn text(&self, name: &str) -> Result<&[u8]> {
        match self.field(name) {
            Operand::Null => Ok(&[]),
            Operand::String(text) => Ok(text),
            _ => self.misfit(name, "a string"),
        }
    }

    #[inline]
    pub fn integer(&self, name: &str) -> Result<u64> {
        self.optional_integer(name).map(Option::unwrap_or_default)
    }

    #[inline]
    pub fn optional_integer(&self, name: &str) -> Result<Option<u64>> {
        match self.field(name) {
            Operand::Null => Ok(None),
            operand => {
                self.integer_in(operand)?.map_or_else(|| self.misfit(name, "a number"), |number| Ok(Some(number)))
            }
        }
    }

    /// The number that one of its operands is, or that its keywords stand for.
    #[inline]
    pub fn integer_in(&self, operand: &Operand) -> Result<Option<u64>> {
        match *operand {
            Operand::Words(words) => match keywords::number_of(words) {
                None => self.position.fail(format!("`{}` is not a keyword of debug information", show(words))),
                known => Ok(known),
            },
            _ => Ok(operand.number()),
        }
    }

    #[cold]
    fn misfit<T>(&self, name: &str, wanted: &str) -> Result<T> {
        self.position.fail(format!("the `{name}` of this {} must be {wanted}", self.show_kind()))
    }

    /// For a node that has no business where it is referred to.
    #[cold]
    pub fn misplaced<T>(&self, wanted: &str) -> Result<T> {
        self.position.fail(format!("this {} is used where {wanted} is needed", self.show_kind()))
    }

    pub fn expect_kind(&self, kind: &str) -> Result<()> {
        match kind {
            _ if self.kind == kind.as_bytes() => Ok(()),
            "" => self.misplaced("a list"),
            _ => self.misplaced(&format!("a `{kind}`")),
        }
    }

    fn show_kind(&self) -> String {
        if self.kind.is_empty() { "list".into() } else { format!("`{}`", show(self.kind)) }
    }
}
