//! Reads a target's records into typed tables, remembering where each rule came from.

mod blanks;
mod combines;
mod conditions;
mod decisions;
mod expansions;
mod identifiers;
mod meanings;
mod nesting;
mod operations;
mod pattern_tree;
mod patterns;
mod pool;
mod rank;
mod routines;
mod rows;
mod rules;
mod templates;
mod types;
mod universe;
mod written;

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tdgen_rules::{Builtins, Case, Node, NodeId, Op, Operation, Origin, Pattern, Rule, Shape, Signature, Slot};
use tdgen_rules::{Candidate, Decision, DecisionId, SetId, Span, Tables, Traits, TypeExpr};

#[cfg(feature = "lsp")]
pub use blanks::MODIFIERS;
pub use conditions::Conditions;
pub use meanings::{FlagMeaning, Meaning, Meanings};
pub use nesting::check_nesting;
pub use pattern_tree::PatternTree;
use pool::{Pool, Runs};
pub use rank::{Author, Rank};
pub use routines::RoutineFile;
pub use rows::{Cell, RowTable, field_name, is_ident, read_rows};
pub use universe::Universe;
pub use written::Written;

use crate::Diagnostic;
use crate::extension::is_base;
use crate::lang::{Location, Record, Records};

type Result<T> = std::result::Result<T, Diagnostic>;

/// A target's tables, and what only the generator needs to know about them.
#[derive(Default)]
pub struct Target {
    pub(crate) universe: Universe,
    pub(crate) conditions: Conditions,
    pub(crate) text: Runs<u8>,
    pub(crate) operations: Vec<Operation>,
    pub(crate) operation_sources: Vec<OperationSource>,
    pub(crate) signatures: Vec<Signature>,
    pub(crate) spelled: Vec<Option<Op>>,
    pub(crate) slots: Runs<Slot>,
    pub(crate) rules: Vec<Rule>,
    /// For each rule.
    pub(crate) ranks: Vec<Rank>,
    pub(crate) origins: Vec<Origin>,
    /// For each origin.
    pub(crate) rule_locations: Vec<Location>,
    pub(crate) authors: Vec<Author>,
    /// Others wrote it, and the target's own rules may hide it.
    pub(crate) may_be_dead: Vec<bool>,
    pub(crate) rules_written: Vec<Written>,
    pub(crate) patterns: Runs<Pattern>,
    pub(crate) decisions: Pool<Decision>,
    pub(crate) branches: Runs<(Op, DecisionId)>,
    pub(crate) candidates: Runs<Candidate>,
    pub(crate) combines_count_uses: bool,
    pub(crate) nodes: Pool<Node>,
    pub(crate) arguments: Runs<NodeId>,
    pub(crate) types: Pool<TypeExpr>,
    pub(crate) qualifiers: Vec<Span>,
    pub(crate) qualifier_names: Vec<String>,
    pub(crate) qualifier_files: Vec<String>,
    pub(crate) cases: Vec<Case>,
    /// For each case, as its record has them.
    pub(crate) case_features: Vec<Vec<String>>,
    /// The file, name and definition of each named feature.
    pub(crate) named_features: Vec<[String; 3]>,
    pub(crate) shapes: Vec<Shape>,
    pub(crate) register_classes: Vec<String>,
    /// How each of those is declared.
    pub(crate) register_declarations: Vec<String>,
    /// The types of each `Literal`.
    pub(crate) literals: Vec<(SetId, Location)>,
    /// The file, name and definition of each named set.
    pub(crate) named_sets: Vec<[String; 3]>,
    pub(crate) builtins: Option<Builtins>,
    /// The one structural operation that patterns can have.
    pub(crate) freeze: Option<Op>,
    pub(crate) routines: Vec<RoutineFile>,
    pub(crate) rows: Vec<RowTable>,
    pub(crate) rows_written: Written,
    /// Empty unless it was read for proving.
    pub(crate) meanings: Meanings,
}

pub(crate) struct OperationSource {
    /// The name of its record, unless that is anonymous.
    pub name: Option<String>,
    pub location: Location,
    /// Whether it can arise outside expansions.
    pub is_root: bool,
    pub makes_poison: bool,
    pub answers: Answer,
    /// What IR calls the instruction that it is read from, if that is not its spelling.
    pub read_from: String,
    /// The choices that it is taken to have where a question names none.
    pub usual: Traits,
    pub written: Written,
}

/// What kind of action an operation's rules must have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Answer {
    Code,
    Instruction,
    Shape,
    Declaration,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Compiling,
    Proving,
}

