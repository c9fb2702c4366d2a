//! Expressions to values, with their types checked.

use super::arguments::Passing;
use super::convert::bit_of_number;
use super::resolve::Stage;
use super::{Eval, Evaluator, Parts, Reported};
use crate::lang::index::Entity;
use crate::lang::limits::BITS_WIDTH;
use crate::lang::source::Span;
use crate::lang::store::{Kind, RecordId, TypeId, ValueId};
use crate::lang::symbol::Symbol;
use crate::lang::syntax::Op;
use crate::lang::syntax::ast::{Expr, ExprKind, Name, Range, Suffix, TypeName};

/// What a bare identifier means when no local has its name.
#[derive(Clone, Copy, PartialEq)]
pub enum Bare {
    Global,
    /// In a record's name and after `#`, it is its own text.
    Text,
}

impl Evaluator {
    /// `expected` is a hint, which gives `[]` its type. It does not convert the result.
    #[inline]
    pub(super) fn value(&mut self, expr: &Expr, expected: Option<TypeId>) -> Eval<ValueId> {
        self.expression(expr, expected, Bare::Global)
    }

    pub(super) fn stage(&self) -> Stage {
        let in_record = self.current.is_some() || !self.operator_variables.is_empty();
        if in_record { Stage::InRecord } else { Stage::OutsideRecord }
    }

    pub(super) fn apply_at(&mut self, span: Span, op: Op, ty: TypeId, operands: &[ValueId]) -> Eval<ValueId> {
        self.at = span;
        self.apply(op, ty, operands, self.stage())
    }

    pub(super) fn expression(&mut self, expr: &Expr, expected: Option<TypeId>, bare: Bare) -> Eval<ValueId> {
        let span = expr.span;
        self.at = span;
        match expr.kind {
            ExprKind::Unset => Ok(ValueId::UNSET),
            ExprKind::Int(number) => Ok(self.int(number)),
            ExprKind::Binary { value, width } => {
                self.within(BITS_WIDTH, width as usize)?;
                self.bits(&(0..width as usize).map(|index| bit_of_number(value, index)).collect::<Parts>())
            }
            ExprKind::String(text) => Ok(self.string(text)),
            ExprKind::Code(text) => Ok(self.textual(Kind::Code, TypeId::STRING, text)),
            ExprKind::Name(symbol) if bare == Bare::Text => {
                Ok(self.local(Name { symbol, span }).unwrap_or_else(|| self.string(symbol)))
            }
            ExprKind::Name(symbol) => self.lookup(Name { symbol, span }),
            ExprKind::Bits(elements) => self.bits_literal(elements),
            ExprKind::List(elements, element_type) => self.list_literal(span, elements, element_type, expected),
            ExprKind::Dag(parts) => self.dag_literal(parts),
            ExprKind::Instance(class_use) => {
                let class = self.class(class_use.name)?;
                let arguments = self.arguments(class, class_use, Passing::Converted)?;
                self.at = class_use.name.span;
                if self.current == Some(class) {
                    self.store.values.recursive_classes.insert(class);
                }
                self.instance(class, &arguments)
            }
            ExprKind::Operation(operation) => self.operation(span, operation, expected),
            ExprKind::Suffixed(base, suffixes) => {
                let base = self.expression(base, expected, bare)?;
                suffixes.iter().try_fold(base, |value, suffix| match *suffix {
                    Suffix::Field(name) => self.field_access(value, name),
                    Suffix::Bits(ranges) => self.bit_range(span, value, ranges),
                    Suffix::Slice { ranges, trailing_comma, span } => {
                        self.subscript(span, value, ranges, trailing_comma)
                    }
                })
            }
            ExprKind::Paste { terms, trailing } => self.paste(span, terms, trailing, expected, bare),
        }
    }

    fn bits_literal(&mut self, elements: &[Expr]) -> Eval<ValueId> {
        let mut bits = Parts::new();
        for element in elements {
            let value = self.value(element, None)?;
            match (self.kind(value), self.store.types.width(self.ty(value))) {
                (Kind::Bits | Kind::Variable(_), Some(width)) => {
                    bits.extend(self.select_bits(value, (0..width).rev())?)
                }
                _ => bits
                    .push(self.coerce(value, TypeId::BIT)?.ok_or_else(|| self.mismatch(element.span, "a bit", value))?),
            }
            self.within(BITS_WIDTH, bits.len())?;
        }
        bits.reverse();
        self.bits(&bits)
    }

    fn list_literal(
        &mut self,
        span: Span,
        elements: &[Expr],
        stated: Option<&TypeName>,
        expected: Option<TypeId>,
    ) -> Eval<ValueId> {
        let expected_element = expected.and_then(|ty| self.store.types.element(ty));
        if let (Some(ty), None) = (expected, expected_element) {
            return self.fail(span, format!("expected a value of type `{}`, found a list", self.store.type_text(ty)));
        }
        let mut values = Parts::with_capacity(elements.len());
        let mut common = None;
        for element in elements {
            let value = self.value(element, expected_element)?;
            common = self.unify(common, element.span, value)?;
            values.push(value);
        }
        let stated = stated.map(|ty| self.type_named(ty)).transpose()?;
        for required in [stated, expected_element] {
            if let (Some(found), Some(required)) = (common, required)
                && !self.store.is_convertible(found, required)
            {
                let is_misfit =
                    |&value: &ValueId| value != ValueId::UNSET && !self.store.is_convertible(self.ty(value), required);
                return match values.iter().position(is_misfit) {
                    Some(index) => Err(self.type_mismatch(elements[index].span, required, values[index])),
                    None => {
                        let [required, found] = [required, found].map(|ty| self.store.type_text(ty));
                        self.fail(span, format!("expected a list of `{required}`, found a list of `{found}`"))
                    }
                };
            }
            common = stated.or(common);
        }
        let Some(element_type) = common.or(expected_element) else {
            let diagnostic = self.error(span, "the type of this list is not known").help("state it, as in `[]<int>`");
            return Err(self.report(diagnostic));
        };
        let ty = self.list_type(element_type)?;
        self.list(ty, &values)
    }

