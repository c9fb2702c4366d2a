//! Statements to records.
//!
//! Evaluation is partial. The body of a class, loop or multiclass is evaluated once, as far as it can be with its
//! variables unknown; each use then substitutes into the result. This is visible in the language, through the way
//! classes print and the order in which anonymous records are numbered.

mod arguments;
mod convert;
mod expand;
mod expression;
mod fold;
mod fold_dag;
mod fold_list;
mod fold_string;
mod instance;
mod members;
mod mentions;
mod operation;
mod range;
mod record;
mod recursion;
mod regex;
mod resolve;
mod scope;
mod statement;

use std::cmp::Ordering;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub use self::recursion::Recursion;

use self::expand::Entry;
use self::members::MemberIndex;
use self::resolve::{Binding, Progress};
use self::scope::Scope;
use self::statement::{Defset, Let, OpenBlock};
use super::Location;
use super::index::Index;
use super::limits::{
    EDITOR_ERRORS, ERRORS, LIST_LENGTH, LOOP_TURNS, Limit, STEPS, STORAGE_BYTES, STRING_BYTES, WARNINGS,
};
use super::source::Span;
use super::store::{Field, Kind, RecordId, Step, Store, TypeId, ValueId};
use super::symbol::Symbol;
use crate::Diagnostic;
use crate::diagnostic::Severity;

/// The failure is already among the diagnostics.
#[derive(Clone, Copy)]
struct Reported;

type Eval<T = ()> = Result<T, Reported>;
type Parts = SmallVec<[ValueId; 8]>;

#[derive(Clone, Copy)]
pub struct Options {
    pub warn_unused_parameters: bool,
    /// In `RecordData::arguments`.
    pub keep_arguments: bool,
    /// Make an index, and go on however many errors there are.
    pub is_for_editor: bool,
}

pub struct Evaluator {
    pub store: Store,
    pub diagnostics: Vec<Diagnostic>,
    pub index: Option<Index>,
    errors: usize,
    /// Set by too many errors, or by running out of something that the whole run shares.
    halted: bool,
    /// Names whose definitions failed. A use of one is no new error.
    poisoned: FxHashSet<Symbol>,
    options: Options,
    pub recursion: Recursion,
    /// Evaluation is lazy, and in a branch that may not be chosen.
    in_open_branch: bool,

    /// Defs, defsets and top-level defvars.
    globals: FxHashMap<Symbol, ValueId>,
    multiclasses: FxHashMap<Symbol, (RecordId, Arc<[Entry]>)>,
    type_aliases: FxHashMap<Symbol, TypeId>,
    instances: FxHashMap<ValueId, ValueId>,
    patterns: FxHashMap<Symbol, regex::Pattern>,
    members: MemberIndex,
    anonymous_count: u32,
    name_keyword: Symbol,

    blocks: Vec<OpenBlock>,
    /// How many blocks are open within, and including, one whose head failed.
    skipped_blocks: usize,
    scopes: Vec<Scope>,
    /// The variables of the enclosing `!foreach`, `!filter` and `!foldl`.
    operator_variables: Vec<(Symbol, ValueId)>,
    lets: Vec<Let>,
    defsets: Vec<Defset>,
    /// What each open loop or multiclass has collected.
    collected: Vec<Vec<Entry>>,
    multiclass: Option<RecordId>,
    /// The record whose source text is being read.
    current: Option<RecordId>,

    bindings: Vec<Binding>,
    field_progress: Vec<Progress>,
    /// The def whose fields are being resolved for the last time.
    completing: Option<RecordId>,
    /// The source text to blame for a failure, and the steps that led to it.
    at: Span,
    context: Vec<Step>,
    text_buffer: String,

    depth: usize,
    instance_depth: usize,
    turns: usize,
    steps: usize,
    fields_stored: usize,
}

impl Evaluator {
    pub fn new(mut store: Store, options: Options, recursion: Recursion) -> Self {
        Self {
            name_keyword: store.symbols.intern("NAME"),
            store,
            diagnostics: Vec::new(),
            index: options.is_for_editor.then(Index::default),
            errors: 0,
            halted: false,
            poisoned: FxHashSet::default(),
            options,
            recursion,
            in_open_branch: false,
            globals: FxHashMap::default(),
            multiclasses: FxHashMap::default(),
            type_aliases: FxHashMap::default(),
            instances: FxHashMap::default(),
            patterns: FxHashMap::default(),
            members: MemberIndex::default(),
            anonymous_count: 0,
            blocks: Vec::new(),
            skipped_blocks: 0,
            scopes: Vec::new(),
            operator_variables: Vec::new(),
            lets: Vec::new(),
            defsets: Vec::new(),
            collected: Vec::new(),
            multiclass: None,
            current: None,
            bindings: Vec::new(),
            field_progress: Vec::new(),
            completing: None,
            at: Span::default(),
            context: Vec::new(),
            text_buffer: String::new(),
            depth: 0,
            instance_depth: 0,
            turns: 0,
            steps: 0,
            fields_stored: 0,
        }
    }

    pub fn halted(&self) -> bool {
        self.halted
    }

    /// `span`, as reached through the current context.
    fn locate(&mut self, span: Span) -> Location {
        let mut trail = None;
        for &step in self.context.iter().rev() {
            trail = self.store.trails.wrap(trail, step);
            if let Step::Record(_) = step {
                break;
            }
        }
        Location { span, trail }
    }

