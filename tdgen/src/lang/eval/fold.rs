//! Computes operators. Each function gives `None` while its operands are not known well enough.

use std::cmp::Ordering;

use super::resolve::Stage;
use super::{Eval, Evaluator};
use crate::lang::store::{Int, Kind, RecordId, Type, TypeId, ValueId};
use crate::lang::symbol::Symbol;
use crate::lang::syntax::Op;

pub type Folded = Eval<Option<ValueId>>;

/// Like `?` on an `Option`, in a function that returns [`Folded`].
macro_rules! known {
    ($option:expr) => {
        match $option {
            Some(known) => known,
            None => return Ok(None),
        }
    };
}
pub(super) use known;

impl Evaluator {
    /// The result of an operator, or the operation itself if that has to wait.
    pub(super) fn apply(&mut self, op: Op, ty: TypeId, operands: &[ValueId], stage: Stage) -> Eval<ValueId> {
        let at = self.at;
        let fold = |this: &mut Self| this.fold(op, ty, operands, stage);
        let folded = if self.in_open_branch { self.fold_in_open_branch(fold) } else { fold(self) }?;
        self.at = at;
        folded.map_or_else(|| self.make(Kind::Operation(op), ty, operands), Ok)
    }

    /// `op(a, op(b, op(c, ...)))`. Without `ty`, each step has the type of its left operand.
    pub(super) fn apply_from_right(&mut self, op: Op, ty: Option<TypeId>, operands: &[ValueId]) -> Eval<ValueId> {
        let known = operands.iter().rev().take_while(|&&operand| self.store.values.is_constant(operand)).count();
        let (waiting, end) = match self.join(op, &operands[operands.len() - known..])? {
            Some(joined) => (&operands[..operands.len() - known], joined),
            None => (&operands[..operands.len() - 1], operands[operands.len() - 1]),
        };
        let step = |right, &left| self.apply(op, ty.unwrap_or(self.ty(left)), &[left, right], Stage::InRecord);
        waiting.iter().rev().try_fold(end, step)
    }

    /// `op(op(op(a, b), c), ...)`
    pub(super) fn apply_from_left(&mut self, op: Op, ty: TypeId, operands: &[ValueId]) -> Eval<ValueId> {
        let known = operands.iter().take_while(|&&operand| self.store.values.is_constant(operand)).count();
        let (start, waiting) = match self.join(op, &operands[..known])? {
            Some(joined) => (joined, &operands[known..]),
            None => (operands[0], &operands[1..]),
        };
        waiting.iter().try_fold(start, |left, &right| self.apply(op, ty, &[left, right], Stage::InRecord))
    }

    /// Concatenates any number of operands at once, as two at a time would take quadratic time and space.
    fn join(&mut self, op: Op, operands: &[ValueId]) -> Folded {
        match op {
            _ if operands.len() < 2 => Ok(None),
            Op::StrConcat => self.concat_strings(operands),
            Op::ListConcat => self.concat_lists(operands, self.ty(operands[0])),
            Op::Con => self.concat_dags(operands),
            _ => Ok(None),
        }
    }

