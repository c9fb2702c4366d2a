//! The typing rules of the bang operators.

use std::ops::RangeInclusive;

use super::scope::Scope;
use super::{Eval, Evaluator, Parts};
use crate::lang::index::Namespace;
use crate::lang::source::Span;
use crate::lang::store::{Kind, Type, TypeId, ValueId};
use crate::lang::syntax::Op;
use crate::lang::syntax::ast::{Expr, ExprKind, Name, Operation, TypeKind, TypeName};

const INT: TypeId = TypeId::INT;
const STRING: TypeId = TypeId::STRING;
const DAG: TypeId = TypeId::DAG;

/// An operator's type, and its operands as folding wants them.
type Typed = Eval<(TypeId, Parts)>;

/// These take any number of operands, and nest to the right.
fn is_associative(op: Op) -> bool {
    matches!(op, Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor | Op::StrConcat | Op::ListConcat | Op::Con)
}

fn operand_counts(op: Op) -> RangeInclusive<usize> {
    use Op::*;
    match op {
        _ if is_associative(op) || op == Cond => 2..=usize::MAX,
        Instances => 0..=1,
        Not | Log2 | Cast | IsA | Exists | Initialized | Repr | ToLower | ToUpper | Size | Empty | Head | Tail
        | ListFlatten | GetDagOperator | GetDagOperatorName => 1..=1,
        Range => 1..=3,
        Substr | Find => 2..=3,
        If | Subst | Foreach | Filter | Dag | SetDagArg | SetDagName => 3..=3,
        Foldl => 5..=5,
        _ => 2..=2,
    }
}

impl Evaluator {
    pub(super) fn operation(&mut self, span: Span, operation: &Operation, expected: Option<TypeId>) -> Eval<ValueId> {
        let op = operation.op;
        let stated = self.check_form(span, operation)?;
        let (ty, operands) = self.type_operation(span, op, stated, operation.operands, expected)?;
        if !is_associative(op) {
            return self.apply_at(span, op, ty, &operands);
        }
        self.at = span;
        self.apply_from_right(op, Some(ty), &operands)
    }

    /// Checks the number of operands and the presence of `<type>`, and returns that type.
    fn check_form(&mut self, span: Span, &Operation { op, ty, operands }: &Operation) -> Eval<TypeId> {
        let (name, counts) = (op.name(), operand_counts(op));
        if !counts.contains(&operands.len()) {
            let wanted = match counts.into_inner() {
                (1, 1) => "1 operand".to_owned(),
                (least, usize::MAX) => format!("{least} or more operands"),
                (least, most) if least == most => format!("{least} operands"),
                (least, most) => format!("{least} to {most} operands"),
            };
            return self.fail(span, format!("`!{name}` takes {wanted}, not {}", operands.len()));
        }
        let needs_type = matches!(op, Op::Cast | Op::IsA | Op::Exists | Op::Instances | Op::GetDagArg);
        match ty {
            Some(&TypeName { kind: TypeKind::Code, span }) => {
                self.fail(span, format!("`!{name}` cannot take the type `code`; write `string`"))
            }
            Some(ty) if needs_type || op == Op::GetDagOperator => self.type_named(ty),
            Some(ty) => self.fail(ty.span, format!("`!{name}` takes no type")),
            None if needs_type => self.fail(span, format!("`!{name}` needs a type, as in `!{name}<T>(...)`")),
            None => Ok(TypeId::ANY_RECORD),
        }
    }

