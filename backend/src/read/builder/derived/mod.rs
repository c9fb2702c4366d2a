//! The intrinsics that need no rules, as each is a few of LLVM's own instructions.

mod predicated;
mod vectors;

use tdgen_rules::{Op, Role, Traits, Type};

use super::intrinsics::without_type_suffix;
use super::{BodyBuilder, CallSite};
use crate::ir::{Bits, Value, floats};
use crate::support::diagnostic::Result;
use crate::target::{op, traits};

impl BodyBuilder<'_, '_> {
    /// Gives nothing if the name is unknown, or has no such arguments.
    pub(super) fn derived_intrinsic(
        &mut self,
        name: &[u8],
        result: Type,
        arguments: &[Value],
        site: CallSite,
    ) -> Result<Option<Value>> {
        let name = std::iter::successors(Some(name), |name| without_type_suffix(name)).take(16).last().unwrap_or(name);
        let name = std::str::from_utf8(name)
            .unwrap_or_default()
            .trim_start_matches("llvm.")
            .trim_start_matches("experimental.");
        if let Some(name) = name.strip_prefix("constrained.") {
            return self.constrained(name, result, arguments, site);
        }
        if let Some(name) = name.strip_prefix("vp.") {
            return self.predicated(name, result, arguments, site);
        }
        let value = match (name, arguments) {
            ("clmul", &[a, b]) => self.carryless_product(a, b)?,
            ("load.relative", &[table, offset]) => self.load_relative(table, offset)?,
            ("type.checked.load" | "type.checked.load.relative", &[table, offset, _]) => {
                let entry = if name.ends_with("relative") {
                    self.load_relative(table, offset)?
                } else {
                    let place = self.address(Type::I8, table, &[offset], Traits::NONE)?;
                    self.load(self.types.layout.pointer(self.target.conventions.generic), place, None, Traits::NONE)?
                };
                let fields = [entry, self.function.int(Type::I1, 1)];
                self.struct_of(result, &fields)?
            }
            ("memset.pattern", &[target, pattern, count, is_volatile]) => {
                let size = self.types.size(self.type_of(pattern));
                let operands = [self.resize(op::ZEXT, Type::I64, count)?, self.function.int(Type::I64, size as i64)];
                let length = self.compute(op::MUL, &operands, Traits::NONE)?;
                let volatility =
                    if self.function.known(is_volatile) == Some(0) { Traits::NONE } else { traits::VOLATILE };
                let traits = volatility.with_alignment(site.arguments[0].alignment.unwrap_or(1) | size);
                self.compute(op::FILL_PATTERN, &[target, pattern, operands[1], length], traits)?
            }
            _ => return self.vector_intrinsic(name.trim_start_matches("vector."), result, arguments, site.flags),
        };
        Ok(Some(value))
    }

    fn string_argument(&self, argument: Value) -> String {
        let is_string = (self.function[argument].op, self.type_of(argument)) == (op::TEXT, Type::METADATA);
        String::from_utf8_lossy(if is_string { self.function.text(self.function[argument].data) } else { &[] }).into()
    }

    /// The instruction or intrinsic that one of a family is named after. A comparison has its predicate last.
    fn plain(&mut self, name: &str, result: Type, arguments: &[Value], site: CallSite) -> Result<Option<Value>> {
        let is_generic = |op: &Op| self.target.operation(*op).role == Role::Generic;
        let find = |spelling: &str| self.target.find(spelling.as_bytes()).filter(is_generic);
        let value = match (name, arguments, find(name), find(&format!("llvm.{name}"))) {
            ("ptrtoint" | "inttoptr", &[value], ..) => self.cast(None, result, value, site.flags)?,
            ("icmp" | "fcmp" | "fcmps", &[a, b, predicate], ..) => {
                let Some(op) = find(&format!("{} {}", &name[..4], self.string_argument(predicate))) else {
                    return Ok(None);
                };
                self.compute(op, &[a, b], site.flags)?
            }
            // The instruction `trunc` has integers, and `llvm.trunc` floats.
            (.., Some(op), intrinsic) if intrinsic.is_none() || result.element().is_int() => {
                self.operation(op, result, arguments, site.flags)?
            }
            (.., Some(op)) => self.intrinsic(op, result, arguments, site.arguments, site.flags)?,
            _ => return Ok(None),
        };
        Ok(Some(value))
    }

