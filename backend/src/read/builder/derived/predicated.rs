//! `llvm.vp.*`. A lane is on if its mask says so and it lies below the length. The others are poison, so they may be
//! worked out too wherever that cannot trap.

use tdgen_rules::{Traits, Type};

use super::super::{BodyBuilder, CallSite};
use crate::ir::Value;
use crate::support::diagnostic::Result;
use crate::target::op;

impl BodyBuilder<'_, '_> {
    pub(super) fn predicated(
        &mut self,
        name: &str,
        result: Type,
        arguments: &[Value],
        site: CallSite,
    ) -> Result<Option<Value>> {
        let (operands, mask, length) = match (name, arguments) {
            ("select", &[mask, then, otherwise, _]) => {
                return self.select([mask, then, otherwise], site.flags).map(Some);
            }
            ("merge", [mask, operands @ .., length]) | (_, [operands @ .., mask, length]) => (operands, *mask, *length),
            _ => return Ok(None),
        };
        let count = self.type_of(mask).lanes();
        self.expect(mask, Type::I1.with_lanes(count.max(1)))?;
        let operands_of_test = [self.lane_numbers(Type::I32, count)?, self.splat(length, count)];
        let is_inside = self.compute(op::ULT, &operands_of_test, Traits::NONE)?;
        let on = self.compute(op::AND, &[mask, is_inside], Traits::NONE)?;
        // An access that names no alignment has that of its type.
        let aligned = |builder: &Self, pointer: usize, ty: Type| {
            Traits::NONE.with_alignment(site.arguments[pointer].alignment.unwrap_or(builder.types.alignment(ty)))
        };
        let value = match (name, operands) {
            ("merge", &[then, otherwise]) => self.select([on, then, otherwise], site.flags)?,
            ("load" | "gather", &[pointer]) => {
                let (op, ty) = if name == "load" { (op::MASKED_LOAD, result) } else { (op::GATHER, result.element()) };
                let operands = [pointer, on, self.function.undefined(result)];
                self.operation(op, result, &operands, aligned(self, 0, ty))?
            }
            ("store" | "scatter", &[value, pointer]) => {
                let ty = self.type_of(value);
                let (op, ty) = if name == "store" { (op::MASKED_STORE, ty) } else { (op::SCATTER, ty.element()) };
                self.compute(op, &[value, pointer, on], aligned(self, 1, ty))?
            }
            ("sdiv" | "udiv" | "srem" | "urem", &[dividend, divisor]) => {
                let one = self.function.int(self.type_of(divisor), 1);
                let divisor = self.select([on, divisor, one], Traits::NONE)?;
                return self.plain(name, result, &[dividend, divisor], site);
            }
            ("cttz.elts", &[vector, _]) => {
                let zero = self.function.zero(self.type_of(vector));
                let vector = self.select([on, vector, zero], Traits::NONE)?;
                let operands = [self.first_lane_set(result, vector)?, self.resize(op::ZEXT, result, length)?];
                self.compute(op::UMIN, &operands, Traits::NONE)?
            }
            (_, &[start, vector]) if name.starts_with("reduce.") => {
                let step = match &name["reduce.".len()..] {
                    "fmin" => "minnum",
                    "fmax" => "maxnum",
                    "fminimum" => "minimum",
                    "fmaximum" => "maximum",
                    step => step,
                };
                let Some(step) =
                    [step, &format!("llvm.{step}")].iter().find_map(|name| self.target.find(name.as_bytes()))
                else {
                    return Ok(None);
                };
                (0..count).try_fold(start, |so_far, lane| {
                    let (is_on, value) = (self.lane(on, lane)?, self.lane(vector, lane)?);
                    let next = self.compute(step, &[so_far, value], site.flags)?;
                    self.select([is_on, next, so_far], Traits::NONE)
                })?
            }
            _ => return self.plain(if name == "roundtozero" { "trunc" } else { name }, result, operands, site),
        };
        Ok(Some(value))
    }
}