    #[inline]
    fn fold(&mut self, op: Op, ty: TypeId, operands: &[ValueId], stage: Stage) -> Folded {
        let first = operands[0];
        match op {
            Op::Add | Op::Sub | Op::Mul | Op::Div | Op::And | Op::Or | Op::Xor | Op::Shl | Op::Sra | Op::Srl => {
                self.arithmetic(op, known!(self.number(first)), known!(self.number(operands[1])))
            }
            Op::Not => Ok(self.number(first).map(|number| self.int(number == 0))),
            Op::Log2 => match known!(self.number(first)) {
                number @ 1.. => Ok(Some(self.int(number.ilog2()))),
                number => self.fail(self.at, format!("`!logtwo` needs a positive number, not {number}")),
            },
            Op::Eq => Ok(self.equal(first, operands[1]).map(ValueId::bit)),
            Op::Ne => Ok(self.equal(first, operands[1]).map(|equal| ValueId::bit(!equal))),
            Op::Lt => self.compare(first, operands[1], Ordering::is_lt),
            Op::Le => self.compare(first, operands[1], Ordering::is_le),
            Op::Gt => self.compare(first, operands[1], Ordering::is_gt),
            Op::Ge => self.compare(first, operands[1], Ordering::is_ge),
            Op::If => Ok(self.number(first).map(|condition| operands[if condition != 0 { 1 } else { 2 }])),
            Op::Cond => self.cond(ty, operands),
            Op::Cast => self.cast(first, ty, stage),
            Op::IsA => Ok(self.is_a(first, self.ty(operands[1])).map(|is_a| self.int(is_a))),
            Op::Exists => Ok(self.exists(first, self.ty(operands[1]), stage).map(|exists| self.int(exists))),
            Op::Instances if stage == Stage::InRecord => Ok(None),
            Op::Instances => self.instances_of(first, self.ty(operands[1]), ty),
            Op::Initialized => Ok(self.store.values.is_constant(first).then(|| self.int(first != ValueId::UNSET))),
            Op::StrConcat | Op::ListConcat | Op::Con => self.join(op, operands),
            Op::Size => Ok(self.size(first).map(|size| self.int(size as i64))),
            Op::Empty => Ok(self.size(first).map(|size| self.int(size == 0))),

            Op::Repr => self.repr(first),
            Op::Interleave => self.interleave(first, operands[1]),
            Op::Substr => self.substring(first, operands[1], operands[2]),
            Op::Find => self.find(first, operands[1], operands[2]),
            Op::Subst => self.subst(first, operands[1], operands[2], ty),
            Op::Match => self.matches(first, operands[1]),
            Op::ToLower => self.change_case(first, str::make_ascii_lowercase),
            Op::ToUpper => self.change_case(first, str::make_ascii_uppercase),

            Op::Head | Op::Tail => self.head_or_tail(op, first),
            Op::Element => Ok(self.element(first, operands[1])),
            Op::Slice => self.slice(first, operands[1]),
            Op::Through => self.through(known!(self.literal(first)), known!(self.literal(operands[1]))).map(Some),
            Op::Range => self.range(first, operands[1], operands[2]),
            Op::ListSplat => self.splat(first, operands[1]),
            Op::ListRemove => self.remove(first, operands[1]),
            Op::ListFlatten => self.flatten(first),
            Op::Foreach => self.foreach(operands, ty, stage.nested()),
            Op::Filter => self.filter(operands, ty, stage.nested()),
            Op::Foldl => self.foldl(operands, stage.nested()),

            Op::Dag => self.build_dag(first, operands[1], operands[2]),
            Op::GetDagOperator | Op::GetDagOperatorName | Op::GetDagArg | Op::GetDagName => {
                self.read_dag(op, ty, operands)
            }
            Op::SetDagOperator | Op::SetDagOperatorName | Op::SetDagArg | Op::SetDagName => self.edit_dag(op, operands),
        }
    }

    #[inline]
    pub(super) fn number(&self, value: ValueId) -> Option<i64> {
        self.store.values.number(value)
    }

    /// The number, only if it is an `int`: where an index or count is due, bits do not serve.
    pub(super) fn literal(&self, value: ValueId) -> Option<i64> {
        if let Kind::Int(Int(number)) = self.kind(value) { Some(number) } else { None }
    }

    fn arithmetic(&mut self, op: Op, left: i64, right: i64) -> Folded {
        let result = match op {
            Op::Add => left.wrapping_add(right),
            Op::Sub => left.wrapping_sub(right),
            Op::Mul => left.wrapping_mul(right),
            Op::And => left & right,
            Op::Or => left | right,
            Op::Xor => left ^ right,
            Op::Div => match left.checked_div(right) {
                Some(quotient) => quotient,
                None if right == 0 => return self.fail(self.at, "division by zero"),
                None => return self.fail(self.at, format!("{left} divided by -1 does not fit in 64 bits")),
            },
            _ if !(0..64).contains(&right) => {
                return self.fail(self.at, format!("cannot shift by {right}: the count must be from 0 to 63"));
            }
            Op::Shl => left << right,
            Op::Sra => left >> right,
            _ => (left.cast_unsigned() >> right).cast_signed(),
        };
        Ok(Some(self.int(result)))
    }

    fn compare(&mut self, left: ValueId, right: ValueId, holds: fn(Ordering) -> bool) -> Folded {
        let order = match self.number(left) {
            Some(left) => left.cmp(&known!(self.number(right))),
            None => {
                let left = known!(self.text_to_scan(left)?);
                self.text(left).cmp(known!(self.store.text(right)))
            }
        };
        Ok(Some(ValueId::bit(holds(order))))
    }

