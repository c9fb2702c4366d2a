//! Constants as values. Expressions become instructions at the start of the function.

use tdgen_rules::{Traits, Type};

use super::BodyBuilder;
use crate::ir::{Constant, Definition, Expression, Symbol, Value};
use crate::support::diagnostic::{Result, show};
use crate::target::op;

impl BodyBuilder<'_, '_> {
    pub fn constant(&mut self, ty: Type, constant: &Constant) -> Result<Value> {
        if ty != Type::TOKEN {
            self.check_value(ty)?;
        }
        let outer = std::mem::replace(&mut self.in_preamble, true);
        let value = self.build_constant(ty, constant);
        self.in_preamble = outer;
        value
    }

    fn constants(&mut self, typed: &[(Type, Constant)]) -> Result<Vec<Value>> {
        typed.iter().map(|(ty, constant)| self.constant(*ty, constant)).collect()
    }

    fn build_constant(&mut self, ty: Type, constant: &Constant) -> Result<Value> {
        let value = match constant {
            Constant::Zero => self.function.zero(ty),
            Constant::Undefined => self.function.undefined(ty),
            Constant::Poison => self.function.poison(ty),
            Constant::Bits(bits) => self.function.constant(ty, &bits.0),
            Constant::Symbol(symbol) => self.symbol(*symbol)?,
            Constant::Bytes(bytes) => {
                let element = |(offset, field): (u64, Type)| {
                    let bytes = bytes[offset as usize..][..field.bytes() as usize].iter().rev();
                    self.function.small_constant(field, bytes.fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
                };
                let elements: Vec<Value> = self.types.fields(ty).map(element).collect();
                self.add(op::PARTS, ty, &elements, 0)
            }
            Constant::Members(lanes) if ty.is_vector() => {
                let mut vector = self.function.undefined(ty);
                for (lane, index) in lanes.iter().zip(0..) {
                    let (lane, index) = (self.constant(ty.element(), lane)?, self.function.int(Type::I32, index));
                    vector = self.insert_lane(vector, lane, index)?;
                }
                vector
            }
            Constant::Members(members) => {
                let fields =
                    self.types.fields(ty).zip(members).map(|((_, field), member)| self.constant(field, member));
                let fields = fields.collect::<Result<Vec<_>>>()?;
                self.add(op::PARTS, ty, &fields, 0)
            }
            Constant::Expression(expression) => match &**expression {
                Expression::Address { element, operands } => {
                    let operands = self.constants(operands)?;
                    self.address(*element, operands[0], &operands[1..], Traits::NONE)?
                }
                Expression::Cast { op, from, value } => {
                    let value = self.constant(*from, value)?;
                    self.cast(*op, ty, value, Traits::NONE)?
                }
                Expression::Operation { op, operands } => match (*op, &self.constants(operands)?[..]) {
                    (op::SELECT, &[condition, then, otherwise]) => {
                        self.select([condition, then, otherwise], Traits::NONE)?
                    }
                    (op::EXTRACT_LANE, &[vector, index]) => self.extract_lane(vector, index)?,
                    (op::INSERT_LANE, &[vector, lane, index]) => self.insert_lane(vector, lane, index)?,
                    (op::SHUFFLE, &[first, second, mask]) => self.shuffle(first, second, mask)?,
                    (op, operands) => self.compute(op, operands, Traits::NONE)?,
                },
            },
        };
        self.expect(value, ty).map(|()| value)
    }

    fn symbol(&mut self, symbol: Symbol) -> Result<Value> {
        let (module, layout) = (self.module, &self.types.layout);
        let symbol = module.linked(symbol);
        let pointer = layout.pointer(module[symbol].space);
        match &module[symbol].definition {
            // The reader has ruled out cycles.
            Definition::Alias(aliasee) => self.constant(pointer, aliasee),
            Definition::Variable(_) if pointer.space() == self.target.conventions.generic => {
                let global =
                    self.function.unique(op::SYMBOL, layout.pointer(self.target.conventions.global), symbol.0.into());
                self.operation(op::ADDRSPACECAST, pointer, &[global], Traits::NONE)
            }
            Definition::Function(_) if module[symbol].name.starts_with(b"llvm.") => {
                self.fail(format!("the intrinsic `@{}` can only be called", show(&module[symbol].name)))
            }
            _ => Ok(self.function.unique(op::SYMBOL, pointer, symbol.0.into())),
        }
    }
}
