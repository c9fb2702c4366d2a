//! Completes defs: those that statements define, and those that `Class<...>` values stand for.

use super::resolve::Stage;
use super::{Eval, Evaluator};
use crate::Diagnostic;
use crate::diagnostic::Severity;
use crate::lang::limits::{EVALUATION_DEPTH, INSTANCE_DEPTH};
use crate::lang::store::{Check, Field, Kind, RecordData, RecordId, RecordKind, Step, Traits, TypeId, ValueId};
use crate::lang::symbol::Symbol;
use crate::lang::syntax::Op;
use crate::lang::syntax::ast::Name;

impl Evaluator {
    fn next_anonymous_symbol(&mut self) -> Eval<Symbol> {
        let number = self.anonymous_count;
        self.anonymous_count += 1;
        self.compose(|_, out| out.extend(["anonymous_", itoa::Buffer::new().format(number)]))
    }

    pub(super) fn anonymous_name(&mut self) -> Eval<ValueId> {
        let name = self.next_anonymous_symbol()?;
        Ok(self.textual(Kind::AnonymousName, TypeId::STRING, name))
    }

    /// `class<arguments>`: a def, the same one for the same arguments, once those are known.
    pub(super) fn instance(&mut self, class: RecordId, arguments: &[ValueId]) -> Eval<ValueId> {
        let key = self.make(Kind::Instance(class), self.store[class].template().ty, arguments)?;
        let waits = self.in_open_branch && self.store.values.has(key, Traits::RECURSIVE);
        if waits || self.mentions(key, &|_| true) {
            return Ok(key);
        }
        if let Some(&def) = self.instances.get(&key) {
            return Ok(def);
        }
        if self.instance_depth == INSTANCE_DEPTH.most {
            let advice = "a recursive class needs an `!if` or `!cond` that ends it for these arguments";
            let diagnostic = INSTANCE_DEPTH.exceeded().label(self.locate(self.at), "").help(advice);
            return Err(self.report(diagnostic));
        }
        let name = self.next_anonymous_symbol()?;
        let location = self.locate(self.store.values.origin(key).unwrap_or(self.at));
        let data = RecordData::new(RecordKind::Value, self.string(name), location);
        let record = self.add_record(data)?;
        let bindings = self.bind_arguments(class, arguments, None);
        self.instance_depth += 1;
        let outer = (self.completing.take(), std::mem::take(&mut self.in_open_branch));
        let result = self.in_context(Step::Record(record), |this| {
            this.copy_members(record, class, arguments)?;
            this.store[record].parents.push(class);
            this.with_bindings(&bindings, Stage::InRecord, |this, resolver| this.resolve_record(record, resolver))?;
            this.give_identity(record);
            this.resolve_own_fields(record, None)?;
            this.register(record, name);
            this.run_checks(record)
        });
        (self.completing, self.in_open_branch) = outer;
        self.instance_depth -= 1;
        result?;
        self.instances.insert(key, self.store[record].value);
        Ok(self.store[record].value)
    }

    /// Makes the value that refers to `record`, whose superclasses are now all known.
    fn give_identity(&mut self, record: RecordId) {
        let ty = self.store.record_type(&self.store[record].parents.clone());
        let size = self.store.name(record).len();
        self.store[record].value = self.store.values.unique(Kind::Def(record), ty, size);
    }

    fn register(&mut self, record: RecordId, name: Symbol) {
        let Some(&first) = self.store.defs.get(&name) else {
            self.store.defs.insert(name, record);
            self.globals.insert(name, self.store[record].value);
            return self.store.def_order.push(record);
        };
        // Only a name that was settled at the last moment gets here, and llvm-tblgen drops such a def in silence.
        let message = format!("`{}` is already defined, so this def is dropped", self.text(name));
        let warning = Diagnostic::new(Severity::Warning, message).label(self.store[record].location, "");
        let advice = "in a loop, give `defm` a name that differs from turn to turn";
        self.warn(warning.label(self.store[first].location, "first defined here").help(advice));
    }

