//! Moves whole values that are held in parts: into and out of instructions, and to and from memory.

use smallvec::SmallVec;
use tdgen_rules::actions::access;
use tdgen_rules::{Machine, Op, RuleId, Traits, Type};

use crate::ir::Value;
use crate::legalize::Legalizer;
use crate::target::op;

impl Legalizer<'_, '_, '_> {
    /// An instruction on the registers that hold these operands and results.
    pub fn emit_in_registers(&mut self, op: Op, rule: RuleId, results: &[Type], operands: &[Value]) -> Value {
        let mut sources = Vec::new();
        operands.iter().for_each(|&operand| self.list_registers(operand, &mut sources));
        let targets: Vec<Type> = results.iter().flat_map(|&ty| self.target.registers(ty)).collect();
        let instruction = self.emit((op, 0, rule), &targets, &sources, None);
        let mut registers = self.function.results(instruction);
        let values: Vec<Value> = results.iter().map(|&ty| self.gather_registers(ty, &mut registers)).collect();
        match values[..] {
            [] => instruction,
            [only] => only,
            _ => self.compose(Type::TUPLE, &values),
        }
    }

    fn list_registers(&mut self, value: Value, registers: &mut Vec<Value>) {
        if self.target.is_register(self.function[value].ty) {
            return registers.push(value);
        }
        self.all_parts(value).into_iter().for_each(|part| self.list_registers(part, registers));
    }

    fn gather_registers(&mut self, ty: Type, registers: &mut impl Iterator<Item = Value>) -> Value {
        if self.target.is_register(ty) {
            return registers.next().expect("there is a result for each register");
        }
        let parts: Vec<Value> =
            self.target.parts(ty).into_iter().map(|part| self.gather_registers(part, registers)).collect();
        self.compose(ty, &parts)
    }

    /// Loads a value of any type, with as few instructions as its alignment allows.
    pub fn load_whole(&mut self, pointer: Value, ty: Type, traits: Traits) -> Value {
        let mut members = Vec::new();
        self.list_members(ty, 0, &mut members);
        let values = access::load(self, pointer, &members, traits);
        self.assemble(ty, &mut values.into_iter())
    }

    pub fn store_whole(&mut self, pointer: Value, value: Value, traits: Traits) {
        let mut members = Vec::new();
        self.list_values(value, 0, &mut members);
        access::store(self, pointer, &members, traits);
    }

    fn list_members(&self, ty: Type, offset: u32, members: &mut Vec<(u32, Type)>) {
        if !ty.is_aggregate() {
            return members.push((offset, ty));
        }
        self.context
            .module
            .types
            .fields(ty)
            .for_each(|(at, field)| self.list_members(field, offset + at as u32, members));
    }

    fn list_values(&mut self, value: Value, offset: u32, members: &mut Vec<(u32, Value)>) {
        let ty = self.function[value].ty;
        if !ty.is_aggregate() {
            return members.push((offset, value));
        }
        for (index, (at, field)) in self.context.module.types.fields(ty).enumerate() {
            let part = self.part_of(value, index, field);
            self.list_values(part, offset + at as u32, members);
        }
    }

    fn assemble(&mut self, ty: Type, members: &mut impl Iterator<Item = Value>) -> Value {
        if !ty.is_aggregate() {
            return members.next().expect("each member was loaded");
        }
        let fields: SmallVec<[Value; 8]> =
            self.context.module.types.fields(ty).map(|(_, field)| self.assemble(field, members)).collect();
        self.function.create(op::PARTS, ty, &fields, 0)
    }
}
