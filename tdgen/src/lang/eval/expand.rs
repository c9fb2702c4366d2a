//! Unrolls loops and instantiates multiclasses.

use super::arguments::Passing;
use super::expression::Bare;
use super::resolve::{Binding, Stage};
use super::{Eval, Evaluator, Parts};
use crate::lang::index::Entity;
use crate::lang::limits::NESTING;
use crate::lang::source::Span;
use crate::lang::store::{Check, Kind, RecordId, Step, TypeId, ValueId};
use crate::lang::symbol::Symbol;
use crate::lang::syntax::Op;
use crate::lang::syntax::ast::{ClassUse, Expr};

/// A statement in a loop or multiclass, evaluated as far as it can be.
#[derive(Clone)]
pub enum Entry {
    Def(RecordId),
    Check(Check),
    Loop(Loop),
}

/// A branch of an `if` is a loop without a variable, over one element or none.
#[derive(Clone)]
pub struct Loop {
    pub span: Span,
    pub variable: Option<Symbol>,
    pub list: ValueId,
    pub body: Vec<Entry>,
}

struct Expansion {
    bindings: Vec<Binding>,
    /// No loop or multiclass encloses this, so every list must now be known.
    is_last: bool,
    by_defm: bool,
    /// Where the steps of this expansion start in `Evaluator::context`.
    context_start: usize,
}

impl Evaluator {
    /// Hands a statement to the enclosing loop or multiclass, or else carries it out.
    pub(super) fn add_entry(&mut self, entry: Entry) -> Eval {
        let in_loop = self.collected.len() > usize::from(self.multiclass.is_some());
        match (entry, self.collected.pop()) {
            (Entry::Loop(repeated), mut collected) if !in_loop => {
                let mut expansion = self.expansion(&[], collected.is_none());
                let result = self.expand_loop(&repeated, &mut expansion, &mut collected);
                self.collected.extend(collected);
                result
            }
            (entry, mut collected) => {
                let result = self.deliver(entry, &mut collected);
                self.collected.extend(collected);
                result
            }
        }
    }

    fn expansion(&self, bindings: &[Binding], is_last: bool) -> Expansion {
        Expansion { bindings: bindings.to_vec(), is_last, by_defm: false, context_start: self.context.len() }
    }

    fn deliver(&mut self, entry: Entry, out: &mut Option<Vec<Entry>>) -> Eval {
        match (entry, out) {
            (entry, Some(out)) => {
                out.push(entry);
                Ok(())
            }
            (Entry::Def(record), None) => self.complete(record),
            (Entry::Check(check), None) => self.run_check(check),
            (Entry::Loop(repeated), None) => self.add_entry(Entry::Loop(repeated)),
        }
    }

    fn expand(&mut self, entries: &[Entry], expansion: &mut Expansion, out: &mut Option<Vec<Entry>>) -> Eval {
        self.count_turns(entries.len().max(1))?;
        entries.iter().try_for_each(|entry| {
            let expanded = match entry {
                Entry::Loop(repeated) => return self.expand_loop(repeated, expansion, out),
                Entry::Def(pattern) => Entry::Def(self.copy_def(*pattern, expansion)?),
                Entry::Check(check) => {
                    Entry::Check(self.with_bindings(&expansion.bindings, Stage::OutsideRecord, |this, resolver| {
                        this.resolve_check(*check, resolver)
                    })?)
                }
            };
            self.deliver(expanded, out)
        })
    }

    fn copy_def(&mut self, pattern: RecordId, expansion: &Expansion) -> Eval<RecordId> {
        let mut data = self.store[pattern].clone();
        let steps = &self.context[expansion.context_start..];
        for &step in steps.iter().rev() {
            let step = match step {
                Step::Branch => continue,
                Step::Multiclass { span, multiclass, .. } => {
                    Step::Multiclass { span, multiclass, listed: expansion.by_defm && steps.len() == 1 }
                }
                step => step,
            };
            data.location.trail = self.store.trails.wrap(data.location.trail, step);
        }
        let record = self.add_record(data)?;
        self.in_context(Step::Record(record), |this| {
            this.with_bindings(&expansion.bindings, Stage::InRecord, |this, resolver| {
                this.resolve_record(record, resolver)
            })
        })?;
        Ok(record)
    }

    fn expand_loop(&mut self, repeated: &Loop, expansion: &mut Expansion, out: &mut Option<Vec<Entry>>) -> Eval {
        let &Loop { span, variable, ref body, .. } = repeated;
        self.at = span;
        let mut list = self.substitute(repeated.list, &expansion.bindings, Stage::OutsideRecord)?;
        if expansion.is_last && self.kind(list) == Kind::Operation(Op::If) {
            // The condition cannot wait for any record to be completed, so what `!exists` sees now is its answer.
            let mut operands = Parts::from_slice(self.store.values.parts(list));
            operands[0] = self.substitute(operands[0], &expansion.bindings, Stage::Final)?;
            if self.number(operands[0]).is_none() {
                return Err(self.mismatch(span, "a known condition", operands[0]));
            }
            list = self.apply(Op::If, self.ty(list), &operands, Stage::OutsideRecord)?;
        }
        let Some(elements) = self.elements(list).map(Parts::from_slice) else {
            if expansion.is_last {
                return Err(self.mismatch(span, "a known list to loop over", list));
            }
            let mut deferred = Some(Vec::new());
            self.nested_expansion(Step::Branch, body, expansion, &mut deferred)?;
            return self.deliver(Entry::Loop(Loop { span, variable, list, body: deferred.unwrap_or_default() }), out);
        };
        elements.into_iter().try_for_each(|value| {
            self.at = span;
            let outer = expansion.bindings.len();
            expansion.bindings.extend(variable.map(|variable| Binding::new(variable, value)));
            let step = variable.map_or(Step::Branch, |variable| Step::Turn { span, variable, value });
            let result = self.nested_expansion(step, body, expansion, out);
            expansion.bindings.truncate(outer);
            result
        })
    }

