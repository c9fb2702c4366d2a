//! Substitutes values for variables, and folds what becomes computable.

use super::{Eval, Evaluator, Parts, Recursion};
use crate::lang::limits::EVALUATION_DEPTH;
use crate::lang::store::{Kind, RecordId, Traits, ValueId};
use crate::lang::symbol::Symbol;
use crate::lang::syntax::Op;

/// Bindings may mention each other, so each is resolved when it is first needed.
#[derive(Clone, Copy)]
pub enum Progress {
    Waiting,
    Active,
    Done(Option<ValueId>),
}

#[derive(Clone, Copy)]
pub struct Binding {
    name: Symbol,
    value: ValueId,
    progress: Progress,
}

impl Binding {
    pub fn new(name: Symbol, value: ValueId) -> Self {
        Self { name, value, progress: Progress::Waiting }
    }
}

#[derive(Clone, Copy)]
enum Source {
    /// A range of `Evaluator::bindings`.
    Bindings { start: usize, end: usize },
    /// A record's own fields, tracked from this index of `Evaluator::field_progress`.
    Fields { record: RecordId, progress: usize, rename: Option<(Symbol, ValueId)> },
}

/// A variable of an enclosing operator, which substitution must leave alone.
struct Shadow<'a> {
    names: &'a [ValueId],
    outer: Option<&'a Shadow<'a>>,
}

/// How far a record has come, which decides whether a lookup by name may still wait.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    OutsideRecord,
    InRecord,
    Final,
}

#[derive(Clone, Copy)]
pub struct Resolver<'a> {
    source: Source,
    /// Values that have none of these traits stay as they are.
    reach: Traits,
    pub stage: Stage,
    shadow: Option<&'a Shadow<'a>>,
    /// A bit that would become `?` keeps referring to its field, which is how encodings name their operands.
    keep_unset_bits: bool,
}

impl Resolver<'_> {
    fn new(source: Source, variables: Traits, stage: Stage) -> Self {
        let completion = if stage == Stage::Final { Traits::AWAITS_COMPLETION } else { Traits::NONE };
        let keep_unset_bits = matches!(source, Source::Fields { .. });
        Self { source, reach: variables | Traits::RESTLESS | completion, stage, shadow: None, keep_unset_bits }
    }
}

impl Stage {
    /// The stage for substitutions that start during this one.
    pub fn nested(self) -> Self {
        if self == Stage::Final { Stage::InRecord } else { self }
    }
}

impl Evaluator {
    /// Runs `work` with a resolver for these variables.
    #[inline]
    pub(super) fn with_bindings<T>(
        &mut self,
        bindings: &[Binding],
        stage: Stage,
        work: impl FnOnce(&mut Self, &Resolver) -> T,
    ) -> T {
        let start = self.bindings.len();
        self.bindings.extend_from_slice(bindings);
        let variables = bindings.iter().fold(Traits::NONE, |all, binding| all | Traits::variable(binding.name));
        let source = Source::Bindings { start, end: self.bindings.len() };
        let result = work(self, &Resolver::new(source, variables, stage));
        self.bindings.truncate(start);
        result
    }

    #[inline]
    pub(super) fn substitute(&mut self, value: ValueId, bindings: &[Binding], stage: Stage) -> Eval<ValueId> {
        self.with_bindings(bindings, stage, |this, resolver| this.resolve(value, resolver))
    }

    /// Resolves a def's fields in terms of each other. `rename` replaces its provisional anonymous name.
    pub(super) fn resolve_own_fields(&mut self, record: RecordId, rename: Option<(Symbol, ValueId)>) -> Eval {
        let progress = self.field_progress.len();
        self.field_progress.resize(progress + self.store[record].fields.len(), Progress::Waiting);
        let outer = self.completing.replace(record);
        let resolver = Resolver::new(Source::Fields { record, progress, rename }, Traits::ANY_VARIABLE, Stage::Final);
        let result = self.resolve_record(record, &resolver);
        self.completing = outer;
        self.field_progress.truncate(progress);
        result
    }