    fn type_operation(&mut self, span: Span, op: Op, stated: TypeId, args: &[Expr], expected: Option<TypeId>) -> Typed {
        use Op::*;
        let (ty, operands) = match op {
            Add | Sub | Mul | Div | And | Or | Xor | Shl | Sra | Srl => (INT, self.operands_like(args, &[INT])?),
            StrConcat => (STRING, self.operands_like(args, &[STRING])?),
            Match => (TypeId::BIT, self.operands_like(args, &[STRING])?),
            Con => (DAG, self.operands_like(args, &[DAG])?),
            SetDagOperator => (DAG, self.operands_like(args, &[DAG, TypeId::ANY_RECORD])?),
            SetDagOperatorName => (DAG, self.operands_like(args, &[DAG, STRING])?),
            GetDagName => (STRING, self.operands_like(args, &[DAG, INT])?),
            GetDagArg => {
                let dag = self.operands_like(&args[..1], &[DAG])?[0];
                (stated, Parts::from_slice(&[dag, self.comparable(&args[1], false)?]))
            }
            Eq | Ne | Lt | Le | Gt | Ge => {
                let left = self.comparable(&args[0], matches!(op, Eq | Ne))?;
                (TypeId::BIT, Parts::from_slice(&[left, self.operands_like(&args[1..], &[self.ty(left)])?[0]]))
            }
            Interleave => {
                let joinable =
                    |this: &Self, ty| ty == TypeId::STRING_LIST || this.store.is_convertible(ty, TypeId::INT_LIST);
                let list = self.operand_that(&args[0], "a list of strings or numbers", joinable)?;
                (STRING, Parts::from_slice(&[list, self.operand_of(&args[1], STRING)?]))
            }
            Substr | Find => self.type_search(op, args)?,
            ListSplat => {
                let value = self.operand_that(&args[0], "a value with a type", |_, _| true)?;
                let count = self.operand_of(&args[1], INT)?;
                (self.list_type(self.ty(value))?, Parts::from_slice(&[value, count]))
            }
            // The rest may stand where another type is expected, as the start of `!head(list).field` does.
            ListConcat | ListRemove => return self.type_lists(args, expected),
            If | Cond => return self.type_choice(span, op, args, expected),
            Foreach | Filter => return self.type_mapping(span, op, args, expected),
            Foldl => return self.type_foldl(args),
            Range => return Ok((TypeId::INT_LIST, self.range_operands(span, args)?)),
            Subst | Dag | SetDagArg | SetDagName => return self.type_ternary(span, op, args, expected),
            IsA | Exists | Instances => return self.type_query(span, op, stated, args),
            _ => return self.type_unary(op, stated, &args[0]),
        };
        match expected {
            Some(expected) if !self.store.is_convertible(ty, expected) => {
                let [expected, ty] = [expected, ty].map(|ty| self.store.type_text(ty));
                self.fail(span, format!("expected a value of type `{expected}`, but `!{}` gives `{ty}`", op.name()))
            }
            _ => Ok((ty, operands)),
        }
    }

    /// Operands that have a type in common with `types`, the last of which repeats.
    fn operands_like(&mut self, args: &[Expr], types: &[TypeId]) -> Eval<Parts> {
        let operand = |(index, arg): (usize, &Expr)| {
            let ty = types[index.min(types.len() - 1)];
            let value = self.value(arg, Some(ty))?;
            self.known_type(arg.span, value)?;
            self.unify(Some(ty), arg.span, value).map(|_| value)
        };
        args.iter().enumerate().map(operand).collect()
    }

    fn operand_that(&mut self, arg: &Expr, what: &str, fits: impl Fn(&Self, TypeId) -> bool) -> Eval<ValueId> {
        let value = self.value(arg, None)?;
        if value != ValueId::UNSET && fits(self, self.ty(value)) {
            Ok(value)
        } else {
            Err(self.mismatch(arg.span, what, value))
        }
    }

    fn operand_of(&mut self, arg: &Expr, ty: TypeId) -> Eval<ValueId> {
        let value = self.value(arg, None)?;
        if self.ty(value) == ty { Ok(value) } else { Err(self.type_mismatch(arg.span, ty, value)) }
    }

    fn list_operand(&mut self, arg: &Expr) -> Eval<(ValueId, TypeId)> {
        let list = self.value(arg, None)?;
        let element = self.store.types.element(self.ty(list)).ok_or_else(|| self.mismatch(arg.span, "a list", list))?;
        Ok((list, element))
    }

    fn comparable(&mut self, arg: &Expr, or_record: bool) -> Eval<ValueId> {
        let what = if or_record { "a number, string or record" } else { "a number or string" };
        self.operand_that(arg, what, |this, ty| match this.store.types[ty] {
            Type::Record(_) => or_record,
            Type::List(_) | Type::Dag => false,
            _ => true,
        })
    }

