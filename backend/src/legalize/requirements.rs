//! What a function's code turns out to need from the rest of its module.

use tdgen_rules::{FeatureId, Type};

use crate::ir::Symbol;
use crate::rules::RuleSet;
use crate::support::diagnostic::{Position, Result};
use crate::target::Subtarget;

#[derive(Default)]
pub struct Requirements {
    /// An index into the target's `versions`.
    pub version: usize,
    pub symbols: Vec<Symbol>,
    pub routines: Vec<RoutineCall>,
    /// The parameters that are handles, and that the function uses by name.
    pub named_handles: Vec<usize>,
    pub rules: RuleSet,
    /// The words and whole statements of inline assembly that `version` allows for.
    pub assembly_words: rustc_hash::FxHashSet<Box<[u8]>>,
}

/// A call that a rule made, of a function that may not be loaded yet.
pub struct RoutineCall {
    pub name: String,
    pub signature: Type,
    pub position: Position,
}

impl Requirements {
    pub fn absorb(&mut self, other: Requirements) {
        self.version = self.version.max(other.version);
        self.symbols.extend(other.symbols);
        self.rules.absorb(other.rules);
    }

    /// Raises the version for a feature, or fails with the flags that have it.
    pub fn require(&mut self, subtarget: Subtarget, feature: FeatureId, what: &str, position: Position) -> Result<()> {
        self.version = self.version.max(subtarget.require(feature, what).or_else(|message| position.fail(message))?);
        Ok(())
    }
}
