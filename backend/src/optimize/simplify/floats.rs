//! Arithmetic on constant floats, and float arithmetic that constants make cheaper.
//!
//! No constant that is a NaN or a subnormal is read or made, so neither payloads nor the mode of flushing can show.

use tdgen_rules::{Machine, Query, Traits, Type};

use super::Simplifier;
use crate::ir::Value;
use crate::support::options::Division;
use crate::target::{op, traits, ty};

impl Simplifier<'_, '_> {
    fn real_of(&self, value: Value) -> Option<f64> {
        let is_plain = |class| !matches!(class, std::num::FpCategory::Nan | std::num::FpCategory::Subnormal);
        match (self.function.known(value)?, self.function[value].ty) {
            (bits, ty::F32) => {
                Some(f32::from_bits(bits as u32)).filter(|real| is_plain(real.classify())).map(f64::from)
            }
            (bits, ty::F64) => Some(f64::from_bits(bits)).filter(|real| is_plain(real.classify())),
            _ => None,
        }
    }

    /// The nearest value, unless it is a NaN or so small that flushing might take it.
    fn rounded(&mut self, ty: Type, real: f64) -> Option<Value> {
        let (bits, least) = match ty {
            ty::F32 => ((real as f32).to_bits().into(), f32::MIN_POSITIVE.into()),
            ty::F64 => (real.to_bits(), f64::MIN_POSITIVE),
            _ => return None,
        };
        (real == 0.0 || real.abs() >= least).then(|| self.function.small_constant(ty, bits))
    }

    pub(super) fn fold_float(&mut self, value: Value) -> Option<Value> {
        let (inst, operands) = (self.function[value], self.function.operands(value));
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        if let op::SITOFP | op::UITOFP = inst.op {
            let number = if inst.op == op::SITOFP {
                self.function.known_signed(first)?.into()
            } else {
                i128::from(self.function.known(first)?)
            };
            // A larger one would be rounded twice.
            return (self.type_of(first).is_int() && number.abs() <= 1 << f64::MANTISSA_DIGITS)
                .then(|| self.rounded(inst.ty, number as f64))?;
        }
        let count = operands.len();
        let (a, b) = match (self.real_of(first), self.real_of(last)) {
            (Some(a), Some(b)) => (a, b),
            _ if count != 2 => return None,
            (None, Some(b)) => return self.with_constant(value, first, b),
            (Some(a), None) if inst.op == op::FSUB && a.to_bits() == (-0f64).to_bits() => {
                return self.negate(value, last);
            }
            (Some(a), None) if matches!(inst.op, op::FADD | op::FMUL) => return self.with_constant(value, last, a),
            _ if inst.op == op::FMUL => {
                return self.choose_sign(value, first, last).or_else(|| self.choose_sign(value, last, first));
            }
            _ => return None,
        };
        // A double has over twice the digits of a float, so rounding these twice does no harm.
        let real = match inst.op {
            _ if count > 2 => return None,
            op::FADD => a + b,
            op::FSUB => a - b,
            op::FMUL => a * b,
            op::FDIV => a / b,
            op::SQRT => a.sqrt(),
            op::FPEXT | op::FPTRUNC => a,
            op::FNEG => -a,
            op::FABS => a.abs(),
            op::FLOOR => a.floor(),
            op::CEIL => a.ceil(),
            op::FPTOSI | op::FPTOUI
                if inst.ty.is_int() && inst.ty.bits() >= 32 && (0.0..=f64::from(i32::MAX)).contains(&a) =>
            {
                return Some(self.function.int(inst.ty, a as i64));
            }
            op => {
                let holds = match op {
                    op::FOEQ | op::FUEQ => a == b,
                    op::FONE | op::FUNE => a != b,
                    op::FOLT | op::FULT => a < b,
                    op::FOLE | op::FULE => a <= b,
                    op::FOGT | op::FUGT => a > b,
                    op::FOGE | op::FUGE => a >= b,
                    op::FORD | op::FUNO => op == op::FORD,
                    _ => return None,
                };
                return Some(self.function.int(Type::I1, holds.into()));
            }
        };
        self.rounded(inst.ty, real)
    }

    /// LLVM lets an operation that changes no number keep even a signalling NaN.
    fn with_constant(&mut self, value: Value, operand: Value, constant: f64) -> Option<Value> {
        let inst = self.function[value];
        let is_identity = match inst.op {
            op::FMUL | op::FDIV if constant == -1.0 => return self.negate(value, operand),
            op::FMUL | op::FDIV => constant == 1.0,
            op::FADD | op::FSUB => {
                constant == 0.0
                    && (constant.is_sign_negative() == (inst.op == op::FADD) || inst.traits().has(traits::NSZ))
            }
            _ => return self.narrow_comparison(value, operand, constant),
        };
        let keeps_subnormals = !inst.traits().has(traits::FLUSH_SUBNORMALS);
        (is_identity && keeps_subnormals).then_some(operand).or_else(|| self.by_reciprocal(value, operand, constant))
    }