    fn dag_literal(&mut self, written: &[(Expr, Option<Symbol>)]) -> Eval<ValueId> {
        if !can_be_dag_operator(&written[0].0) {
            let diagnostic = self.error(written[0].0.span, "a dag must start with a record, its operator");
            return Err(
                self.report(diagnostic.note("write a name, a class instance, `?`, `!cast` or `!getdagop` here"))
            );
        }
        let mut parts = Parts::with_capacity(2 * written.len());
        for (value, name) in written {
            parts.push(self.value(value, None)?);
            parts.push(name.map_or(ValueId::UNSET, |name| self.string(name)));
        }
        self.make(Kind::Dag, TypeId::DAG, &parts)
    }

    fn field_access(&mut self, record: ValueId, name: Name) -> Eval<ValueId> {
        let def;
        let holders = match self.kind(record) {
            Kind::Def(id) => {
                def = [id];
                &def
            }
            _ => match self.store.types.classes(self.ty(record)) {
                Some(classes) => classes,
                None => return Err(self.mismatch(name.span, "a record before the `.`", record)),
            },
        };
        let with_field = |&holder: &RecordId| Some((holder, self.store[holder].field(name.symbol)?.ty));
        let Some((holder, ty)) = holders.iter().find_map(with_field) else {
            let holders = holders.to_vec();
            return Err(self.no_such_field(name.span, name.symbol, &holders));
        };
        self.at = name.span;
        self.mention(name.span, Entity::Field(holder, name.symbol));
        self.field_of(record, name.symbol, ty)
    }

    #[cold]
    pub(super) fn no_such_field(&mut self, span: Span, name: Symbol, holders: &[RecordId]) -> Reported {
        if self.poisoned.contains(&name) {
            return Reported;
        }
        let holder = match *holders {
            [holder] => format!("`{}`", self.store.brief_name(holder)),
            _ => "this record".to_owned(),
        };
        let diagnostic = self.error(span, format!("{holder} has no field `{}`", self.text(name)));
        if let Some(advice) = self.advice_on_habit(self.text(name)) {
            return self.report(diagnostic.help(advice));
        }
        let fields = holders.iter().flat_map(|&holder| self.store.field_names(holder));
        self.report(diagnostic.suggest(self.text(name), fields))
    }

    fn bit_range(&mut self, span: Span, value: ValueId, ranges: &[Range]) -> Eval<ValueId> {
        let width = self.literal(value).map(|_| 64).or(self.store.types.width(self.ty(value)));
        let width = width.ok_or_else(|| self.mismatch(span, "bits or a known int before the `{`", value))?;
        let indices = self.bit_indices(ranges)?;
        self.require_bits_within(span, &indices, width)?;
        let bits = self.select_bits(value, indices)?;
        self.bits(&bits)
    }

    /// `a # b # c` means `a # (b # c)`, and joins lists or else strings.
    fn paste(
        &mut self,
        span: Span,
        terms: &[Expr],
        trailing: bool,
        mut expected: Option<TypeId>,
        mut bare: Bare,
    ) -> Eval<ValueId> {
        let mut values = Parts::new();
        for term in terms {
            let value = self.expression(term, expected, bare)?;
            let ty = self.known_type(term.span, value)?;
            let is_list = self.store.types.element(ty).is_some();
            if !is_list {
                (expected, bare) = (None, Bare::Text);
            } else if bare == Bare::Text && values.len() + 1 < terms.len() {
                return Err(self.mismatch(term.span, "a value that can be pasted into a string", value));
            }
            let is_pasted = values.len() + 1 < terms.len() || trailing;
            values.push(if is_pasted && !is_list { self.stringify(term.span, value)? } else { value });
        }
        if trailing && bare == Bare::Text {
            values.push(self.compose_string(false, |_, _| {})?);
        }
        self.at = span;
        if let Some(first_string) = values.iter().position(|&value| self.ty(value) == TypeId::STRING) {
            let strings =
                values.drain(first_string..).map(|value| self.stringify(span, value)).collect::<Eval<Parts>>()?;
            values.push(self.apply_from_right(Op::StrConcat, Some(TypeId::STRING), &strings)?);
        }
        self.apply_from_right(Op::ListConcat, None, &values)
    }

    fn stringify(&mut self, span: Span, value: ValueId) -> Eval<ValueId> {
        match self.ty(value) {
            TypeId::STRING => Ok(value),
            _ => self.apply_at(span, Op::Cast, TypeId::STRING, &[value]),
        }
    }
}

fn can_be_dag_operator(expr: &Expr) -> bool {
    match expr.leftmost().kind {
        ExprKind::Name(_) | ExprKind::Instance(_) | ExprKind::Unset | ExprKind::List(..) => true,
        ExprKind::Operation(operation) => matches!(operation.op, Op::Cast | Op::GetDagOperator),
        _ => false,
    }
}