    fn nested_expansion(
        &mut self,
        step: Step,
        body: &[Entry],
        expansion: &mut Expansion,
        out: &mut Option<Vec<Entry>>,
    ) -> Eval {
        // Multiclasses that use each other can stack up more loops than any one statement holds.
        self.within(NESTING, self.context.len())?;
        self.in_context(step, |this| this.expand(body, expansion, out))
    }

    /// The statements of a multiclass, with its arguments and `NAME` filled in.
    pub(super) fn use_multiclass(&mut self, written: &ClassUse, name: ValueId, by_defm: bool) -> Eval<Vec<Entry>> {
        let known =
            self.multiclasses.get(&written.name.symbol).filter(|_| !self.poisoned.contains(&written.name.symbol));
        // A multiclass may use itself, and gets the statements that it has so far.
        let itself =
            self.multiclass.filter(|&open| self.kind(self.store[open].name) == Kind::String(written.name.symbol));
        let known = known.cloned().or_else(|| Some((itself?, self.collected[0].as_slice().into())));
        let (multiclass, body) = known.ok_or_else(|| self.unknown_multiclass(written.name))?;
        self.mention(written.name.span, Entity::Record(multiclass));
        let arguments =
            self.arguments(multiclass, written, if by_defm { Passing::Converted } else { Passing::AsGiven })?;
        let bindings = self.bind_arguments(multiclass, &arguments, Some(name));
        let mut expansion = Expansion { by_defm, ..self.expansion(&bindings, by_defm && self.collected.is_empty()) };
        let mut entries = Some(Vec::new());
        self.at = written.name.span;
        let step = Step::Multiclass { span: written.name.span, multiclass, listed: false };
        self.nested_expansion(step, &body, &mut expansion, &mut entries)?;
        Ok(entries.unwrap_or_default())
    }

    pub(super) fn multiclass_name(&mut self, multiclass: RecordId) -> ValueId {
        self.variable(self.store[multiclass].template().name_variable, TypeId::STRING)
    }

    /// The name after `def` or `defm`, or `None` if that is to be anonymous.
    pub(super) fn object_name(&mut self, written: Option<&Expr>) -> Eval<Option<ValueId>> {
        let Some(expr) = written else { return Ok(None) };
        match self.expression(expr, Some(TypeId::STRING), Bare::Text)? {
            ValueId::UNSET => Ok(None),
            name => self.name_in_multiclass(name).map(Some),
        }
    }

    /// In a multiclass, a name that does not mention `NAME` starts with it.
    fn name_in_multiclass(&mut self, name: ValueId) -> Eval<ValueId> {
        let Some(multiclass) = self.multiclass else { return Ok(name) };
        let variable = self.store[multiclass].template().name_variable;
        if self.mentions(name, &|mentioned| mentioned == variable) {
            return Ok(name);
        }
        let prefix = self.multiclass_name(multiclass);
        self.make(Kind::Operation(Op::StrConcat), TypeId::STRING, &[prefix, name])
    }

    pub(super) fn defm(&mut self, name: Option<&Expr>, parents: &[ClassUse]) -> Eval {
        let name = match self.object_name(name)? {
            Some(name) => name,
            None => self.anonymous_name().and_then(|name| self.name_in_multiclass(name))?,
        };
        let is_class = |parent: &ClassUse| self.store.classes.contains_key(&parent.name.symbol);
        let (multiclasses, classes) = parents.split_at(1 + parents[1..].iter().take_while(|p| !is_class(p)).count());
        let mut entries = Vec::new();
        for multiclass in multiclasses {
            entries.extend(self.use_multiclass(multiclass, name, true)?);
        }
        for written in classes {
            let class = self.class(written.name)?;
            let arguments = self.arguments(class, written, Passing::Converted)?;
            self.for_each_def(&entries, &|this, def| this.inherit(def, class, &arguments, written.name.span))?;
        }
        entries.into_iter().try_for_each(|entry| {
            self.for_each_def(std::slice::from_ref(&entry), &Self::apply_lets)?;
            self.add_entry(entry)
        })
    }

    fn for_each_def(&mut self, entries: &[Entry], work: &impl Fn(&mut Self, RecordId) -> Eval) -> Eval {
        entries.iter().try_for_each(|entry| match entry {
            &Entry::Def(def) => self.in_context(Step::Record(def), |this| work(this, def)),
            Entry::Loop(repeated) => self.for_each_def(&repeated.body, work),
            Entry::Check(_) => Ok(()),
        })
    }
}
