//! Moves the operands of inline assembly into the registers that their constraints name.

use smallvec::SmallVec;
use tdgen_rules::actions::bits;
use tdgen_rules::{Machine, Type};

use crate::ir::{Constraint, Value};
use crate::legalize::Legalizer;
use crate::nvptx::select::address;
use crate::support::diagnostic::Result;
use crate::target::op;

impl Legalizer<'_, '_, '_> {
    pub(super) fn lower_assembly(&mut self, value: Value) -> Result<Value> {
        let (inst, results) = (self.function[value], self.result_types_of(value));
        let mut constraints = std::mem::take(&mut self.function.asms[inst.data as usize].constraints);
        let output = |constraint: &Constraint| if let Constraint::Output(ty) = *constraint { Some(ty) } else { None };
        let outputs: SmallVec<[Type; 8]> = constraints.iter().filter_map(output).collect();
        let mut operands = self.function.copy_operands(value);
        for (operand, constraint) in
            operands.iter_mut().zip(constraints.iter_mut().filter(|each| output(each).is_none()))
        {
            let immediate = self.immediate(*operand);
            if let Constraint::ImmediateOrInput(ty) = *constraint {
                *constraint = if immediate.is_some() { Constraint::Immediate } else { Constraint::Input(ty) };
            }
            *operand = match (*constraint, immediate) {
                (Constraint::Input(ty), _) => self.fit(*operand, ty, true)?,
                (Constraint::Tied(index), _) => self.fit(*operand, outputs[index as usize], true)?,
                (Constraint::Immediate, Some(immediate)) => immediate,
                (Constraint::Memory, _) => *operand,
                _ => return inst.position.fail("an operand of this inline assembly must be a constant"),
            };
        }
        self.function.asms[inst.data as usize].constraints = constraints;
        let fits =
            |(&output, &result): (&Type, &Type)| output.bits() == result.bits() && self.target.is_register(result);
        if outputs.iter().zip(&results).all(fits) {
            self.function.set_operands(value, &operands);
            return Ok(self.emit_unchanged(value));
        }
        let assembly = self.function.create_with_results(op::INLINE_ASM, &outputs, &operands, inst.data);
        self.function.place(assembly);
        let converted = self.function.results(assembly).zip(results).map(|(output, ty)| self.fit(output, ty, false));
        let converted = converted.collect::<Result<SmallVec<[Value; 8]>>>()?;
        Ok(if let [only] = converted[..] { only } else { self.compose(Type::TUPLE, &converted) })
    }

    /// A number of up to 64 bits, or a symbol with any offset.
    fn immediate(&mut self, value: Value) -> Option<Value> {
        if let Some([low, high @ ..]) = self.function.limbs(value).filter(|_| self.type_of(value).bits() > 64) {
            let (low, is_small) = (*low, high.iter().all(|&limb| limb == (*low as i64 >> 63) as u64));
            return is_small.then(|| self.function.small_constant(Type::I64, low));
        }
        let is_named =
            self.type_of(value).is_pointer() && self.function[address(self.function, value).0].op == op::SYMBOL;
        (is_named || matches!(self.function[value].op, op::CONSTANT | op::SYMBOL)).then_some(value)
    }

    /// The value's bits as another type. With `any_in_class`, its own type will do if it has the same registers.
    fn fit(&mut self, value: Value, to: Type, any_in_class: bool) -> Result<Value> {
        let from = self.type_of(value);
        if [from, to].iter().any(|ty| !(1..=128).contains(&ty.bits())) {
            return self
                .function
                .position
                .fail("inline assembly can take and give only scalars and vectors that fit a register");
        }
        if any_in_class && from.bits() == to.bits() && self.target.is_register(from) {
            return Ok(value);
        }
        let int = bits::bitcast(self, Type::int(from.bits()), value);
        let resized = self.convert(op::ZEXT, Type::int(to.bits()), int);
        Ok(bits::bitcast(self, to, resized))
    }
}