    /// In place of arithmetic, which may give any NaN for a NaN.
    fn negate(&mut self, arithmetic: Value, operand: Value) -> Option<Value> {
        let inst = self.function[arithmetic];
        let query = Query { op: op::FNEG, types: [inst.ty, Type::VOID], traits: traits::PAYLOAD_UNUSED };
        (!inst.traits().has(traits::FLUSH_SUBNORMALS)).then(|| self.apply(query, &[operand]))
    }

    /// A product by a choice of 1 or -1.
    fn choose_sign(&mut self, product: Value, operand: Value, sign: Value) -> Option<Value> {
        let (op::SELECT, &[condition, then, otherwise]) = (self.function[sign].op, self.function.operands(sign)) else {
            return None;
        };
        let signs = [self.real_of(then)?, self.real_of(otherwise)?];
        let negated = (signs[0].abs() == 1.0 && signs[1] == -signs[0]).then(|| self.negate(product, operand))??;
        let [then, otherwise] = signs.map(|sign| if sign < 0.0 { negated } else { operand });
        Some(self.compute(op::SELECT, &[condition, then, otherwise]))
    }

    /// C compares a `float` with a literal in `double`. No float lies between the literal and its neighbour.
    fn narrow_comparison(&mut self, comparison: Value, wide: Value, bound: f64) -> Option<Value> {
        let (op, nearest) = (self.function[comparison].op, bound as f32);
        let bound = match op {
            op::FOLT | op::FULT | op::FOGE | op::FUGE if f64::from(nearest) < bound => nearest.next_up(),
            op::FOGT | op::FUGT | op::FOLE | op::FULE if f64::from(nearest) > bound => nearest.next_down(),
            op::FOLT | op::FULT | op::FOGE | op::FUGE | op::FOGT | op::FUGT | op::FOLE | op::FULE => nearest,
            op::FOEQ | op::FUNE if f64::from(nearest) == bound => nearest,
            _ => return None,
        };
        let narrow = (self.function[wide].op == op::FPEXT).then(|| self.as_float(wide))??;
        let operands = [narrow, self.rounded(ty::F32, bound.into())?];
        Some(self.compute(op, &operands))
    }

    /// The reciprocal of a power of two is exact.
    fn by_reciprocal(&mut self, value: Value, dividend: Value, divisor: f64) -> Option<Value> {
        let inst = self.function[value];
        let is_power = divisor.to_bits() << 12 == 0 && divisor.is_normal();
        let factor = (inst.op == op::FDIV && is_power).then(|| self.rounded(inst.ty, divisor.recip()))??;
        // A product that the source did not write must not fuse.
        let traits = inst.traits() & traits::FLUSH_SUBNORMALS;
        Some(self.apply(Query { op: op::FMUL, types: [inst.ty, Type::VOID], traits }, &[dividend, factor]))
    }

    /// The `float` that a `double` was made from, or is equal to.
    fn as_float(&mut self, value: Value) -> Option<Value> {
        match (self.function[value].op, self.function.operands(value)) {
            (op::FPEXT, &[inner]) if !self.function[value].traits().has(traits::FLUSH_SUBNORMALS) => {
                Some(inner).filter(|&inner| self.type_of(inner) == ty::F32)
            }
            _ => self
                .real_of(value)
                .filter(|&real| f64::from(real as f32) == real)
                .and_then(|real| self.rounded(ty::F32, real)),
        }
    }

    /// One operation on floats that C's rules do in `double` and round back, which gives the same bits (Figueroa).
    pub(super) fn narrow_float(&mut self, truncation: Value, wide: Value) -> Option<Value> {
        let (outer, inner, &[a, b]) = (self.function[truncation], self.function[wide], self.function.operands(wide))
        else {
            return None;
        };
        let is_exact = matches!(inner.op, op::FADD | op::FSUB | op::FMUL | op::FDIV)
            && !outer.traits().has(traits::FLUSH_SUBNORMALS);
        let would_approximate = inner.op == op::FDIV
            && matches!(self.context.options.division, Some(Division::Approximate | Division::TwoUlp));
        (is_exact && !would_approximate && [outer.ty, inner.ty] == [ty::F32, ty::F64]).then_some(())?;
        let operands = [self.as_float(a)?, self.as_float(b)?];
        let value = self.function.create(inner.op, ty::F32, &operands, Traits::NONE.0);
        Some(self.simplify(value))
    }
}
