//! The fields of aggregates and the lanes of vectors.

use smallvec::SmallVec;
use tdgen_rules::Type;

use super::BodyBuilder;
use crate::ir::{Aggregate, Bits, Value};
use crate::support::diagnostic::Result;
use crate::target::op;

impl BodyBuilder<'_, '_> {
    pub fn extract_value(&mut self, aggregate: Value, indices: &[u64]) -> Result<Value> {
        indices.iter().try_fold(aggregate, |aggregate, &index| {
            let field = self.field_type(aggregate, index)?;
            Ok(self.add(op::EXTRACT_VALUE, field, &[aggregate], index))
        })
    }

    pub fn insert_value(&mut self, aggregate: Value, value: Value, indices: &[u64]) -> Result<Value> {
        let Some((&index, inner)) = indices.split_first() else { return Ok(value) };
        let field = self.field_type(aggregate, index)?;
        let old = if inner.is_empty() { value } else { self.extract_value(aggregate, &[index])? };
        let new = self.insert_value(old, value, inner)?;
        self.expect(new, field)?;
        Ok(self.add(op::INSERT_VALUE, self.type_of(aggregate), &[aggregate, new], index))
    }

    fn field_type(&self, aggregate: Value, index: u64) -> Result<Type> {
        let ty = self.type_of(aggregate);
        match self.types.field(ty, index) {
            Some((_, field)) => Ok(field),
            None => self.fail(format!("`{}` has no field {index}", self.types.show(ty))),
        }
    }

    /// The results of an instruction as the struct that LLVM has for them, if there are several.
    pub(super) fn as_struct(&mut self, value: Value) -> Result<Value> {
        if self.type_of(value) != Type::TUPLE {
            return Ok(value);
        }
        let results: SmallVec<[Value; 8]> = self.function.results(value).collect();
        let fields = results.iter().map(|&result| self.type_of(result)).collect();
        let ty =
            self.types.intern(Aggregate::Struct { fields, is_packed: false }).or_else(|problem| self.fail(problem))?;
        Ok(self.add(op::PARTS, ty, &results, 0))
    }

    /// Fails unless these are just the fields of `ty`.
    pub(super) fn struct_of(&mut self, ty: Type, fields: &[Value]) -> Result<Value> {
        match self.types.fields(ty).map(|(_, field)| field).eq(fields.iter().map(|&field| self.type_of(field))) {
            true if ty.is_aggregate() => Ok(self.add(op::PARTS, ty, fields, 0)),
            _ => self.fail(format!("this intrinsic cannot give `{}`", self.types.show(ty))),
        }
    }

    fn lane_type(&self, vector: Value, index: Value) -> Result<Type> {
        match self.type_of(vector) {
            ty if ty.is_vector() && self.type_of(index).is_int() => Ok(ty.element()),
            _ => self.fail("this instruction needs a vector and an integer index"),
        }
    }

    pub fn extract_lane(&mut self, vector: Value, index: Value) -> Result<Value> {
        let lane = self.lane_type(vector, index)?;
        Ok(self.add(op::EXTRACT_LANE, lane, &[vector, index], 0))
    }

    pub fn insert_lane(&mut self, vector: Value, lane: Value, index: Value) -> Result<Value> {
        self.expect(lane, self.lane_type(vector, index)?)?;
        Ok(self.add(op::INSERT_LANE, self.type_of(vector), &[vector, lane, index], 0))
    }

    pub fn shuffle(&mut self, first: Value, second: Value, mask: Value) -> Result<Value> {
        let (ty, mask_type) = (self.type_of(first), self.type_of(mask));
        self.expect(second, ty)?;
        let limbs = self.function.limbs(mask).or((self.function[mask].op == op::UNDEFINED).then_some(&[]));
        let lanes: Option<Vec<u64>> =
            limbs.map(|limbs| (0..mask_type.lanes()).map(|lane| Bits::word(limbs, 32 * lane, 32)).collect());
        let fits = ty.is_vector() && mask_type.is_vector() && mask_type.element() == Type::I32;
        match lanes.filter(|lanes| fits && lanes.iter().all(|&lane| lane < 2 * u64::from(ty.lanes()))) {
            Some(lanes) => {
                self.check_value(ty.with_lanes(mask_type.lanes()))?;
                Ok(self.pick_lanes(first, second, &lanes))
            }
            None => self.fail("a shuffle needs two vectors, and a constant vector of i32 that numbers their lanes"),
        }
    }

    pub(super) fn pick_lanes(&mut self, first: Value, second: Value, lanes: &[u64]) -> Value {
        let start = self.function.words.len() as u64;
        self.function.words.extend_from_slice(lanes);
        self.add(op::SHUFFLE, self.type_of(first).with_lanes(lanes.len() as u32), &[first, second], start)
    }

    /// A scalar in each of `lanes` lanes. A vector, or zero lanes, leaves it as it is.
    pub(super) fn splat(&mut self, value: Value, lanes: u32) -> Value {
        let ty = self.type_of(value);
        if lanes == 0 || ty.is_vector() {
            return value;
        }
        let single = self.add(op::BITCAST, ty.with_lanes(1), &[value], 0);
        self.pick_lanes(single, single, &vec![0; lanes as usize])
    }
}