    /// The hardware has no exception flags and no dynamic rounding mode. A rounding that is named is carried out.
    fn constrained(&mut self, name: &str, result: Type, arguments: &[Value], site: CallSite) -> Result<Option<Value>> {
        let Some((_exceptions, rest)) = arguments.split_last() else { return Ok(None) };
        let rounding = rest.last().map(|&last| self.string_argument(last)).filter(|text| text.starts_with("round."));
        let operands = &rest[..rest.len() - usize::from(rounding.is_some())];
        let rounding = rounding.unwrap_or_default();
        let name = match (name, rounding.trim_start_matches("round.")) {
            (_, "" | "dynamic" | "tonearest") | ("frem", _) => name,
            ("rint" | "nearbyint", "upward") => "ceil",
            ("rint" | "nearbyint", "downward") => "floor",
            ("rint" | "nearbyint", "towardzero") => "trunc",
            ("rint" | "nearbyint", "tonearestaway") => "round",
            _ => {
                let Some(op) = self.target.find(format!("llvm.experimental.constrained.{name}.{rounding}").as_bytes())
                else {
                    return Ok(Some(
                        self.refuse(result, &format!("the target cannot do `{name}` with \"{rounding}\"")),
                    ));
                };
                let in_lane = |builder: &mut Self, lanes: &[Value]| Ok(builder.add(op, result.element(), lanes, 0));
                return self.lane_by_lane(result, operands, in_lane).map(Some);
            }
        };
        self.plain(name, result, operands, site)
    }

    /// A 32-bit offset at `table + offset`, added to `table`.
    fn load_relative(&mut self, table: Value, offset: Value) -> Result<Value> {
        let place = self.address(Type::I8, table, &[offset], Traits::NONE)?;
        let distance = self.load(Type::I32, place, None, Traits::NONE)?;
        self.address(Type::I8, table, &[distance], Traits::NONE)
    }

    /// Each bit of `b` picks a shifted copy of `a`, and those are added without carries.
    fn carryless_product(&mut self, a: Value, b: Value) -> Result<Value> {
        let ty = self.type_of(a);
        let mut product = self.function.zero(ty);
        for bit in 0..ty.element_bits() {
            let distance = self.function.int(ty, bit.into());
            let [term, chooser] =
                [(op::SHL, a), (op::LSHR, b)].map(|(op, value)| self.compute(op, &[value, distance], Traits::NONE));
            let is_chosen = self.resize(op::ZEXT, Type::I1.with_lanes(ty.lanes()), chooser?)?;
            let sum = self.compute(op::XOR, &[product, term?], Traits::NONE)?;
            product = self.select([is_chosen, sum, product], Traits::NONE)?;
        }
        Ok(product)
    }

    /// By repeated squaring, so that it needs no library.
    pub(super) fn constant_power(&mut self, mut square: Value, exponent: i64, flags: Traits) -> Result<Value> {
        let ty = self.type_of(square);
        let Some(one) = floats::from_double(ty.element(), 1.0) else { return self.fail("`llvm.powi` needs a float") };
        let (one, mut power) = (self.function.splat_constant(ty, &Bits::of(one).0), None);
        for bit in 0..u64::BITS - exponent.unsigned_abs().leading_zeros() {
            if bit > 0 {
                square = self.compute(op::FMUL, &[square, square], flags)?;
            }
            if exponent.unsigned_abs() >> bit & 1 != 0 {
                power = Some(power.map_or(Ok(square), |power| self.compute(op::FMUL, &[power, square], flags))?);
            }
        }
        if exponent < 0 {
            self.compute(op::FDIV, &[one, power.unwrap_or(one)], flags)
        } else {
            Ok(power.unwrap_or(one))
        }
    }
}
