//! Inline assembly: its constraints, and moving its operands into the registers that they name.

use smallvec::SmallVec;
use tdgen_rules::actions::bits;
use tdgen_rules::{Machine, Type};

use super::Rewriter;
use crate::diagnostic::{Result, show};
use crate::ir::{Constraint, Value};
use crate::target::{RegisterClass, is_register, op};

/// Clobbers are left out. An error is the constraint that is not understood.
fn constraints(text: &[u8]) -> impl Iterator<Item = std::result::Result<Constraint, &[u8]>> {
    text.split(|&byte| byte == b',').filter(|part| !matches!(part, [] | [b'~', ..])).map(|part| {
        let class = |letter: &u8| RegisterClass::ALL.iter().find(|class| class.constraints.as_bytes().contains(letter));
        let natural = part.iter().find_map(class).map(|class| class.natural).filter(|_| !part.contains(&b'{'));
        match (part, natural) {
            ([b'*', b'm'] | [b'm'] | [b'=', b'*', b'm'], _) => Ok(Constraint::Memory),
            ([b'=', ..], Some(ty)) => Ok(Constraint::Output(ty)),
            (_, Some(ty)) => Ok(Constraint::Input(ty)),
            ([b'n' | b'i'], _) => Ok(Constraint::Immediate),
            _ => {
                std::str::from_utf8(part).ok().and_then(|digits| digits.parse().ok()).map(Constraint::Tied).ok_or(part)
            }
        }
    })
}

impl Rewriter<'_, '_> {
    pub(super) fn lower_assembly(&mut self, value: Value) -> Result<Value> {
        let (inst, results) = (self.function[value], self.result_types_of(value));
        let (text, mut all) = (self.function.text(self.function.asms[inst.data as usize].constraints), SmallVec::new());
        let (mut outputs, mut inputs) = (SmallVec::<[Type; 8]>::new(), SmallVec::<[Constraint; 8]>::new());
        for constraint in constraints(text) {
            let constraint = constraint.or_else(|part| {
                inst.position.fail(format!("unknown constraint `{}` in inline assembly", show(part)))
            })?;
            all.push(constraint);
            if let Constraint::Output(ty) = constraint { outputs.push(ty) } else { inputs.push(constraint) }
        }
        self.function.asms[inst.data as usize].parsed = all;
        let mut operands = self.function.copy_operands(value);
        if (outputs.len(), inputs.len()) != (results.len(), operands.len()) {
            let (outputs, inputs) = (outputs.len(), inputs.len());
            return inst.position.fail(format!(
                "the constraints name {outputs} outputs and {inputs} inputs, which the call does not have"
            ));
        }
        for (operand, constraint) in operands.iter_mut().zip(inputs) {
            let is_constant = matches!(self.function[*operand].op, op::CONSTANT | op::SYMBOL);
            *operand = match constraint {
                Constraint::Input(ty) => self.fit(*operand, ty, true)?,
                Constraint::Tied(index) if (index as usize) < outputs.len() => {
                    self.fit(*operand, outputs[index as usize], true)?
                }
                Constraint::Immediate if is_constant => *operand,
                Constraint::Memory if self.type_of(*operand).is_pointer() => *operand,
                _ => return inst.position.fail("an operand of this inline assembly does not meet its constraint"),
            };
        }
        let fits = |(&output, &result): (&Type, &Type)| output.bits() == result.bits() && is_register(result);
        if outputs.iter().zip(&results).all(fits) {
            self.function.set_operands(value, &operands);
            return Ok(self.keep_as_it_is(value));
        }
        let assembly = self.function.create_with_results(op::INLINE_ASM, &outputs, &operands, inst.data);
        self.function.place(assembly);
        let converted = self.function.results(assembly).zip(results).map(|(output, ty)| self.fit(output, ty, false));
        let converted = converted.collect::<Result<SmallVec<[Value; 8]>>>()?;
        Ok(if let [only] = converted[..] { only } else { self.compose(Type::TUPLE, &converted) })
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
        if any_in_class && from.bits() == to.bits() && is_register(from) {
            return Ok(value);
        }
        let int = bits::bitcast(self, Type::int(from.bits()), value);
        let resized = self.convert(op::ZEXT, Type::int(to.bits()), int);
        Ok(bits::bitcast(self, to, resized))
    }
}