    pub(super) fn equal(&self, left: ValueId, right: ValueId) -> Option<bool> {
        match (self.kind(left), self.kind(right)) {
            (Kind::Def(left), Kind::Def(right)) => Some(left == right),
            (Kind::String(left) | Kind::Code(left), Kind::String(right) | Kind::Code(right)) => Some(left == right),
            _ => Some(self.number(left)? == self.number(right)?),
        }
    }

    fn size(&self, value: ValueId) -> Option<usize> {
        match self.kind(value) {
            Kind::List => Some(self.store.values.parts(value).len()),
            Kind::Dag => Some(self.store.values.parts(value).len() / 2 - 1),
            _ => self.store.text(value).map(str::len),
        }
    }

    fn cond(&mut self, ty: TypeId, cases: &[ValueId]) -> Folded {
        for case in cases.chunks(2) {
            if known!(self.number(case[0])) != 0 {
                return self.coerce(case[1], ty)?.map(Some).ok_or_else(|| self.type_mismatch(self.at, ty, case[1]));
            }
        }
        self.fail(self.at, "no condition of this `!cond` holds")
    }

    /// The def of this name, which may be the one being completed.
    fn def_named(&mut self, name: Symbol, stage: Stage) -> Option<ValueId> {
        if let Some(&def) = self.store.defs.get(&name) {
            return Some(self.store[def].value);
        }
        let own = self.completing.filter(|_| stage == Stage::Final)?;
        (self.store.values.symbol(self.store[own].name) == Some(name)).then(|| self.store[own].value)
    }

    fn cast(&mut self, value: ValueId, ty: TypeId, stage: Stage) -> Folded {
        match (self.kind(value), &self.store.types[ty]) {
            (Kind::Def(def), Type::String) => Ok(Some(self.string(known!(self.name_symbol(def))))),
            (Kind::Int(_) | Kind::Bit(_) | Kind::Bits, Type::String) => {
                let number = known!(self.number(value));
                self.compose_string(false, |_, out| out.push_str(itoa::Buffer::new().format(number))).map(Some)
            }
            (Kind::String(name) | Kind::Code(name), Type::Record(_)) => match self.def_named(name, stage) {
                Some(def) if self.store.is_subtype(self.ty(def), ty) => Ok(Some(def)),
                Some(def) => Err(self.type_mismatch(self.at, ty, def)),
                None if stage != Stage::Final => Ok(None),
                None if self.poisoned.contains(&name) => Err(super::Reported),
                None => {
                    let diagnostic = self.error(self.at, format!("there is no def named `{}`", self.text(name)));
                    let known = self.store.defs.keys().map(|&def| self.text(def));
                    Err(self.report(diagnostic.suggest(self.text(name), known)))
                }
            },
            _ => self.convert(value, ty),
        }
    }

    fn name_symbol(&self, def: RecordId) -> Option<Symbol> {
        self.store.values.symbol(self.store[def].name)
    }

    fn is_a(&self, value: ValueId, ty: TypeId) -> Option<bool> {
        if value == ValueId::UNSET {
            return None;
        }
        let convertible = self.store.is_convertible(self.ty(value), ty);
        let settled = convertible || self.store.types.classes(ty).is_none() || self.store.values.is_constant(value);
        settled.then_some(convertible)
    }

    fn exists(&mut self, name: ValueId, ty: TypeId, stage: Stage) -> Option<bool> {
        match self.def_named(self.store.values.symbol(name)?, stage) {
            Some(def) => Some(self.store.is_subtype(self.ty(def), ty)),
            None => (stage == Stage::Final).then_some(false),
        }
    }

    /// `record.name`, whose type is `ty`.
    pub(super) fn field_of(&mut self, record: ValueId, name: Symbol, ty: TypeId) -> Eval<ValueId> {
        let mut ty = ty;
        if let Kind::Def(def) = self.kind(record) {
            if self.completing == Some(def) {
                let advice = format!("write just `{}`", self.text(name));
                let diagnostic = self.error(self.at, "a def cannot read a field through its own name").help(advice);
                return Err(self.report(diagnostic));
            }
            match self.store[def].field(name) {
                Some(field) if self.store.values.is_constant(field.value) => return Ok(field.value),
                Some(field) => ty = field.ty,
                None => return Err(self.no_such_field(self.at, name, &[def])),
            }
        }
        self.make(Kind::FieldOf(name), ty, &[record])
    }
}
