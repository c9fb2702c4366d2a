//! The rows of the generated tables. They refer to each other by index, so loading them costs nothing.

mod decisions;
mod indices;
mod operations;
mod rules;
mod types;

pub use decisions::*;
pub use indices::*;
pub use operations::*;
pub use rules::*;
pub use types::*;

use crate::{TraitTest, Traits, Type};

/// Everything that the rules of one target say.
#[derive(Clone, Copy)]
pub struct Tables<'a> {
    pub text: &'a [u8],
    pub operations: &'a [Operation],
    pub signatures: &'a [Signature],
    /// The operations that have a spelling, each at the first of its [`probes`] that was free.
    pub spelled: &'a [Option<Op>],
    pub slots: &'a [Slot],
    pub rules: &'a [Rule],
    pub origins: &'a [Origin],
    pub patterns: &'a [Pattern],
    pub decisions: &'a [Decision],
    pub branches: &'a [(Op, DecisionId)],
    pub candidates: &'a [Candidate],
    /// Whether any combine asks that a value have a sole user.
    pub combines_count_uses: bool,
    pub nodes: &'a [Node],
    pub arguments: &'a [NodeId],
    pub types: &'a [TypeExpr],
    pub tests: &'a [TraitTest],
    /// The runs of `cases` for each qualifier.
    pub qualifiers: &'a [Span],
    pub cases: &'a [Case],
    /// For each condition and then each processor, a bit for each PTX version.
    pub features: &'a [u64],
    pub processor_count: usize,
    /// Each dimension's choices, and its default.
    pub dimensions: &'a [(u64, u64)],
    /// The traits that the steps of an expansion take over.
    pub inherited: Traits,
    /// The traits that still hold for a widened operation.
    pub survive_widening: Traits,
    /// The element class of each integer width. Class 0 is for types that the target lacks.
    pub int_classes: &'a [u8],
    /// The other element types, each at its `Type::hashed` with this factor.
    pub other_classes: &'a [(Type, u8)],
    pub hash_factor: u32,
    pub lane_classes: &'a [u8],
    pub lane_class_count: usize,
    /// A run of `set_words` words for each set, with a bit for each class.
    pub sets: &'a [u64],
    pub set_words: usize,
    pub shapes: &'a [Shape],
    pub builtins: Builtins,
}

impl<'a> Tables<'a> {
    #[inline]
    pub fn bytes(&self, span: Span) -> &'a [u8] {
        &self.text[span.range()]
    }

    pub fn str(&self, span: Span) -> &'a str {
        std::str::from_utf8(self.bytes(span)).expect("the generator stores names as UTF-8")
    }
}
