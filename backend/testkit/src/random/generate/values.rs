//! Chooses operands.

use super::Generator;
use super::emit::{BOOL, I32, constant};
use super::types::is_pointer;
use crate::random::program::*;
use crate::reference::{BigInt, Scalar, Type, Value};

impl Generator<'_> {
    pub fn define(&mut self, value: Operand) {
        self.scope.values.push(value);
    }

    /// A value in scope whose type passes a test. Later ones are likelier.
    pub fn existing(&mut self, suits: impl Fn(&Type) -> bool) -> Option<Operand> {
        let candidates: Vec<&Operand> = self.scope.values.iter().filter(|value| suits(value.ty())).collect();
        let last = candidates.len().checked_sub(1)?;
        let chosen = candidates[self.rng.usize(..=last).max(self.rng.usize(..=last))].clone();
        if let Operand::Local(local) = &chosen {
            self.is_used[local.id] = true;
        }
        Some(chosen)
    }

    /// Some value of a type, which may be a constant.
    pub fn operand(&mut self, ty: &Type) -> Operand {
        if !is_pointer(ty) && self.one_in(4) {
            Operand::Constant(Value::random(ty, &mut self.rng))
        } else {
            self.variable(ty)
        }
    }

    /// Some value of a type that the compiler cannot easily know.
    pub fn variable(&mut self, ty: &Type) -> Operand {
        if let Type::Scalar(Scalar::Pointer(space)) = *ty {
            return self.window_in(space);
        }
        if !self.one_in(5)
            && let Some(value) = self.existing(|other| other == ty)
        {
            return value;
        }
        let value = match ty.scalar() {
            None => self.assemble(ty),
            Some(Scalar::Int(1)) if *ty == BOOL => self.condition(),
            Some(_) => {
                let value = Value::random(ty, &mut self.rng);
                let loaded = self.hidden(&value);
                self.vary_by_thread(loaded)
            }
        };
        if let Operand::Local(local) = &value {
            self.is_used[local.id] = true;
        }
        self.define(value.clone());
        value
    }

    /// Builds a vector or an aggregate from its members.
    pub fn assemble(&mut self, ty: &Type) -> Operand {
        let name = if ty.scalar().is_some() { "insertelement" } else { "insertvalue" };
        ty.members().iter().enumerate().fold(Operand::Poison(ty.clone()), |whole, (index, member)| {
            let member = self.operand(member);
            self.apply(name, &[&whole, &member, &constant(&I32, index)])
        })
    }

    /// A known value that is loaded from the input, and so is the same in all threads.
    pub fn hidden(&mut self, value: &Value) -> Operand {
        let carrier = self.carrier(&value.ty);
        let align = carrier.bytes().next_power_of_two().min(16);
        let start = self.program.input.len().next_multiple_of(align as usize);
        self.program.input.resize(start, 0);
        self.program.input.extend(Value { ty: carrier.clone(), lanes: value.lanes.clone() }.to_bytes());
        let pointer = self.offset(&self.input.clone(), start as u32);
        let loaded = self.load(&pointer, &carrier, align);
        self.resize(&loaded, "zext", &value.ty)
    }

    pub fn maybe_hidden(&mut self, ty: &Type, number: impl Into<BigInt>) -> Operand {
        if self.one_in(3) { constant(ty, number) } else { self.hidden(&Value::splat(ty, number)) }
    }

    /// An integer of a type from zero up to a limit, which the type must be able to hold.
    pub fn below(&mut self, ty: &Type, limit: u32) -> Operand {
        let value = self.variable(ty);
        match limit {
            _ if limit.is_power_of_two() => self.with_constant("and", &value, limit - 1),
            _ if ty.bits() <= 64 && self.rng.bool() => self.with_constant("urem", &value, limit),
            _ => {
                let masked = self.with_constant("and", &value, limit.next_power_of_two() - 1);
                self.with_constant("llvm.umin", &masked, limit - 1)
            }
        }
    }
}
