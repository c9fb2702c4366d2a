//! The intrinsics that rearrange, search and mask the lanes of vectors.

use smallvec::SmallVec;
use tdgen_rules::{Traits, Type};

use super::super::BodyBuilder;
use crate::ir::{Bits, Types, Value};
use crate::support::diagnostic::Result;
use crate::target::op;

const NONE: Traits = Traits::NONE;

impl BodyBuilder<'_, '_> {
    /// `name` lacks `llvm.`, `experimental.` and `vector.`.
    pub(super) fn vector_intrinsic(
        &mut self,
        name: &str,
        result: Type,
        arguments: &[Value],
        flags: Traits,
    ) -> Result<Option<Value>> {
        let count = arguments.first().map_or(0, |&first| self.type_of(first).lanes());
        let number = arguments.last().and_then(|&last| self.function.known_signed(last));
        let (lanes, wanted) = (i64::from(count), i64::from(result.lanes()));
        let value = match (name.trim_end_matches(|c: char| c.is_ascii_digit()), arguments, number) {
            ("reverse", &[vector], _) => self.arrange([vector; 2], (0..lanes).rev())?,
            ("splice" | "splice.left" | "splice.right", &[first, second, _], Some(offset @ -4096..=4096)) => {
                let start = if name == "splice.right" {
                    lanes - offset
                } else if offset < 0 {
                    lanes + offset
                } else {
                    offset
                };
                self.arrange([first, second], start..start + lanes)?
            }
            ("extract", &[vector, _], Some(start @ 0..4096)) => self.arrange([vector; 2], start..start + wanted)?,
            ("insert", &[vector, part, _], Some(start @ 0..4096)) => {
                let length = i64::from(self.type_of(part).lanes());
                self.overlay(vector, part, |lane| (start..start + length).contains(&lane).then_some(lane - start))?
            }
            ("interleave", [_, ..], _) if result.is_vector() => {
                let (ways, undefined) = (arguments.len() as i64, self.function.undefined(result));
                arguments.iter().zip(0..).try_fold(undefined, |so_far, (&part, way)| {
                    self.overlay(so_far, part, |lane| (lane % ways == way).then_some(lane / ways))
                })?
            }
            ("deinterleave", &[vector], _) => {
                let ways = self.types.fields(result).take(8).count();
                let parts = (0..ways as i64).map(|way| self.arrange([vector; 2], (way..lanes).step_by(ways)));
                let parts = parts.collect::<Result<Vec<_>>>()?;
                self.struct_of(result, &parts)?
            }
            ("cttz.elts", &[vector, _], _) => self.first_lane_set(result, vector)?,
            ("extract.last.active", &[vector, mask, otherwise], _) => {
                (0..count).try_fold(otherwise, |so_far, lane| {
                    let operands = [self.lane(mask, lane)?, self.lane(vector, lane)?, so_far];
                    self.select(operands, NONE)
                })?
            }
            ("compress", &[vector, mask, mut packed], _) => {
                let mut place = self.function.zero(Type::I32);
                for lane in 0..count {
                    let (is_on, value) = (self.lane(mask, lane)?, self.lane(vector, lane)?);
                    let operands = [is_on, self.insert_lane(packed, value, place)?, packed];
                    packed = self.select(operands, NONE)?;
                    let step = self.resize(op::ZEXT, Type::I32, is_on)?;
                    place = self.compute(op::ADD, &[place, step], NONE)?;
                }
                packed
            }
            ("match", &[vector, needles, mask], _) => {
                let mut found = self.function.zero(self.type_of(mask));
                for lane in 0..self.type_of(needles).lanes() {
                    let needle = self.lane(needles, lane)?;
                    let operands = [vector, self.splat(needle, count)];
                    let is_equal = self.compute(op::EQ, &operands, NONE)?;
                    found = self.compute(op::OR, &[found, is_equal], NONE)?;
                }
                self.compute(op::AND, &[found, mask], NONE)?
            }
            ("partial.reduce.add" | "partial.reduce.fadd", &[start, vector], _) if count > 0 => {
                let op = if name.ends_with("fadd") { op::FADD } else { op::ADD };
                (0..self.type_of(vector).lanes().into()).step_by(count as usize).try_fold(
                    start,
                    |sum, first: i64| {
                        let part = self.arrange([vector; 2], first..first + lanes)?;
                        self.compute(op, &[sum, part], flags)
                    },
                )?
            }
            (
                "histogram.add" | "histogram.uadd.sat" | "histogram.umax" | "histogram.umin",
                &[buckets, step, mask],
                _,
            ) => {
                let ops = [("sat", op::UADD_SAT), ("max", op::UMAX), ("min", op::UMIN)];
                let op = ops.into_iter().find(|(end, _)| name.ends_with(end)).map_or(op::ADD, |(_, op)| op);
                let (ty, traits) = (self.type_of(step), NONE.with_alignment(self.types.alignment(self.type_of(step))));
                for lane in 0..count {
                    let (bucket, is_on) = (self.lane(buckets, lane)?, self.lane(mask, lane)?);
                    let old = self.operation(op::GATHER, ty, &[bucket, is_on, step], traits)?;
                    let new = self.compute(op, &[old, step], NONE)?;
                    self.compute(op::SCATTER, &[new, bucket, is_on], traits)?;
                }
                self.function.undefined(Type::VOID)
            }
            ("get.active.lane.mask", &[base, end], _) => {
                let operands =
                    [self.splat(base, result.lanes()), self.lane_numbers(self.type_of(base), result.lanes())?];
                let operands = [self.compute(op::UADD_SAT, &operands, NONE)?, self.splat(end, result.lanes())];
                self.compute(op::ULT, &operands, NONE)?
            }
            // The vector's length is fixed, as `vscale` is 1.
            ("get.vector.length", &[left, most, _], _) => {
                let operands = [self.resize(op::ZEXT, Type::I64, left)?, self.resize(op::ZEXT, Type::I64, most)?];
                let length = self.compute(op::UMIN, &operands, NONE)?;
                self.resize(op::ZEXT, result, length)?
            }
            ("loop.dependence.war.mask" | "loop.dependence.raw.mask", &[first, second, size], _) => {
                self.independent_lanes(result, [first, second], size, name.contains("raw"))?
            }
            _ => return Ok(None),
        };
        Ok(Some(value))
    }

