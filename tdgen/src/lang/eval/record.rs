//! Builds a record from its superclasses, the enclosing `let`s and its body.

use super::arguments::Passing;
use super::resolve::{Resolver, Stage};
use super::scope::Scope;
use super::statement::Let;
use super::{Eval, Evaluator, Parts};
use crate::lang::index::{Entity, Namespace};
use crate::lang::limits::{MEMBERS, RECORDS};
use crate::lang::source::Span;
use crate::lang::store::{Check, Field, Kind, RecordData, RecordId, Step, TypeId, ValueId};
use crate::lang::syntax::ast::{self, Body, Declaration, Item};

impl Evaluator {
    pub(super) fn add_record(&mut self, data: RecordData) -> Eval<RecordId> {
        self.at = data.location.span;
        self.fields_stored += data.fields.len() + data.checks.len();
        self.within_budget(RECORDS, self.store.records.len() + 1)?;
        self.check_storage()?;
        self.store.records.push(data);
        Ok(RecordId(self.store.records.len() as u32 - 1))
    }

    /// Runs `work` on the source text of `record`, with its members in scope.
    pub(super) fn in_record<T>(&mut self, record: RecordId, work: impl FnOnce(&mut Self) -> T) -> T {
        self.current = Some(record);
        let result = self.in_scope(Scope::of(Some(record)), work);
        self.current = None;
        result
    }

    pub(super) fn fill(&mut self, record: RecordId, body: &Body) -> Eval {
        for parent in body.parents {
            let class = self.class(parent.name)?;
            let arguments = self.arguments(class, parent, Passing::Converted)?;
            self.inherit(record, class, &arguments, parent.name.span)?;
        }
        // The items do not depend on each other's success, so each gets its chance to report.
        let mut result = self.apply_lets(record);
        for item in body.items {
            result = self.item(record, item).and(result);
        }
        result
    }

    pub(super) fn inherit(&mut self, record: RecordId, class: RecordId, arguments: &[ValueId], span: Span) -> Eval {
        self.at = span;
        if self.store[record].template.is_some() && self.store.is_or_extends(class, record) {
            return self.fail(span, format!("`{}` cannot derive from itself", self.store.name(record)));
        }
        if self.store.derives_from(record, class) {
            let name = self.store.brief_name(record);
            return self.fail(span, format!("`{name}` already derives from `{}`", self.store.name(class)));
        }
        let name = match &self.store[record].template {
            Some(template) => self.variable(template.name_variable, TypeId::STRING),
            None => self.store[record].name,
        };
        let bindings = self.bind_arguments(class, arguments, Some(name));
        self.in_context(Step::Inherit { span, class }, |this| {
            this.copy_members(record, class, arguments)?;
            this.with_bindings(&bindings, Stage::InRecord, |this, resolver| this.resolve_record(record, resolver))
        })?;
        self.store[record].parents.push(class);
        if self.store[record].template.is_some() {
            let ancestors: Vec<_> = self.store.ancestors(record).collect();
            self.at = span;
            self.within(MEMBERS, ancestors.len())?;
            self.store[record].template_mut().ancestors = ancestors;
        }
        self.within(MEMBERS, self.store[record].parents.len())
    }

    pub(super) fn copy_members(&mut self, record: RecordId, class: RecordId, arguments: &[ValueId]) -> Eval {
        if self.options.keep_arguments {
            let mut all = self.store[class].arguments.clone();
            all.push((class, self.make(Kind::List, TypeId::UNKNOWN, arguments)?));
            self.fields_stored += all.len();
            self.store[record].arguments.extend(all);
        }
        let (fields, checks) = (self.store[class].fields.clone(), self.store[class].checks.clone());
        self.fields_stored += fields.len() + checks.len();
        self.store[record].checks.extend(checks);
        if self.store[record].fields.is_empty() {
            self.store[record].fields = fields;
            return Ok(());
        }
        self.store[record].fields.reserve_exact(fields.len());
        fields.into_iter().try_for_each(|field| self.add_field(record, field).map(drop))
    }

    /// A field that the record already has keeps its type and its place, and takes the new value.
    fn add_field(&mut self, record: RecordId, field: Field) -> Eval<usize> {
        if let Some(index) = self.store[record].field_index(field.name) {
            return self.store_field(record, index, field.value, field.span).map(|()| index);
        }
        let index = self.store[record].fields.len();
        self.within(MEMBERS, index + 1)?;
        self.store[record].fields.push(field);
        Ok(index)
    }

    #[inline]
    pub(super) fn store_field(&mut self, record: RecordId, index: usize, value: ValueId, span: Span) -> Eval {
        self.at = span;
        let Field { name, ty, .. } = self.store[record].fields[index];
        let Some(coerced) = self.coerce_for_field(value, ty)? else {
            let (name, ty) = (self.text(name), self.store.type_text(ty));
            return self.fail(span, format!("`{name}` has type `{ty}`, but is given {}", self.describe(value)));
        };
        let field = &mut self.store[record].fields[index];
        (field.value, field.span) = (coerced, span);
        Ok(())
    }

