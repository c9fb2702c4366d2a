//! What every phase knows while one function is compiled, and what that function turns out to need.

use std::sync::atomic::AtomicUsize;

use tdgen_rules::{FeatureId, RuleId, Type};

use crate::Options;
use crate::diagnostic::{Position, Result};
use crate::ir::{FunctionHeader, Module, Symbol};
use crate::print::Names;
use crate::target::Subtarget;

#[derive(Clone, Copy)]
pub struct Unit<'u, 'a> {
    pub module: &'u Module<'a>,
    pub options: &'u Options,
    pub subtarget: Subtarget,
    pub names: &'u Names<'a>,
    /// The answer to each question of `__nvvm_reflect`.
    pub reflections: &'u [(&'u [u8], u64)],
    pub cleared: &'u crate::shared_memory::Cleared,
    /// What counts against `limits::EXPANDED_STEPS`, for all threads.
    pub expanded: &'u AtomicUsize,
    pub symbol: Symbol,
    /// What it is printed as. A kernel is compiled once more for each of its aliases.
    pub name: &'u [u8],
    /// It has been compiled before, and the library functions that its rules called are loaded now.
    pub is_repeated: bool,
}

impl<'u, 'a> Unit<'u, 'a> {
    pub fn header(&self) -> &'u FunctionHeader<'a> {
        self.module[self.symbol].function().expect("only functions are compiled")
    }

    pub fn pointer(&self, space: u32) -> Type {
        self.module.types.layout.pointer(space)
    }
}

/// What some PTX needs from the rest of its module.
#[derive(Default)]
pub struct Needs {
    /// An index into `Version::ALL`.
    pub version: usize,
    pub symbols: Vec<Symbol>,
    pub routines: Vec<RoutineCall>,
    /// The parameters that are handles, and that the function uses by name.
    pub named_handles: Vec<usize>,
    pub rules: RuleSet,
    /// The words of inline assembly that `version` allows for.
    pub assembly_words: rustc_hash::FxHashSet<Box<[u8]>>,
}

/// A bit for each rule that was applied.
#[derive(Default)]
pub struct RuleSet(Vec<u64>);

impl RuleSet {
    #[inline]
    fn add(&mut self, word: usize, bits: u64) {
        self.0.resize(self.0.len().max(word + 1), 0);
        self.0[word] |= bits;
    }

    pub fn into_rules(self) -> impl Iterator<Item = RuleId> {
        (0..self.0.len() * 64)
            .filter(move |index| self.0[index / 64] >> (index % 64) & 1 != 0)
            .map(|index| RuleId(index as u16))
    }
}

/// A call that a rule made, of a function that may not be loaded yet.
pub struct RoutineCall {
    pub name: &'static str,
    pub signature: Type,
    pub position: Position,
}

impl Needs {
    #[inline]
    pub fn note_rule(&mut self, rule: RuleId) {
        self.rules.add(rule.index() / 64, 1 << (rule.index() % 64));
    }

    pub fn absorb(&mut self, other: Needs) {
        self.version = self.version.max(other.version);
        self.symbols.extend(other.symbols);
        other.rules.0.into_iter().enumerate().for_each(|(word, bits)| self.rules.add(word, bits));
    }

    /// Raises the version for a feature, or fails with the flags that have it.
    pub fn require(&mut self, subtarget: Subtarget, feature: FeatureId, what: &str, position: Position) -> Result<()> {
        self.version = self.version.max(subtarget.require(feature, what).or_else(|message| position.fail(message))?);
        Ok(())
    }
}