    pub(super) fn lane(&mut self, vector: Value, index: u32) -> Result<Value> {
        let index = self.function.int(Type::I32, index.into());
        self.extract_lane(vector, index)
    }

    /// 0, 1, 2...
    pub(super) fn lane_numbers(&mut self, lane: Type, count: u32) -> Result<Value> {
        let ty = Types::vector(count.into(), lane).or_else(|problem| self.fail(problem))?;
        let (mut bits, width) = (Bits::default(), ty.element_bits());
        self.check_value(ty)?;
        (0..count).for_each(|index| bits.place(index * width, &[index.into()], 0, width));
        Ok(self.function.constant(ty, &bits.0))
    }

    /// Applies `work` to scalars, or to each lane of vectors.
    pub(super) fn lane_by_lane(
        &mut self,
        result: Type,
        operands: &[Value],
        work: impl Fn(&mut Self, &[Value]) -> Result<Value>,
    ) -> Result<Value> {
        if !result.is_vector() {
            return work(self, operands);
        }
        (0..result.lanes()).try_fold(self.function.undefined(result), |so_far, index| {
            let lanes =
                operands.iter().map(|&operand| self.lane(operand, index)).collect::<Result<SmallVec<[_; 3]>>>()?;
            let (lane, index) = (work(self, &lanes)?, self.function.int(Type::I32, index.into()));
            self.insert_lane(so_far, lane, index)
        })
    }

    /// The number of the first lane that is not zero, or of all lanes.
    pub(super) fn first_lane_set(&mut self, result: Type, vector: Value) -> Result<Value> {
        let ty = self.type_of(vector);
        if !result.is_int() || !ty.is_vector() {
            return self.fail("this intrinsic needs a vector, and gives an integer");
        }
        let zero = self.function.zero(ty);
        let is_set = self.compute(op::NE, &[vector, zero], NONE)?;
        (0..ty.lanes()).rev().try_fold(self.function.int(result, ty.lanes().into()), |later, lane| {
            let operands = [self.lane(is_set, lane)?, self.function.int(result, lane.into()), later];
            self.select(operands, NONE)
        })
    }

    /// A shuffle, which fails if a lane is out of range.
    fn arrange(&mut self, [first, second]: [Value; 2], lanes: impl Iterator<Item = i64>) -> Result<Value> {
        let (mut bits, mut count) = (Bits::default(), 0);
        for lane in lanes {
            bits.place(32 * count, &[lane as u64], 0, 32);
            count += 1;
        }
        let mask = self.function.constant(Type::I32.with_lanes(count), &bits.0);
        self.shuffle(first, second, mask)
    }

    /// `vector`, with the lanes of `part` that `source` names for some of its own.
    fn overlay(&mut self, vector: Value, part: Value, source: impl Fn(i64) -> Option<i64>) -> Result<Value> {
        let lanes = i64::from(self.type_of(vector).lanes());
        let spread = self.arrange([part; 2], (0..lanes).map(|lane| source(lane).unwrap_or(0)))?;
        self.arrange([vector, spread], (0..lanes).map(|lane| if source(lane).is_some() { lanes + lane } else { lane }))
    }

    /// The lanes that lie below the distance of two pointers, and all lanes where they cannot collide.
    fn independent_lanes(
        &mut self,
        result: Type,
        pointers: [Value; 2],
        size: Value,
        either_way: bool,
    ) -> Result<Value> {
        let [first, second] = pointers.map(|pointer| self.cast(None, Type::I64, pointer, NONE));
        let mut bytes = self.compute(op::SUB, &[second?, first?], NONE)?;
        if either_way {
            bytes = self.compute(op::ABS, &[bytes], NONE)?;
        }
        let (distance, zero) = (self.compute(op::SDIV, &[bytes, size], NONE)?, self.function.zero(Type::I64));
        let operands = [self.compute(op::SLE, &[distance, zero], NONE)?, self.function.int(Type::I64, -1), distance];
        let end = self.select(operands, NONE)?;
        let operands = [self.lane_numbers(Type::I64, result.lanes())?, self.splat(end, result.lanes())];
        self.compute(op::ULT, &operands, NONE)
    }
}
