//! Recursive classes whose test for the end is not known when their arguments are.
//!
//! llvm-tblgen makes `Class<...>` into a def as soon as its arguments are known, even in a branch that a field will
//! rule out later, and the numbers of anonymous defs show that. So we do the same. Where it fails, a file has no
//! numbering to keep: it is evaluated again, and such instances wait until their branch is chosen.

use super::fold::{Folded, known};
use super::resolve::Resolver;
use super::{Eval, Evaluator, Parts};
use crate::lang::store::{Traits, ValueId};
use crate::lang::syntax::Op;

/// When a class's instance of itself is made, if it is in a branch that is not chosen yet.
#[derive(Clone, Copy, PartialEq)]
pub enum Recursion {
    Eager,
    /// Eager evaluation failed in such a branch, and has stopped.
    RanAway,
    Lazy,
}

impl Evaluator {
    /// Runs `work` on those operands of `operation` that may turn out to be needless.
    pub(super) fn in_branches<T>(&mut self, operation: ValueId, work: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        if !self.store.values.has(operation, Traits::RECURSIVE) {
            return work(self);
        }
        if self.recursion == Recursion::Lazy {
            return self.with_waiting(true, work);
        }
        work(self).inspect_err(|_| {
            self.recursion = Recursion::RanAway;
            self.halted = true;
        })
    }

    /// The result of an operation with branches, if what decides between them is known by now. `first` is its first
    /// operand, resolved.
    pub(super) fn resolve_lazily(&mut self, operation: ValueId, op: Op, first: ValueId, resolver: &Resolver) -> Folded {
        known!(self.store.values.has(operation, Traits::RECURSIVE).then_some(()));
        let operands = Parts::from_slice(self.store.values.parts(operation));
        let ty = self.ty(operation);
        match op {
            Op::Cond => {
                for case in operands.chunks(2) {
                    let condition = self.resolve(case[0], resolver)?;
                    if known!(self.number(condition)) != 0 {
                        let chosen = [condition, self.resolve(case[1], resolver)?];
                        return self.apply(op, ty, &chosen, resolver.stage).map(Some);
                    }
                }
                Ok(None)
            }
            Op::And | Op::Or if known!(self.number(first)) != if op == Op::And { 0 } else { -1 } => {
                let both = [first, self.resolve(operands[1], resolver)?];
                self.apply(op, ty, &both, resolver.stage).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Runs `work`, in which recursive instances wait or do not.
    pub(super) fn with_waiting<T>(&mut self, waits: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.in_open_branch, waits);
        let result = work(self);
        self.in_open_branch = outer;
        result
    }

    /// Past the end of a recursion an operator may well fail, as a division by zero does. It then stays as it is,
    /// which is an error only if its branch is chosen.
    pub(super) fn fold_in_open_branch(&mut self, fold: impl FnOnce(&mut Self) -> Folded) -> Folded {
        let (reported, errors) = (self.diagnostics.len(), self.errors);
        let folded = fold(self);
        if folded.is_ok() || self.halted {
            return folded;
        }
        self.diagnostics.truncate(reported);
        self.errors = errors;
        Ok(None)
    }
}
