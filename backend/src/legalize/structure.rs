//! Legalizes the operations that move values around, whatever their types.

use smallvec::SmallVec;
use tdgen_rules::actions::{access, bits, lanes};
use tdgen_rules::{Machine, Type};

use crate::ir::Value;
use crate::legalize::Legalizer;
use crate::target::op;

impl Legalizer<'_, '_, '_> {
    pub(super) fn legalize_structure(&mut self, value: Value) -> Value {
        let (inst, operands) = (self.function[value], self.function.copy_operands(value));
        let outcome = match (inst.op, &operands[..]) {
            // Their parts are all that is left of them.
            (op::PARTS, _) => Ok(value),
            (op::FREEZE, &[operand]) => Ok(self.freeze(operand)),
            (op::BITCAST, &[operand]) => Ok(bits::bitcast(self, inst.ty, operand)),
            (op::EXTRACT_VALUE, &[aggregate]) => Ok(self.part_of(aggregate, inst.data as usize, inst.ty)),
            (op::INSERT_VALUE, &[aggregate, field]) => {
                Ok(self.insert_field(inst.ty, aggregate, inst.data as usize, field))
            }
            (op::SELECT_AGGREGATE, &[condition, then, otherwise]) => Ok(self.select_fields(condition, then, otherwise)),
            (op::EXTRACT_LANE, &[vector, index]) => Ok(self.extract_lane(vector, index)),
            (op::INSERT_LANE, &[vector, lane, index]) => Ok(self.insert_lane(vector, lane, index)),
            (op::SHUFFLE, &[first, second]) => Ok(self.shuffle(value, [first, second])),
            (op::LOAD_GROUP, &[pointer]) => {
                let members = adjacent(self.result_types_of(value).into_iter().map(|ty| (ty, ty)));
                let values = access::load(self, pointer, &members, inst.traits());
                Ok(self.compose(Type::TUPLE, &values))
            }
            (op::STORE_GROUP, &[ref values @ .., pointer]) => {
                let members = adjacent(values.iter().map(|&value| (self.type_of(value), value)));
                access::store(self, pointer, &members, inst.traits());
                Ok(value)
            }
            (op::ARGUMENT | op::VA_START | op::CALL | op::ROUTINE_CALL | op::RET | op::INLINE_ASM, _) => {
                (self.stage.convention)(self, value)
            }
            (op::REFUSED, _) => inst.position.fail(String::from_utf8_lossy(self.function.text(inst.data))),
            _ => Ok(self.emit_unchanged(value)),
        };
        self.or_fail(outcome)
    }

    /// An undefined part becomes zero, so that all users see the same.
    fn freeze(&mut self, value: Value) -> Value {
        let inst = self.function[value];
        match inst.op {
            op::UNDEFINED => self.function.zero(inst.ty),
            op::PARTS | op::INSERT_VALUE => {
                let mut parts = self.all_parts(value);
                parts.iter_mut().for_each(|part| *part = self.freeze(*part));
                self.function.create(op::PARTS, inst.ty, &parts, 0)
            }
            _ => value,
        }
    }

    fn select_fields(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        let ty = self.type_of(then);
        if !ty.is_aggregate() {
            return self.compute(op::SELECT, &[condition, then, otherwise]);
        }
        let pairs = self.all_parts(then).into_iter().zip(self.all_parts(otherwise));
        let fields: SmallVec<[Value; 8]> =
            pairs.map(|(then, otherwise)| self.select_fields(condition, then, otherwise)).collect();
        self.function.create(op::PARTS, ty, &fields, 0)
    }

    /// `chosen` if the index is `lane`, and `other` if not. An index that is out of range may pick anything.
    fn at_lane(&mut self, index: Value, lane: usize, chosen: Value, other: Value) -> Value {
        let operands = [self.convert(op::ZEXT, Type::I32, index), self.function.int(Type::I32, lane as i64)];
        let is_here = self.compute(op::EQ, &operands);
        self.compute(op::SELECT, &[is_here, chosen, other])
    }

    fn known_lane(&self, vector: Value, index: Value) -> Option<u32> {
        self.known(index).map(|index| index.min((self.type_of(vector).lanes() - 1).into()) as u32)
    }

    fn extract_lane(&mut self, vector: Value, index: Value) -> Value {
        if let Some(lane) = self.known_lane(vector, index) {
            return lanes::lane(self, vector, lane);
        }
        let all = lanes::all(self, vector);
        all.iter().enumerate().skip(1).fold(all[0], |other, (lane, &chosen)| self.at_lane(index, lane, chosen, other))
    }

    fn insert_lane(&mut self, vector: Value, value: Value, index: Value) -> Value {
        if let Some(lane) = self.known_lane(vector, index) {
            return lanes::insert(self, vector, lane, value);
        }
        let mut all = lanes::all(self, vector);
        all.iter_mut().enumerate().for_each(|(lane, old)| *old = self.at_lane(index, lane, value, *old));
        lanes::build(self, self.type_of(vector), &all)
    }

    fn shuffle(&mut self, value: Value, vectors: [Value; 2]) -> Value {
        let (inst, count) = (self.function[value], self.type_of(vectors[0]).lanes());
        let pick = |lane: u32| {
            let index = self.function.words[inst.data as usize + lane as usize] as u32;
            lanes::lane(self, vectors[(index / count) as usize], index % count)
        };
        let picked: SmallVec<[Value; 8]> = (0..inst.ty.lanes()).map(pick).collect();
        lanes::build(self, inst.ty, &picked)
    }
}

/// Gives each item the offset at which the one before it ends.
fn adjacent<T>(items: impl Iterator<Item = (Type, T)>) -> Vec<(u32, T)> {
    items.scan(0, |end, (ty, item)| Some((std::mem::replace(end, *end + ty.bytes()), item))).collect()
}