    fn item(&mut self, record: RecordId, item: &Item) -> Eval {
        match item {
            Item::Field(declaration) => self.declare_field(record, declaration),
            Item::Defvar(name, value) => self.defvar(*name, value),
            Item::Check(check) => self.check(check).map(|check| self.store[record].checks.push(check)),
            Item::Let(ast::Binding { name, bits, value }) => {
                let bits = self.bit_indices(bits)?;
                let field = self.store[record].field(name.symbol).map(|field| field.ty);
                let ty = field.ok_or_else(|| self.no_such_field(name.span, name.symbol, &[record]))?;
                self.mention(name.span, Entity::Field(record, name.symbol));
                let expected = if bits.is_empty() { ty } else { self.store.types.bits(bits.len()) };
                let (span, value) = (value.span, self.value(value, Some(expected))?);
                self.assign(record, &Let { name: *name, bits, value, span })
            }
        }
    }

    pub(super) fn declared_type(&mut self, declaration: &Declaration) -> Eval<TypeId> {
        let name = declaration.name;
        self.at = name.span;
        if name.symbol == self.name_keyword {
            return self.fail(name.span, "`NAME` is reserved for the name of the record");
        }
        self.type_named(declaration.ty).inspect_err(|_| _ = self.poisoned.insert(name.symbol))
    }

    fn declare_field(&mut self, record: RecordId, declaration: &Declaration) -> Eval {
        let name = declaration.name;
        let ty = self.declared_type(declaration)?;
        if self.is_innermost_local(name.symbol) {
            return Err(self.already_defined(name, None));
        }
        let value = self.unset(ty)?;
        let lenient = declaration.has_field_keyword;
        self.add_field(record, Field { name: name.symbol, ty, value, span: name.span, lenient })?;
        let namespace = Namespace::Fields(self.store[record].location.span.start);
        self.declare(namespace, name, Entity::Field(record, name.symbol));
        let Some(expr) = declaration.value else { return Ok(()) };
        let value = self.value(expr, Some(ty))?;
        self.assign(record, &Let { name, bits: Vec::new(), value, span: expr.span })
    }

    pub(super) fn apply_lets(&mut self, record: RecordId) -> Eval {
        let lets = std::mem::take(&mut self.lets);
        let result = lets.iter().try_for_each(|binding| {
            self.assign(record, binding)?;
            self.mention(binding.name.span, Entity::Field(record, binding.name.symbol));
            Ok(())
        });
        self.lets = lets;
        result
    }

    fn assign(&mut self, record: RecordId, &Let { name, ref bits, value, span }: &Let) -> Eval {
        let index = self.store[record].field_index(name.symbol);
        let missing = |this: &mut Self| this.no_such_field(name.span, name.symbol, &[record]);
        let index = index.ok_or_else(|| self.in_context(Step::Record(record), missing))?;
        if bits.is_empty() {
            if self.kind(value) == Kind::Variable(name.symbol) {
                return self.fail(span, format!("`{}` cannot be set to itself", self.text(name.symbol)));
            }
            return self.store_field(record, index, value, span);
        }
        let old = self.store[record].fields[index].value;
        let Some(mut all) = self.store.values.parts_of(Kind::Bits, old).map(Parts::from_slice) else {
            return self.fail(name.span, format!("`{}` is not of a `bits` type", self.text(name.symbol)));
        };
        self.require_bits_within(name.span, bits, all.len())?;
        self.at = span;
        let ty = self.store.types.bits(bits.len());
        let new = self.coerce(value, ty)?.ok_or_else(|| self.type_mismatch(span, ty, value))?;
        let mut is_set = vec![false; all.len()];
        for (source, &target) in bits.iter().enumerate() {
            if std::mem::replace(&mut is_set[target], true) {
                return self.fail(name.span, format!("bit {target} is set twice"));
            }
            all[target] = self.bit(new, source)?;
        }
        let all = self.bits(&all)?;
        self.store_field(record, index, all, span)
    }

    pub(super) fn check(&mut self, check: &ast::Check) -> Eval<Check> {
        let condition = check.condition.map(|condition| self.value(condition, None)).transpose()?;
        let mut message = self.value(check.message, None)?;
        if condition.is_none() && matches!(self.kind(message), Kind::Def(_)) {
            message = self.repr(message)?.unwrap_or(message);
        }
        if condition.is_none() && self.current.is_none() {
            message = self.substitute(message, &[], Stage::Final)?;
        }
        Ok(Check { condition, message, span: check.condition.unwrap_or(check.message).span })
    }

    pub(super) fn resolve_check(&mut self, check: Check, resolver: &Resolver) -> Eval<Check> {
        let condition = check.condition.map(|condition| self.resolve(condition, resolver)).transpose()?;
        Ok(Check { condition, message: self.resolve(check.message, resolver)?, span: check.span })
    }
}
