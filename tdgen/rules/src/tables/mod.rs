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

use serde::{Deserialize, Deserializer, Serialize};

use crate::{TraitTest, Traits, Type};

/// Everything that the rules of one target say.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Tables<'a> {
    #[serde(with = "serde_bytes")]
    pub text: &'a [u8],
    #[serde(deserialize_with = "leaked")]
    pub operations: &'a [Operation],
    #[serde(deserialize_with = "leaked")]
    pub signatures: &'a [Signature],
    /// The operations that have a spelling, each at the first of its [`probes`] that was free.
    #[serde(deserialize_with = "leaked")]
    pub spelled: &'a [Option<Op>],
    #[serde(deserialize_with = "leaked")]
    pub slots: &'a [Slot],
    #[serde(deserialize_with = "leaked")]
    pub rules: &'a [Rule],
    #[serde(deserialize_with = "leaked")]
    pub origins: &'a [Origin],
    #[serde(deserialize_with = "leaked")]
    pub patterns: &'a [Pattern],
    #[serde(deserialize_with = "leaked")]
    pub decisions: &'a [Decision],
    #[serde(deserialize_with = "leaked")]
    pub branches: &'a [(Op, DecisionId)],
    #[serde(deserialize_with = "leaked")]
    pub candidates: &'a [Candidate],
    /// Whether any combine asks that a value have a sole user.
    pub combines_count_uses: bool,
    #[serde(deserialize_with = "leaked")]
    pub nodes: &'a [Node],
    #[serde(deserialize_with = "leaked")]
    pub arguments: &'a [NodeId],
    #[serde(deserialize_with = "leaked")]
    pub types: &'a [TypeExpr],
    #[serde(deserialize_with = "leaked")]
    pub tests: &'a [TraitTest],
    /// The runs of `cases` for each qualifier.
    #[serde(deserialize_with = "leaked")]
    pub qualifiers: &'a [Span],
    #[serde(deserialize_with = "leaked")]
    pub cases: &'a [Case],
    /// For each condition and then each processor, a bit for each version.
    #[serde(deserialize_with = "leaked")]
    pub features: &'a [u64],
    pub processor_count: usize,
    /// Each dimension's choices, and its default.
    #[serde(deserialize_with = "leaked")]
    pub dimensions: &'a [(u64, u64)],
    /// The traits that the steps of an expansion take over.
    pub inherited: Traits,
    /// The traits that still hold for a widened operation.
    pub survive_widening: Traits,
    /// The element class of each integer width. Class 0 is for types that the target lacks.
    #[serde(with = "serde_bytes")]
    pub int_classes: &'a [u8],
    /// The other element types, each at its `Type::hashed` with this factor.
    #[serde(deserialize_with = "leaked")]
    pub other_classes: &'a [(Type, u8)],
    pub hash_factor: u32,
    #[serde(with = "serde_bytes")]
    pub lane_classes: &'a [u8],
    pub lane_class_count: usize,
    /// A run of `set_words` words for each set, with a bit for each class.
    #[serde(deserialize_with = "leaked")]
    pub sets: &'a [u64],
    pub set_words: usize,
    #[serde(deserialize_with = "leaked")]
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

/// Reads a slice that is never freed, so that loaded tables have the types of generated ones.
pub fn leaked<'de, 'a, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<&'a [T], D::Error> {
    Ok(Vec::deserialize(from)?.leak())
}