    /// An error that points at `span`.
    #[cold]
    fn error(&mut self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).label(self.locate(span), "")
    }

    #[cold]
    fn report(&mut self, diagnostic: Diagnostic) -> Reported {
        if !self.halted {
            self.diagnostics.extend((self.errors < ERRORS).then_some(diagnostic));
            self.errors += 1;
            self.halted = self.errors == if self.options.is_for_editor { EDITOR_ERRORS } else { ERRORS };
        }
        Reported
    }

    fn warn(&mut self, diagnostic: Diagnostic) {
        match (self.diagnostics.len() - self.errors.min(ERRORS)).cmp(&WARNINGS) {
            Ordering::Less => self.diagnostics.push(diagnostic),
            Ordering::Equal => self.diagnostics.push(Diagnostic::new(Severity::Note, "the rest are left out")),
            Ordering::Greater => {}
        }
    }

    #[cold]
    fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Eval<T> {
        let diagnostic = self.error(span, message);
        Err(self.report(diagnostic))
    }

    #[cold]
    fn exceeded(&mut self, limit: Limit) -> Reported {
        let diagnostic = limit.exceeded().label(self.locate(self.at), "");
        self.report(diagnostic)
    }

    #[inline]
    fn within(&mut self, limit: Limit, used: usize) -> Eval {
        if used > limit.most { Err(self.exceeded(limit)) } else { Ok(()) }
    }

    /// Like `within`, for what the whole run shares: once it is spent, nothing more can be evaluated.
    #[inline]
    fn within_budget(&mut self, limit: Limit, used: usize) -> Eval {
        self.within(limit, used).inspect_err(|_| self.halted = true)
    }

    fn count_turns(&mut self, turns: usize) -> Eval {
        self.turns += turns;
        self.within_budget(LOOP_TURNS, self.turns)
    }

    /// A step is about the work of substituting into one operator.
    #[inline]
    fn count_steps(&mut self, steps: usize) -> Eval {
        self.steps += steps;
        self.within_budget(STEPS, self.steps)
    }

    /// Counts the work of one pass over memory.
    #[inline]
    fn count_bytes(&mut self, bytes: usize) -> Eval {
        self.count_steps(bytes / 32)
    }

    #[inline]
    fn check_storage(&mut self) -> Eval {
        let Store { values, symbols, trails, .. } = &self.store;
        let fields = self.fields_stored * size_of::<Field>();
        self.within_budget(STORAGE_BYTES, values.bytes_used() + symbols.bytes_used() + trails.bytes_used() + fields)
    }

    #[inline]
    fn in_context<T>(&mut self, step: Step, work: impl FnOnce(&mut Self) -> T) -> T {
        self.context.push(step);
        let result = work(self);
        self.context.pop();
        result
    }

    #[inline]
    fn kind(&self, value: ValueId) -> Kind {
        self.store.values.kind(value)
    }

    #[inline]
    fn ty(&self, value: ValueId) -> TypeId {
        self.store.values.ty(value)
    }

    #[inline]
    fn part(&self, value: ValueId, index: usize) -> ValueId {
        self.store.values.parts(value)[index]
    }

    fn text(&self, symbol: Symbol) -> &str {
        &self.store.symbols[symbol]
    }

    fn make(&mut self, kind: Kind, ty: TypeId, parts: &[ValueId]) -> Eval<ValueId> {
        self.check_storage()?;
        self.count_bytes(size_of_val(parts))?;
        self.store.values.compound(kind, ty, parts, self.at).map_err(|limit| self.exceeded(limit))
    }

    fn list(&mut self, ty: TypeId, elements: &[ValueId]) -> Eval<ValueId> {
        self.within(LIST_LENGTH, elements.len())?;
        self.make(Kind::List, ty, elements)
    }

    fn bits(&mut self, bits: &[ValueId]) -> Eval<ValueId> {
        let ty = self.store.types.bits(bits.len());
        self.make(Kind::Bits, ty, bits)
    }

    fn int(&mut self, number: impl Into<i64>) -> ValueId {
        self.store.values.int(number.into())
    }

    /// A value of a kind that holds text.
    #[inline]
    fn textual(&mut self, kind: fn(Symbol) -> Kind, ty: TypeId, text: Symbol) -> ValueId {
        self.store.values.leaf(kind(text), ty, self.store.symbols.range(text).len())
    }

    fn string(&mut self, text: Symbol) -> ValueId {
        self.store.values.string(text, &self.store.symbols)
    }

    fn variable(&mut self, name: Symbol, ty: TypeId) -> ValueId {
        self.textual(Kind::Variable, ty, name)
    }

    /// The symbol for the text that `write` produces.
    #[inline]
    fn compose(&mut self, write: impl FnOnce(&Store, &mut String)) -> Eval<Symbol> {
        self.text_buffer.clear();
        write(&self.store, &mut self.text_buffer);
        self.within(STRING_BYTES, self.text_buffer.len())?;
        self.check_storage()?;
        self.count_bytes(self.text_buffer.len())?;
        Ok(self.store.symbols.intern(&self.text_buffer))
    }

    #[inline]
    fn compose_string(&mut self, is_code: bool, write: impl FnOnce(&Store, &mut String)) -> Eval<ValueId> {
        let text = self.compose(write)?;
        Ok(if is_code { self.textual(Kind::Code, TypeId::STRING, text) } else { self.string(text) })
    }
}