    pub(super) fn complete(&mut self, record: RecordId) -> Eval {
        let mut rename = None;
        match self.kind(self.store[record].name) {
            Kind::AnonymousName(name) if self.store.defs.contains_key(&name) => {
                rename = Some((name, self.anonymous_name()?));
            }
            Kind::String(name) | Kind::Code(name) if self.store.defs.contains_key(&name) => {
                let (name, first) =
                    (Name { symbol: name, span: self.store[record].location.span }, self.store.defs[&name]);
                return Err(self.in_context(Step::Record(record), |this| this.already_defined(name, Some(first))));
            }
            _ => {}
        }
        self.give_identity(record);
        let result = self.in_context(Step::Record(record), |this| {
            this.resolve_own_fields(record, rename)?;
            let RecordData { name, location, value, .. } = this.store[record];
            let Some(name) = this.store.values.symbol(name) else {
                return this.fail(location.span, format!("the name `{}` cannot be computed", this.store.brief(name)));
            };
            this.require_resolved_fields(record)?;
            this.run_checks(record)?;
            for index in 0..this.defsets.len() {
                let ty = this.defsets[index].element_type;
                if !this.store.is_subtype(this.ty(value), ty) {
                    let message = format!("`{}` is not a `{}`", this.text(name), this.store.type_text(ty));
                    let holder = this.defsets[index].name.span.location();
                    let diagnostic = this.error(location.span, message).label(holder, "this defset must hold it");
                    return Err(this.report(diagnostic));
                }
                this.defsets[index].elements.push(value);
            }
            this.register(record, name);
            Ok(())
        });
        if result.is_err() {
            self.poisoned.extend(self.store.values.symbol(self.store[record].name));
        }
        result
    }

    fn require_resolved_fields(&mut self, record: RecordId) -> Eval {
        let data = &self.store[record];
        let values = &self.store.values;
        // A bit may go on referring to a field that is unset.
        let is_reference = |bit| match self.kind(bit) {
            Kind::BitOf(_) => {
                matches!(self.kind(self.part(bit, 0)), Kind::Variable(name) if data.field(name).is_some())
            }
            kind => matches!(kind, Kind::Variable(_)),
        };
        let is_resolved = |field: &&Field| {
            values.is_constant(field.value)
                || field.lenient
                || values
                    .parts_of(Kind::Bits, field.value)
                    .is_some_and(|bits| bits.iter().all(|&bit| values.is_constant(bit) || is_reference(bit)))
        };
        let Some(&Field { name, value, span, .. }) = data.fields.iter().find(|field| !is_resolved(field)) else {
            return Ok(());
        };
        let message = format!("field `{}` of `{}` cannot be computed", self.text(name), self.store.name(record));
        let reason = self.why_pending(value);
        let diagnostic = Diagnostic::error(message).label(self.locate(span), reason);
        Err(self.report(diagnostic))
    }

    /// Names the innermost part of `value` that is stuck.
    fn why_pending(&self, mut value: ValueId) -> String {
        let values = &self.store.values;
        let inner = |value| match (self.kind(value), values.parts(value)) {
            (Kind::FieldOf(name), &[record]) if values.is_constant(record) => match self.kind(record) {
                Kind::Def(def) => self.store[def].field(name).map(|field| field.value),
                _ => None,
            },
            (_, parts) => parts.iter().copied().find(|&part| !values.is_constant(part)),
        };
        for _ in 0..EVALUATION_DEPTH.most {
            let Some(part) = inner(value) else { break };
            value = part;
        }
        let (parts, brief) = (values.parts(value), |value| self.store.brief(value));
        match self.kind(value) {
            Kind::Variable(name) => format!("`{}` is unset here, or depends on itself", self.text(name)),
            Kind::Operation(Op::Cast) => {
                format!("`{}` does not convert to `{}`", brief(parts[0]), self.store.type_text(self.ty(value)))
            }
            Kind::Operation(Op::Element | Op::Slice) if self.elements(parts[0]).is_some() => {
                format!("`{}` has no element {}", brief(parts[0]), brief(parts[1]))
            }
            Kind::Operation(op @ (Op::Head | Op::Tail)) if self.elements(parts[0]).is_some() => {
                format!("`!{}` is given an empty list", op.name())
            }
            _ => format!("`{}` has no value", brief(value)),
        }
    }

    fn run_checks(&mut self, record: RecordId) -> Eval {
        let checks = std::mem::take(&mut self.store[record].checks);
        let mut result = Ok(());
        for check in checks {
            result = self.run_check(check).and(result);
        }
        result
    }

    pub(super) fn run_check(&mut self, Check { condition, message, span }: Check) -> Eval {
        let text = |this: &Self| this.store.text(message).map_or_else(|| this.store.value_text(message), str::to_owned);
        match condition.map(|condition| (condition, self.number(condition))) {
            Some((_, Some(0))) => self.fail(span, format!("assertion failed: {}", text(self))),
            Some((_, Some(_))) => Ok(()),
            Some((condition, None)) => Err(self.mismatch(span, "a known bit or number to assert", condition)),
            None if self.store.text(message).is_none() => Err(self.mismatch(span, "a string to dump", message)),
            None => {
                self.warn(Diagnostic::new(Severity::Note, text(self)).label(span.location(), ""));
                Ok(())
            }
        }
    }
}