    pub(super) fn resolve_record(&mut self, record: RecordId, resolver: &Resolver) -> Eval {
        self.store[record].name = self.resolve(self.store[record].name, resolver)?;
        for index in 0..self.store[record].fields.len() {
            let field = &self.store[record].fields[index];
            let (value, span) = (field.value, field.span);
            if self.store.values.has(value, resolver.reach) {
                self.at = span;
                let resolved = self.resolve_parts(value, resolver)?;
                if resolved != value {
                    self.store_field(record, index, resolved, span)?;
                }
            }
        }
        for index in 0..self.store[record].arguments.len() {
            self.store[record].arguments[index].1 = self.resolve(self.store[record].arguments[index].1, resolver)?;
        }
        for index in 0..self.store[record].checks.len() {
            self.store[record].checks[index] = self.resolve_check(self.store[record].checks[index], resolver)?;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn resolve(&mut self, value: ValueId, resolver: &Resolver) -> Eval<ValueId> {
        if self.store.values.has(value, resolver.reach) { self.resolve_parts(value, resolver) } else { Ok(value) }
    }

    #[inline(never)]
    fn resolve_parts(&mut self, value: ValueId, resolver: &Resolver) -> Eval<ValueId> {
        let kind = self.kind(value);
        if let Kind::Variable(name) = kind {
            return Ok(self.resolve_variable(name, resolver)?.unwrap_or(value));
        }
        self.deeper(|this| match kind {
            Kind::Operation(Op::StrConcat) => this.resolve_concatenation(value, resolver),
            Kind::Operation(op) => this.resolve_operation(value, op, resolver),
            Kind::FieldOf(name) => this.resolve_field_access(value, name, resolver),
            Kind::AnonymousName(name) => Ok(this.resolve_anonymous_name(value, name, resolver)),
            Kind::Bits => this.resolve_bits(value, resolver),
            _ => this.resolve_compound(value, kind, resolver),
        })
    }

    #[inline]
    pub(super) fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        self.within(EVALUATION_DEPTH, self.depth)?;
        self.count_steps(1)?;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    #[inline]
    fn is_shadowed(&self, name: Symbol, shadow: Option<&Shadow>) -> bool {
        std::iter::successors(shadow, |shadow| shadow.outer)
            .any(|shadow| shadow.names.iter().any(|&bound| self.kind(bound) == Kind::String(name)))
    }

    #[inline]
    fn resolve_variable(&mut self, name: Symbol, resolver: &Resolver) -> Eval<Option<ValueId>> {
        if self.is_shadowed(name, resolver.shadow) {
            return Ok(None);
        }
        let (value, slot) = match resolver.source {
            Source::Bindings { start, end } => {
                let Some(index) = self.bindings[start..end].iter().rposition(|binding| binding.name == name) else {
                    return Ok(None);
                };
                let value = self.bindings[start + index].value;
                if end - start == 1 || self.store.values.is_constant(value) {
                    return Ok(Some(value));
                }
                (value, start + index)
            }
            Source::Fields { record, progress, .. } => match self.store[record].field_index(name) {
                Some(index) => (self.store[record].fields[index].value, progress + index),
                None => return Ok(None),
            },
        };
        self.resolve_binding(value, slot, resolver)
    }

    #[inline(never)]
    fn resolve_binding(&mut self, value: ValueId, slot: usize, resolver: &Resolver) -> Eval<Option<ValueId>> {
        match *self.progress(resolver.source, slot) {
            Progress::Done(resolved) => return Ok(resolved),
            Progress::Active => return Ok(None),
            Progress::Waiting => *self.progress(resolver.source, slot) = Progress::Active,
        }
        let stage = if let Source::Fields { .. } = resolver.source { Stage::Final } else { resolver.stage };
        let resolved = match value {
            ValueId::UNSET => None,
            // The result is kept for uses outside this branch too, so nothing in it may wait.
            _ => Some(self.with_waiting(false, |this| {
                this.deeper(|this| this.resolve(value, &Resolver::new(resolver.source, resolver.reach, stage)))
            })?),
        };
        *self.progress(resolver.source, slot) = Progress::Done(resolved);
        Ok(resolved)
    }

    fn progress(&mut self, source: Source, slot: usize) -> &mut Progress {
        match source {
            Source::Bindings { .. } => &mut self.bindings[slot].progress,
            Source::Fields { .. } => &mut self.field_progress[slot],
        }
    }

    fn resolve_anonymous_name(&mut self, value: ValueId, name: Symbol, resolver: &Resolver) -> ValueId {
        let value = match resolver.source {
            Source::Fields { rename: Some((old, new)), .. } if old == name => new,
            _ => value,
        };
        match self.kind(value) {
            Kind::AnonymousName(name) if resolver.stage == Stage::Final => self.string(name),
            _ => value,
        }
    }

    /// Resolves each of `parts` in place, and says whether any changed.
    #[inline]
    fn resolve_each(&mut self, parts: &mut [ValueId], resolver: &Resolver) -> Eval<bool> {
        let mut changed = false;
        self.steps += parts.len() / 4;
        for part in parts {
            let resolved = self.resolve(*part, resolver)?;
            changed |= std::mem::replace(part, resolved) != resolved;
        }
        Ok(changed)
    }

    #[inline]
    fn blame_origin(&mut self, value: ValueId) {
        self.at = self.store.values.origin(value).unwrap_or(self.at);
    }

    #[inline(never)]
    fn resolve_field_access(&mut self, value: ValueId, name: Symbol, resolver: &Resolver) -> Eval<ValueId> {
        let old = self.part(value, 0);
        let record = self.resolve(old, resolver)?;
        if record == old {
            return Ok(value);
        }
        self.blame_origin(value);
        self.field_of(record, name, self.ty(value))
    }

    /// Resolves the chain `a # (b # (c # ...))` at once, so that its suffixes are not each made into a string.
    #[inline(never)]
    fn resolve_concatenation(&mut self, value: ValueId, resolver: &Resolver) -> Eval<ValueId> {
        let (mut pieces, mut rest) = (Parts::new(), value);
        while self.kind(rest) == Kind::Operation(Op::StrConcat) && self.store.values.has(rest, resolver.reach) {
            pieces.push(self.part(rest, 0));
            rest = self.part(rest, 1);
        }
        pieces.push(rest);
        if !self.resolve_each(&mut pieces, resolver)? {
            return Ok(value);
        }
        self.blame_origin(value);
        self.apply_from_right(Op::StrConcat, Some(self.ty(value)), &pieces)
    }

    #[inline(never)]
    fn resolve_compound(&mut self, value: ValueId, kind: Kind, resolver: &Resolver) -> Eval<ValueId> {
        let mut parts = Parts::from_slice(self.store.values.parts(value));
        let changed = match kind {
            // An instance's arguments belong to the instance, which is not complete yet.
            Kind::Instance(_) => {
                let inner = Resolver { stage: resolver.stage.nested(), keep_unset_bits: false, ..*resolver };
                self.resolve_each(&mut parts, &inner)? || self.store.values.has(value, Traits::RESTLESS)
            }
            _ => self.resolve_each(&mut parts, resolver)?,
        };
        if !changed {
            return Ok(value);
        }
        self.blame_origin(value);
        match kind {
            Kind::Instance(class) => self.instance(class, &parts),
            Kind::BitOf(index) => self.bit(parts[0], index as usize),
            _ => self.make(kind, self.ty(value), &parts),
        }
    }

    #[inline(never)]
    fn resolve_bits(&mut self, value: ValueId, resolver: &Resolver) -> Eval<ValueId> {
        let mut bits = Parts::from_slice(self.store.values.parts(value));
        // Neighbouring bits mostly come from one value, which is then resolved once.
        let (mut whole, mut resolved_whole) = (ValueId::UNSET, ValueId::UNSET);
        for bit in &mut bits {
            let resolved = match self.kind(*bit) {
                Kind::BitOf(index) => {
                    if whole != self.part(*bit, 0) {
                        whole = self.part(*bit, 0);
                        resolved_whole = self.resolve(whole, resolver)?;
                    }
                    if resolved_whole == whole { *bit } else { self.bit(resolved_whole, index as usize)? }
                }
                _ => self.resolve(*bit, resolver).and_then(|resolved| self.bit(resolved, 0))?,
            };
            if resolved != ValueId::UNSET || !resolver.keep_unset_bits {
                *bit = resolved;
            }
        }
        self.make(Kind::Bits, self.ty(value), &bits)
    }

    #[inline(never)]
    fn resolve_operation(&mut self, value: ValueId, op: Op, resolver: &Resolver) -> Eval<ValueId> {
        let first = self.resolve(self.part(value, 0), resolver)?;
        if self.recursion == Recursion::Lazy
            && let Some(result) = self.resolve_lazily(value, op, first, resolver)?
        {
            return Ok(result);
        }
        if let Op::If | Op::And | Op::Or = op {
            match (op, self.number(first)) {
                (Op::If, Some(0)) => return self.resolve(self.part(value, 2), resolver),
                (Op::If, Some(_)) => return self.resolve(self.part(value, 1), resolver),
                (Op::And, Some(number @ 0)) | (Op::Or, Some(number @ -1)) => return Ok(self.int(number)),
                _ => {}
            }
        }
        let (mut pair, mut several);
        let operands: &mut [ValueId] = match *self.store.values.parts(value) {
            [left, right] => {
                pair = [left, right];
                &mut pair
            }
            ref parts => {
                several = Parts::from_slice(parts);
                &mut several
            }
        };
        let mut changed = std::mem::replace(&mut operands[0], first) != first;
        changed |= match op {
            Op::Foreach | Op::Filter | Op::Foldl => {
                let (before, body) = operands.split_at_mut(operands.len() - 1);
                let changed = self.resolve_each(&mut before[1..], resolver)?;
                let shadow = Shadow { names: &before[op.bound_operands()], outer: resolver.shadow };
                let inner = Resolver { shadow: Some(&shadow), keep_unset_bits: false, ..*resolver };
                changed | self.in_branches(value, |this| this.resolve_each(body, &inner))?
            }
            Op::If | Op::Cond | Op::And | Op::Or => {
                self.in_branches(value, |this| this.resolve_each(&mut operands[1..], resolver))?
            }
            Op::Cast | Op::Exists | Op::Instances => resolver.stage == Stage::Final,
            _ => self.resolve_each(&mut operands[1..], resolver)?,
        };
        if !changed {
            return Ok(value);
        }
        self.blame_origin(value);
        self.apply(op, self.ty(value), operands, resolver.stage)
    }

    /// Whether `value` mentions a variable that `wanted` accepts, other than those that its own operators bind.
    pub(super) fn mentions(&self, value: ValueId, wanted: &impl Fn(Symbol) -> bool) -> bool {
        self.mentions_unshadowed(value, wanted, None)
    }

    fn mentions_unshadowed(&self, value: ValueId, wanted: &impl Fn(Symbol) -> bool, outer: Option<&Shadow>) -> bool {
        if !self.store.values.has(value, Traits::ANY_VARIABLE) {
            return false;
        }
        let parts = self.store.values.parts(value);
        let bound = match self.kind(value) {
            Kind::Variable(name) | Kind::AnonymousName(name) => return wanted(name) && !self.is_shadowed(name, outer),
            Kind::Operation(op) => &parts[op.bound_operands()],
            _ => &[],
        };
        let shadow = Shadow { names: bound, outer };
        parts.iter().enumerate().any(|(index, &part)| {
            let is_body = !bound.is_empty() && index == parts.len() - 1;
            self.mentions_unshadowed(part, wanted, if is_body { Some(&shadow) } else { outer })
        })
    }
}