    fn type_unary(&mut self, op: Op, stated: TypeId, arg: &Expr) -> Typed {
        let (ty, operand) = match op {
            Op::Size | Op::Empty => {
                let sized = |this: &Self, ty| matches!(this.store.types[ty], Type::List(_) | Type::String | Type::Dag);
                (INT, self.operand_that(arg, "a list, string or dag", sized)?)
            }
            Op::Head | Op::Tail | Op::ListFlatten => match self.list_operand(arg)? {
                (list, _) if matches!(self.elements(list), Some([] | [ValueId::UNSET, ..])) => {
                    return Err(self.mismatch(arg.span, "a list that starts with a value", list));
                }
                (list, element) if op == Op::Head => (element, list),
                (list, element) if op == Op::ListFlatten && self.store.types.element(element).is_some() => {
                    (self.elements(list).map_or(element, |lists| self.ty(lists[0])), list)
                }
                (list, _) => (self.ty(list), list),
            },
            Op::Cast | Op::GetDagOperator => (stated, self.value(arg, None)?),
            Op::Not | Op::Log2 | Op::Initialized => (INT, self.value(arg, None)?),
            _ => (STRING, self.value(arg, None)?),
        };
        Ok((ty, Parts::from_slice(&[operand])))
    }

    fn type_query(&mut self, span: Span, op: Op, stated: TypeId, args: &[Expr]) -> Typed {
        let operand = match args {
            [arg] if op == Op::IsA => self.value(arg, None)?,
            [arg] => self.operand_of(arg, STRING)?,
            _ => self.compose_string(false, |_, out| out.push_str(".*"))?,
        };
        let ty = match op {
            Op::Instances if self.store.types.classes(stated).is_none() => {
                return self.fail(span, format!("`!instances` needs a class, not `{}`", self.store.type_text(stated)));
            }
            Op::Instances => self.list_type(stated)?,
            _ => INT,
        };
        Ok((ty, Parts::from_slice(&[operand, self.store.values.leaf(Kind::TypeOperand, stated, 1)])))
    }

    fn type_search(&mut self, op: Op, args: &[Expr]) -> Typed {
        let (ty, second, default) = if op == Op::Substr { (STRING, INT, i64::MAX) } else { (INT, STRING, 0) };
        let mut operands = Parts::new();
        for (arg, wanted) in args.iter().zip([STRING, second, INT]) {
            match self.value(arg, None)? {
                value if value == ValueId::UNSET || self.ty(value) == wanted => operands.push(value),
                value => return Err(self.type_mismatch(arg.span, wanted, value)),
            }
        }
        operands.resize(3, self.int(default));
        Ok((ty, operands))
    }

    fn range_operands(&mut self, span: Span, args: &[Expr]) -> Eval<Parts> {
        let mut operands = Parts::new();
        if let [arg] = args {
            let countable = |this: &Self, ty| ty == INT || this.store.types.element(ty).is_some();
            let end = self.operand_that(arg, "an int or a list", countable)?;
            operands.push(self.int(0));
            operands.push(if self.ty(end) == INT { end } else { self.apply_at(span, Op::Size, INT, &[end])? });
        } else {
            operands = args.iter().map(|arg| self.operand_of(arg, INT)).collect::<Eval<_>>()?;
        }
        operands.resize(3, self.int(1));
        Ok(operands)
    }

    fn type_lists(&mut self, args: &[Expr], expected: Option<TypeId>) -> Typed {
        let (mut ty, mut operands) = (expected, Parts::new());
        for arg in args {
            let list = self.value(arg, ty)?;
            if self.store.types.element(self.ty(list)).is_none() {
                return Err(self.mismatch(arg.span, "a list", list));
            }
            ty = self.unify(ty, arg.span, list)?;
            operands.push(list);
        }
        Ok((ty.expect("the operands were counted"), operands))
    }

    fn type_choice(&mut self, span: Span, op: Op, args: &[Expr], expected: Option<TypeId>) -> Typed {
        let (mut ty, mut operands) = (None, Parts::new());
        for (index, arg) in args.iter().enumerate() {
            let is_condition = if op == Op::If { index == 0 } else { index % 2 == 0 };
            let value = self.value(arg, expected.filter(|_| !is_condition))?;
            if !is_condition {
                ty = self.unify(ty, arg.span, value)?;
            }
            operands.push(value);
        }
        match ty {
            Some(ty) => Ok((ty, operands)),
            None => self.fail(span, format!("this `!{}` has no type, as each of its results is `?`", op.name())),
        }
    }