/// The state of reading one target.
struct Reader<'r> {
    records: &'r Records,
    /// The folder that file names are given from.
    root: &'r Path,
    target: Target,
    ops: FxHashMap<Record<'r>, Op>,
    sets: FxHashMap<Record<'r>, SetId>,
    set_spellings: FxHashMap<Record<'r>, Arc<str>>,
    /// The sets that the record being read has named so far.
    mentioned: Vec<(SetId, Arc<str>)>,
    /// By their origins.
    named_intrinsics: FxHashMap<usize, Record<'r>>,
    /// It is none of the shipped targets, which must use all the generic rules.
    borrows_generic_rules: bool,
    errors: Vec<Diagnostic>,
}

impl Target {
    /// The `routines` are beside `main`, and `root` holds all target files.
    pub(crate) fn read(
        records: &Records,
        root: &Path,
        main: &Path,
        purpose: Purpose,
    ) -> std::result::Result<Target, Vec<Diagnostic>> {
        check_nesting(records, &["TypeSet", "TypeExpr", "Feature"], &["Rule"], &["Pattern", "Expansion", "If"])
            .map_err(|error| vec![error])?;
        let target = Target {
            universe: Universe::read(records).map_err(|error| vec![error])?,
            conditions: Conditions::read(records).map_err(|error| vec![error])?,
            routines: routines::read(records, main.parent().unwrap_or(root)).map_err(|error| vec![error])?,
            types: Pool::from([TypeExpr::Variable(0), TypeExpr::Variable(1)]),
            decisions: Pool::from([Decision::Leaf(Span::default())]),
            ..Target::default()
        };
        let mut reader = Reader {
            records,
            root,
            target,
            ops: FxHashMap::default(),
            sets: FxHashMap::default(),
            set_spellings: FxHashMap::default(),
            mentioned: vec![],
            named_intrinsics: FxHashMap::default(),
            borrows_generic_rules: !is_base(main),
            errors: vec![],
        };
        let stages = [
            Reader::check_identifiers,
            Reader::read_operations,
            Reader::read_named_sets,
            Reader::read_named_features,
            Reader::read_qualifiers,
            Reader::read_rules,
            Reader::build_decision_trees,
            Reader::read_literals,
            Reader::read_rows,
        ];
        for stage in stages.into_iter().chain((purpose == Purpose::Proving).then_some(Reader::read_meanings as _)) {
            if let Err(error) = stage(&mut reader) {
                reader.errors.push(error);
            }
            if !reader.errors.is_empty() {
                return Err(reader.errors);
            }
        }
        reader.target.rows_written.sets = reader.mentioned;
        Ok(reader.target)
    }

    pub fn tables(&self) -> Tables<'_> {
        Tables {
            text: &self.text,
            operations: &self.operations,
            signatures: &self.signatures,
            spelled: &self.spelled,
            slots: &self.slots,
            rules: &self.rules,
            origins: &self.origins,
            patterns: &self.patterns,
            decisions: &self.decisions,
            branches: &self.branches,
            candidates: &self.candidates,
            combines_count_uses: self.combines_count_uses,
            nodes: &self.nodes,
            arguments: &self.arguments,
            types: &self.types,
            tests: &self.conditions.tests,
            qualifiers: &self.qualifiers,
            cases: &self.cases,
            features: &self.conditions.features,
            processor_count: self.conditions.processors.len(),
            dimensions: &self.conditions.dimensions,
            inherited: self.conditions.inherited,
            survive_widening: self.conditions.survive_widening,
            int_classes: &self.universe.int_classes,
            other_classes: &self.universe.other_classes,
            hash_factor: self.universe.hash_factor,
            lane_classes: &self.universe.lane_classes,
            lane_class_count: self.universe.lane_counts.len(),
            sets: &self.universe.sets,
            set_words: self.universe.set_words(),
            shapes: &self.shapes,
            builtins: self.builtins.expect("operations are read first"),
        }
    }
}

pub(crate) fn error_at(record: Record, message: impl Into<String>) -> Diagnostic {
    located(Diagnostic::error(message), record)
}

/// Blames a record for an error that has no place yet, such as a table that is full.
fn located(error: Diagnostic, record: Record) -> Diagnostic {
    if error.labels.is_empty() { error.label(record.location(), "in this record") } else { error }
}

/// Underlines `word` where the record's own statement spells it, and otherwise the record.
fn error_at_word(record: Record, word: &str, message: String) -> Diagnostic {
    Diagnostic::error(message).label(record.word_location(word), "in this record")
}

/// The `u16` that tables index by.
fn narrow(index: usize, what: &str) -> Result<u16> {
    u16::try_from(index).map_err(|_| Diagnostic::error(format!("the target has more than {} {what}", u16::MAX)))
}
