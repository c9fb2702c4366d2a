//! The state of one rewrite of a function, and what a stage adds to it.

use std::borrow::Cow;

use smallvec::SmallVec;
use tdgen_rules::{Machine, Query, RuleId, Type};

use super::use_counts::count_uses;
use super::{Context, RuleSet, ValueNumbers, matcher};
use crate::ir::{Block, Cfg, Function, Value, compact, tidy_control_flow};
use crate::support::diagnostic::{Fault, Result};
use crate::target::{Target, op};

/// What differs between simplifying and legalizing.
pub trait Stage: Sized {
    /// Whether each value that no register holds has been taken apart, so that rules can work on its parts.
    const HAS_PARTS: bool;

    /// Gives what stands for an instruction from now on. If that is itself, it has been placed.
    fn instruction(builder: &mut Builder<'_, '_, Self>, value: Value, has_new_operands: bool) -> Value;

    /// Makes a generic operation that neither folds nor combines. `existing` is it, if it has been made.
    fn lower(builder: &mut Builder<'_, '_, Self>, query: Query, operands: &[Value], existing: Option<Value>) -> Value;

    /// Whether a value that two branches both work out moves above them.
    fn hoists(&self) -> bool {
        false
    }
}

/// A function, and what the passes on it hand each other. One thread reuses it from function to function.
pub struct Workspace {
    pub function: Function,
    /// Every pass leaves it up to date.
    pub cfg: Cfg,
    /// How often each value was used when dead code was last removed.
    pub uses: Vec<u32>,
    numbers: ValueNumbers,
}

impl Workspace {
    pub fn new(target: &'static Target) -> Workspace {
        let (cfg, uses, numbers) = Default::default();
        Workspace { function: Function::new(target), cfg, uses, numbers }
    }

    /// Passes take time by all that a function has ever had, so it starts afresh once most of that is gone. This leaves
    /// `uses` out of date.
    pub fn collect_garbage(&mut self) {
        const LEAST: usize = 1024;
        const SIZE_PER_INSTRUCTION: usize = 5;
        let function = &self.function;
        if function.size() > LEAST && function.size() > SIZE_PER_INSTRUCTION * function.instruction_count() {
            self.function.refill(Cow::Owned(compact(function)));
            self.cfg.compute(&self.function);
        }
    }

    /// Sends each instruction through a stage.
    pub fn rewrite<S: Stage>(&mut self, context: Context, stage: S, applied: &mut RuleSet) -> Result<()> {
        let Workspace { function, cfg, uses, numbers } = self;
        numbers.reset(function.value_count());
        let uses = match S::HAS_PARTS {
            true => Cow::Borrowed(&uses[..]),
            false if context.target.combines_count_uses => {
                function.resolve_all();
                Cow::Owned(count_uses(function))
            }
            false => Cow::Borrowed(&[][..]),
        };
        let builder = Builder {
            target: context.target,
            context,
            stage,
            function,
            cfg,
            applied,
            numbers,
            uses,
            origin: Value(0),
            source: Block::ENTRY,
            block: Block::ENTRY,
            added: Vec::new(),
            hoisted: Vec::new(),
            split_phis: Vec::new(),
            has_cut_edges: false,
            open_branches: 0,
            depth: 0,
            combining: Vec::new(),
            fault: None,
        };
        if builder.run()? {
            tidy_control_flow(function, cfg);
        }
        Ok(())
    }
}

pub struct Builder<'r, 'a, S> {
    pub target: &'static Target,
    pub context: Context<'r, 'a>,
    pub stage: S,
    pub function: &'r mut Function,
    pub applied: &'r mut RuleSet,
    /// The instruction being rewritten.
    pub origin: Value,
    pub(super) cfg: &'r Cfg,
    pub(super) numbers: &'r mut ValueNumbers,
    /// How often each value was used, where that is known. Simplifying keeps counts of its own up to date.
    pub(super) uses: Cow<'r, [u32]>,
    /// The block being read, and the one being filled. They differ once an expansion has branched.
    pub(super) source: Block,
    pub(super) block: Block,
    /// The blocks that expansions added, each after the block that it came from.
    pub(super) added: Vec<(Block, Block)>,
    /// Values, each with the block that it leaves and the one that it moves to.
    pub(super) hoisted: Vec<(Value, Block, Block)>,
    /// Each old phi that had to be taken apart, as it was, and what stands for it.
    pub(super) split_phis: Vec<(Vec<Value>, Value)>,
    /// A branch has been decided, so a value may now be used beyond what its block dominates in `cfg`.
    pub(super) has_cut_edges: bool,
    /// Values in a branch of an expansion are not available after it.
    pub(super) open_branches: u32,
    pub(super) depth: u32,
    /// The combines whose steps are being built, outermost first.
    pub(super) combining: Vec<RuleId>,
    pub(super) fault: Option<Fault>,
}

impl<S: Stage> Builder<'_, '_, S> {
    #[inline]
    pub(super) fn instruction(&mut self, value: Value, has_new_operands: bool) {
        let new = S::instruction(self, value, has_new_operands);
        if new == value || self.fault.is_some() {
            return;
        }
        if self.function[value].ty != Type::TUPLE {
            return self.replace(value, new);
        }
        for (index, result) in self.function.results(value).enumerate() {
            let new = self.result(new, index);
            self.function.replace(result, new);
        }
    }

    #[inline]
    pub(super) fn replace(&mut self, old: Value, new: Value) {
        if !S::HAS_PARTS && self.target.combines_count_uses {
            self.move_uses(old, new);
        }
        self.function.replace(old, new);
    }

    /// Emits a generic operation as one instruction, which `rule` will print.
    #[inline]
    pub fn emit_query(&mut self, query: Query, rule: RuleId, operands: &[Value], existing: Option<Value>) -> Value {
        match existing.map(|value| self.function[value].ty).filter(|&ty| ty != Type::TUPLE) {
            Some(ty) => self.emit((query.op, query.traits.0, rule), &[ty], operands, existing),
            None => self.emit((query.op, query.traits.0, rule), &self.result_types(query), operands, existing),
        }
    }

    pub fn at_offset(&mut self, pointer: Value, offset: i64) -> Value {
        let offset = self.function.int(self.type_of(pointer).as_ints(), offset);
        self.compute(op::PTRADD, &[pointer, offset])
    }

    pub fn rewrite_generic(&mut self, value: Value) -> Value {
        let operands = self.function.copy_operands(value);
        self.rewrite(matcher::query_of(self.function, value), &operands, Some(value))
    }

    pub fn result_types_of(&self, value: Value) -> SmallVec<[Type; 8]> {
        self.function.results(value).map(|result| self.function[result].ty).collect()
    }

    /// Notes the first failure. The caller goes on with the value that this returns.
    #[cold]
    pub fn fail(&mut self, message: String) -> Value {
        self.fault.get_or_insert(self.function.position.fault(message));
        self.nothing()
    }

    pub fn or_fail(&mut self, outcome: Result<Value>) -> Value {
        outcome.unwrap_or_else(|fault| {
            self.fault.get_or_insert(fault);
            self.nothing()
        })
    }

    pub fn nothing(&mut self) -> Value {
        self.function.undefined(Type::VOID)
    }
}