    fn type_ternary(&mut self, span: Span, op: Op, args: &[Expr], expected: Option<TypeId>) -> Typed {
        let expected = expected.filter(|_| op == Op::Subst);
        let operands = [self.value(&args[0], None)?, self.value(&args[1], expected)?, self.value(&args[2], expected)?];
        let require = |this: &mut Self, index: usize, what: &str, fits: bool| match fits {
            false if operands[index] != ValueId::UNSET => Err(this.mismatch(args[index].span, what, operands[index])),
            _ => Ok(()),
        };
        let types = operands.map(|operand| self.ty(operand));
        match op {
            Op::Subst => return Ok((self.known_type(args[2].span, operands[2])?, Parts::from_slice(&operands))),
            Op::Dag if operands[1..] == [ValueId::UNSET; 2] => {
                return self.fail(span, "`!dag` needs its arguments or their names");
            }
            Op::Dag => {
                require(self, 1, "a list", self.store.types.element(types[1]).is_some())?;
                require(self, 2, "a list of strings", types[2] == TypeId::STRING_LIST)?;
            }
            _ => {
                self.known_type(args[1].span, operands[1])?;
                require(self, 1, "an index or a name", matches!(types[1], INT | STRING))?;
                require(self, 2, "a string", op == Op::SetDagArg || types[2] == STRING)?;
            }
        }
        Ok((DAG, Parts::from_slice(&operands)))
    }

    /// Evaluates `body` with new variables in scope, and returns their names and its value.
    fn bind(&mut self, variables: &[(&Expr, TypeId)], body: &Expr, expected: Option<TypeId>) -> Eval<(Parts, ValueId)> {
        let outer = self.operator_variables.len();
        let declare = |&(expr, ty): &(&Expr, TypeId)| {
            let ExprKind::Name(symbol) = expr.kind else {
                return self.fail(expr.span, "expected a name for the operator's variable");
            };
            if self.is_current_field(symbol) || self.operator_variables.iter().any(|&(name, _)| name == symbol) {
                return Err(self.already_defined(Name { symbol, span: expr.span }, None));
            }
            let variable = self.variable(symbol, ty);
            self.declare_variable(Namespace::Operators, Name { symbol, span: expr.span }, variable);
            self.operator_variables.push((symbol, variable));
            Ok(self.string(symbol))
        };
        let result =
            variables.iter().map(declare).collect::<Eval<Parts>>().and_then(|names| {
                Ok((names, self.in_scope(Scope::of(self.current), |this| this.value(body, expected))?))
            });
        self.operator_variables.truncate(outer);
        result
    }

    fn type_mapping(&mut self, span: Span, op: Op, args: &[Expr], expected: Option<TypeId>) -> Typed {
        let source = self.value(&args[1], None)?;
        let over_dag = op == Op::Foreach && self.ty(source) == DAG;
        let element = if over_dag { Some(DAG) } else { self.store.types.element(self.ty(source)) };
        let element = element.ok_or_else(|| self.mismatch(args[1].span, "a list", source))?;
        let expected_element = expected.and_then(|ty| self.store.types.element(ty));
        if let Some(expected) = expected.filter(|&ty| if over_dag { ty != DAG } else { expected_element.is_none() }) {
            let (expected, found) = (self.store.type_text(expected), if over_dag { "dag" } else { "list" });
            return self
                .fail(span, format!("expected a value of type `{expected}`, but `!{}` gives a {found}", op.name()));
        }
        let expected_body = expected_element.map(|ty| if op == Op::Filter { INT } else { ty });
        let (names, body) = self.bind(&[(&args[0], element)], &args[2], expected_body)?;
        let ty = match op {
            Op::Foreach if !over_dag => self.known_type(args[2].span, body).and_then(|ty| self.list_type(ty))?,
            _ => self.ty(source),
        };
        Ok((ty, Parts::from_slice(&[names[0], source, body])))
    }

    fn type_foldl(&mut self, args: &[Expr]) -> Typed {
        let start = self.value(&args[0], None)?;
        let ty = self.known_type(args[0].span, start)?;
        let (list, element) = self.list_operand(&args[1])?;
        let (names, body) = self.bind(&[(&args[2], ty), (&args[3], element)], &args[4], None)?;
        if self.ty(body) != ty {
            return Err(self.type_mismatch(args[4].span, ty, body));
        }
        Ok((ty, Parts::from_slice(&[start, list, names[0], names[1], body])))
    }
}
