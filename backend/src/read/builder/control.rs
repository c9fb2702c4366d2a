//! Blocks, their terminators, and phis.

use tdgen_rules::{Op, Type};

use super::BodyBuilder;
use crate::ir::{Block, Value};
use crate::support::diagnostic::Result;
use crate::target::op;

impl BodyBuilder<'_, '_> {
    pub fn is_in_block(&self) -> bool {
        self.block.is_some()
    }

    pub fn start_block(&mut self, block: Block) -> Result<()> {
        if self.block.replace(block).is_some() {
            return self.fail("the block before this one does not end with a terminator");
        }
        self.function.open(block);
        self.function.layout.push(block);
        Ok(())
    }

    fn terminate(&mut self, op: Op, operands: &[Value]) -> Result<Value> {
        let Some(block) = self.block.take() else { return self.fail("this instruction is in no block") };
        let value = self.add(op, Type::VOID, operands, 0);
        self.function.close(block);
        Ok(value)
    }

    pub fn branch(&mut self, to: Block) -> Result<Value> {
        self.terminate(op::BR, &[self.function.label(to)])
    }

    pub fn branch_if(&mut self, condition: Value, then: Block, otherwise: Block) -> Result<Value> {
        self.expect(condition, Type::I1)?;
        self.terminate(op::BR_IF, &[condition, self.function.label(then), self.function.label(otherwise)])
    }

    pub fn switch(&mut self, value: Value, default: Block, cases: &[(Value, Block)]) -> Result<Value> {
        if !self.type_of(value).is_int() {
            return self.fail("a switch needs an integer");
        }
        let mut operands = vec![value, self.function.label(default)];
        let mut cases = cases.to_vec();
        cases.iter().try_for_each(|&(case, _)| self.expect(case, self.type_of(value)))?;
        let limbs = |case: Value| self.function.limbs(case).unwrap_or_default();
        cases.sort_by(|a, b| limbs(a.0).iter().rev().cmp(limbs(b.0).iter().rev()));
        if cases.iter().any(|case| limbs(case.0).is_empty())
            || cases.windows(2).any(|pair| limbs(pair[0].0) == limbs(pair[1].0))
        {
            return self.fail("the cases of a switch must be distinct integer constants");
        }
        operands.extend(cases.iter().flat_map(|&(case, to)| [case, self.function.label(to)]));
        self.terminate(op::SWITCH, &operands)
    }

    pub fn ret(&mut self, value: Option<Value>) -> Result<Value> {
        if value.map_or(Type::VOID, |value| self.type_of(value)) != self.result {
            return self.fail(format!("the function must return `{}`", self.types.show(self.result)));
        }
        self.terminate(op::RET, value.as_slice())
    }

    pub fn unreachable(&mut self) -> Result<Value> {
        self.terminate(op::UNREACHABLE, &[])
    }

    /// What starts the handling of an exception. Nothing unwinds, so an `invoke` has no edge to it.
    pub fn exception_pad(&mut self, ty: Type) -> Result<Value> {
        if ty != Type::TOKEN {
            self.check_value(ty)?;
        }
        Ok(self.function.undefined(ty))
    }

    /// `incoming` alternates between values and labels.
    pub fn phi(&mut self, ty: Type, incoming: &[Value]) -> Result<Value> {
        self.check_value(ty)?;
        incoming.iter().step_by(2).try_for_each(|&value| self.expect(value, ty))?;
        Ok(self.add(op::PHI, ty, incoming, 0))
    }
}
