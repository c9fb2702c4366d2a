//! Operators on dags. A dag's parts are its operator and its arguments, each followed by its name.

use super::fold::{Folded, known};
use super::{Eval, Evaluator, Parts};
use crate::lang::limits::LIST_LENGTH;
use crate::lang::store::{Int, Kind, TypeId, ValueId};
use crate::lang::syntax::Op;

impl Evaluator {
    fn dag_parts(&self, dag: ValueId) -> Option<&[ValueId]> {
        self.store.values.parts_of(Kind::Dag, dag)
    }

    fn is_name(&self, value: ValueId) -> bool {
        matches!(self.kind(value), Kind::Unset | Kind::String(_) | Kind::Code(_))
    }

    fn dag(&mut self, parts: &[ValueId]) -> Folded {
        self.within(LIST_LENGTH, parts.len() / 2 - 1)?;
        self.make(Kind::Dag, TypeId::DAG, parts).map(Some)
    }

    pub(super) fn build_dag(&mut self, operator: ValueId, arguments: ValueId, names: ValueId) -> Folded {
        let count = known!(self.elements(arguments).or(self.elements(names))).len();
        let fits = |list| list == ValueId::UNSET || self.elements(list).is_some_and(|list| list.len() == count);
        known!((fits(arguments) && fits(names)).then_some(()));
        let mut parts = Parts::from_slice(&[operator, ValueId::UNSET]);
        for index in 0..count {
            let [argument, name] = [arguments, names].map(|list| self.elements(list).map_or(list, |list| list[index]));
            parts.extend([argument, known!(self.is_name(name).then_some(name))]);
        }
        self.dag(&parts)
    }

    /// The operator, and its name, are the first that are not `?`.
    pub(super) fn concat_dags(&mut self, dags: &[ValueId]) -> Folded {
        let is_ready = |&dag: &ValueId| {
            matches!(self.dag_parts(dag).map(|parts| self.kind(parts[0])), Some(Kind::Def(_) | Kind::Unset))
        };
        known!(dags.iter().all(is_ready).then_some(()));
        let mut joined = Parts::from_elem(ValueId::UNSET, 2);
        for &dag in dags {
            let parts = self.store.values.parts(dag);
            for index in 0..2 {
                if joined[index] == ValueId::UNSET {
                    joined[index] = parts[index];
                }
            }
            if parts[0] != joined[0] && parts[0] != ValueId::UNSET {
                let [one, other] = [joined[0], parts[0]].map(|operator| self.store.brief(operator));
                return self
                    .fail(self.at, format!("`!con` needs dags with the same operator, not `{one}` and `{other}`"));
            }
            joined.extend_from_slice(&parts[2..]);
            self.within(LIST_LENGTH, joined.len() / 2 - 1)?;
        }
        self.dag(&joined)
    }

    /// Where among the parts of `dag` is the argument with this index or name.
    fn argument_position(&mut self, dag: ValueId, key: ValueId) -> Eval<Option<usize>> {
        let arguments = self.store.values.parts(dag)[2..].chunks(2);
        let index = match self.kind(key) {
            Kind::Int(Int(index)) => usize::try_from(index).ok().filter(|&index| index < arguments.len()),
            Kind::String(name) | Kind::Code(name) => {
                arguments.map(|argument| self.store.values.symbol(argument[1])).position(|other| other == Some(name))
            }
            _ => return Ok(None),
        };
        match index {
            Some(index) => Ok(Some(2 + 2 * index)),
            None => {
                self.fail(self.at, format!("`{}` has no argument {}", self.store.brief(dag), self.store.brief(key)))
            }
        }
    }

    pub(super) fn read_dag(&mut self, op: Op, ty: TypeId, operands: &[ValueId]) -> Folded {
        let dag = operands[0];
        let operator = known!(self.dag_parts(dag))[0];
        match op {
            Op::GetDagOperator if self.store.is_subtype(self.ty(operator), ty) => Ok(Some(operator)),
            Op::GetDagOperator => Err(self.type_mismatch(self.at, ty, operator)),
            Op::GetDagOperatorName => Ok(Some(self.part(dag, 1))),
            Op::GetDagName => Ok(self.argument_position(dag, operands[1])?.map(|at| self.part(dag, at + 1))),
            _ => {
                let position = known!(self.argument_position(dag, operands[1])?);
                let argument = self.part(dag, position);
                Ok(Some(if self.store.is_convertible(self.ty(argument), ty) { argument } else { ValueId::UNSET }))
            }
        }
    }

    pub(super) fn edit_dag(&mut self, op: Op, operands: &[ValueId]) -> Folded {
        let (dag, new) = (operands[0], operands[operands.len() - 1]);
        let mut parts = Parts::from_slice(known!(self.dag_parts(dag)));
        match op {
            Op::SetDagOperator if matches!(self.kind(new), Kind::Def(_)) => {
                parts[..2].copy_from_slice(&[new, ValueId::UNSET])
            }
            Op::SetDagOperatorName if self.store.text(new).is_some() => parts[1] = new,
            Op::SetDagArg => parts[known!(self.argument_position(dag, operands[1])?)] = new,
            // llvm-tblgen does not wait for the name: one that is not known yet clears it.
            Op::SetDagName => {
                let position = known!(self.argument_position(dag, operands[1])?);
                parts[position + 1] = if self.is_name(new) { new } else { ValueId::UNSET };
            }
            _ => return Ok(None),
        }
        self.dag(&parts)
    }
}
