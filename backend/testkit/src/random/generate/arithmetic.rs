//! Statements that compute a value from values.

use super::Generator;
use super::emit::{BOOL, I32, constant};
use crate::random::Feature;
use crate::random::program::Operand;
use crate::reference::{BigInt, Float, Scalar, Type, Value};

const INTEGER_COMPARISONS: &[&str] = &[
    "icmp eq", "icmp ne", "icmp slt", "icmp sle", "icmp sgt", "icmp sge", "icmp ult", "icmp ule", "icmp ugt",
    "icmp uge",
];
const FLOAT_COMPARISONS: &[&str] = &[
    "fcmp oeq", "fcmp one", "fcmp olt", "fcmp ole", "fcmp ogt", "fcmp oge", "fcmp ord", "fcmp ueq", "fcmp une",
    "fcmp ult", "fcmp ule", "fcmp ugt", "fcmp uge", "fcmp uno",
];

impl Generator<'_> {
    pub fn computation(&mut self) {
        let recent = self.existing(|ty| matches!(ty.scalar(), Some(Scalar::Int(_) | Scalar::Float(_))));
        let mut value = match recent {
            Some(value) if self.one_in(3) => value,
            _ => {
                if let Some(passed_over) = recent.filter(|_| self.rng.bool()) {
                    self.observe(&passed_over);
                }
                let ty = self.number_type();
                self.variable(&ty)
            }
        };
        // A chain whose links have one use each is what patterns match.
        for _ in 0..self.rng.u32(1..4) {
            value = self.operation_on(&value);
        }
        self.define(value);
    }

    fn operation_on(&mut self, a: &Operand) -> Operand {
        let ty = a.ty();
        match (self.rng.u32(..16), ty.scalar()) {
            (0..3, _) => self.conversion(a),
            (3, _) => self.reinterpretation(a),
            (4, _) => {
                let b = self.operand(ty);
                let condition = if self.rng.bool() { self.comparison(a, &b) } else { self.variable(&BOOL) };
                self.select(&condition, a, &b)
            }
            (5..9, Some(scalar)) if *ty != Type::Scalar(scalar) => self.vector_operation(a, scalar),
            (9, _) if self.has(Feature::Aggregates) && self.one_in(3) => self.through_aggregate(a),
            (_, Some(Scalar::Float(format))) => self.float_operation(a, format),
            (_, scalar) => self.integer_operation(a, scalar.map_or(0, Scalar::bits)),
        }
    }

    fn comparison(&mut self, a: &Operand, b: &Operand) -> Operand {
        let is_float = matches!(a.ty().scalar(), Some(Scalar::Float(_)));
        let name = self.choose(if is_float { FLOAT_COMPARISONS } else { INTEGER_COMPARISONS });
        self.compare(name, a, b)
    }

    pub fn condition(&mut self) -> Operand {
        let ty = match self.number_type().scalar() {
            Some(scalar) if scalar.bits() > 1 => Type::Scalar(scalar),
            _ => I32,
        };
        let (a, b) = (self.variable(&ty), self.operand(&ty));
        self.comparison(&a, &b)
    }

    fn shift_count(&mut self, ty: &Type, bits: u32) -> Operand {
        if self.rng.bool() { constant(ty, self.rng.u32(..bits)) } else { self.below(ty, bits) }
    }

    fn integer_operation(&mut self, a: &Operand, bits: u32) -> Operand {
        let ty = a.ty();
        let (name, rest) = match self.rng.u32(..20) {
            0..8 => (self.word("add add sub mul mul and or xor"), vec![self.operand(ty)]),
            8..11 => {
                (self.word("shl shl lshr lshr ashr ashr llvm.ushl.sat llvm.sshl.sat"), vec![self.shift_count(ty, bits)])
            }
            11 => ("and", vec![constant(ty, (BigInt::from(1) << self.rng.u32(1..=bits)) - 1)]),
            12 if bits > 1 => (self.word("udiv sdiv urem srem"), vec![self.divisor(a, bits)]),
            13 => (self.word("llvm.smin llvm.smax llvm.umin llvm.umax"), vec![self.operand(ty)]),
            14 => (self.word("llvm.sadd.sat llvm.uadd.sat llvm.ssub.sat llvm.usub.sat"), vec![self.operand(ty)]),
            15 => (self.word("llvm.abs llvm.ctlz llvm.cttz"), vec![constant(&BOOL, 0)]),
            16 if bits.is_multiple_of(16) && self.one_in(3) => ("llvm.bswap", Vec::new()),
            16 => (self.word("llvm.ctpop llvm.bitreverse freeze"), Vec::new()),
            17 if bits <= 64 || bits.is_power_of_two() || self.has(Feature::RareIntrinsics) => {
                let low = if self.one_in(3) { a.clone() } else { self.operand(ty) };
                (self.word("llvm.fshl llvm.fshr"), vec![low, self.operand(ty)])
            }
            18 => return self.with_overflow(a),
            _ => {
                let b = self.operand(ty);
                if bits > 1 && self.one_in(4) {
                    (self.word("llvm.scmp llvm.ucmp"), vec![b])
                } else {
                    let (outcome, extension) = (self.comparison(a, &b), self.word("zext sext"));
                    return self.resize(&outcome, extension, ty);
                }
            }
        };
        self.apply_to(name, a, &rest)
    }

    fn apply_to(&mut self, name: &'static str, first: &Operand, rest: &[Operand]) -> Operand {
        self.apply(name, &[first].into_iter().chain(rest).collect::<Vec<_>>())
    }

    /// Not zero, nor -1 where the dividend is the least number.
    fn divisor(&mut self, dividend: &Operand, bits: u32) -> Operand {
        let ty = dividend.ty();
        let candidate = Value::random(&Type::int(bits), &mut self.rng).to_signed();
        if self.rng.bool() && !(-1..=0).any(|unsafe_divisor| candidate == unsafe_divisor.into()) {
            return constant(ty, candidate);
        }
        let divisor = self.variable(ty);
        let is_zero = self.compare("icmp eq", &divisor, &constant(ty, 0));
        let is_minus_one = self.compare("icmp eq", &divisor, &constant(ty, -1));
        let is_least = self.compare("icmp eq", dividend, &constant(ty, BigInt::from(1) << (bits - 1)));
        let overflows = self.apply("and", &[&is_minus_one, &is_least]);
        let is_unsafe = self.apply("or", &[&is_zero, &overflows]);
        self.select(&is_unsafe, &constant(ty, 1), &divisor)
    }

    fn with_overflow(&mut self, a: &Operand) -> Operand {
        let name = self.word(
            "llvm.sadd.with.overflow llvm.uadd.with.overflow llvm.ssub.with.overflow
            llvm.usub.with.overflow llvm.smul.with.overflow llvm.umul.with.overflow",
        );
        let (b, ty) = (self.operand(a.ty()), Type::pair(a.ty().clone(), a.ty().with_scalar(Scalar::Int(1))));
        let pair = self.compute(name, &[a, &b], &ty);
        let overflows = self.member(&pair, 1);
        self.define(overflows);
        self.member(&pair, 0)
    }

    /// A signaling NaN would leave a minimum or maximum unspecified, and arithmetic may not quiet one.
    fn quiet(&mut self, value: &Operand, format: Float) -> Operand {
        let is_nan = self.compare("fcmp uno", value, value);
        self.select(&is_nan, &constant(value.ty(), format.nearest(f64::NAN)), value)
    }

    fn float_operation(&mut self, a: &Operand, format: Float) -> Operand {
        let ty = a.ty();
        let has_library = self.has(Feature::FloatLibrary);
        let (name, rest) = match self.rng.u32(..20) {
            0..2 if format != Float::BFloat || self.has(Feature::RareIntrinsics) => {
                ("llvm.fma", vec![self.operand(ty), self.operand(ty)])
            }
            2..4 => (self.word("fneg fneg llvm.fabs llvm.sqrt"), Vec::new()),
            4..6 => (
                self.word("llvm.floor llvm.ceil llvm.trunc llvm.rint llvm.nearbyint llvm.round llvm.roundeven"),
                Vec::new(),
            ),
            6 => {
                let sign = self.operand(ty);
                ("llvm.copysign", vec![self.settled(&sign)])
            }
            7 if format != Float::Quad || self.has(Feature::RareIntrinsics) => {
                (self.word("llvm.minimum llvm.maximum"), vec![self.operand(ty)])
            }
            8 => {
                let b = self.operand(ty);
                let (a, b, name) =
                    (self.quiet(a, format), self.quiet(&b, format), self.word("llvm.minnum llvm.maxnum"));
                let either_zero = self.apply(name, &[&a, &b]);
                return self.with_constant("fadd", &either_zero, 0);
            }
            9 if has_library => (self.word("frem frem llvm.minimumnum llvm.maximumnum"), vec![self.operand(ty)]),
            10 if has_library && self.one_in(2) => {
                let exponent = self.below(&ty.with_scalar(Scalar::Int(32)), 512);
                ("llvm.ldexp", vec![self.with_constant("sub", &exponent, 256)])
            }
            11 if self.one_in(2) => {
                let classes = constant(&I32, self.rng.u32(..256) * 4 + self.choose(&[0, 3]));
                let (is_in, b) = (
                    self.compute("llvm.is.fpclass", &[a, &classes], &ty.with_scalar(Scalar::Int(1))),
                    self.operand(ty),
                );
                return self.select(&is_in, &b, a);
            }
            _ => (self.word("fadd fadd fsub fmul fmul fdiv"), vec![self.operand(ty)]),
        };
        self.apply_to(name, a, &rest)
    }

    fn conversion(&mut self, a: &Operand) -> Operand {
        let fresh = if self.one_in(3) { Scalar::Float(self.float_format()) } else { Scalar::Int(self.integer_width()) };
        let to = self.number_type().scalar().filter(|&to| Some(to) != a.ty().scalar()).unwrap_or(fresh);
        let ty = a.ty().with_scalar(to);
        let is_rare = |bits: u32| bits == 1 || bits > 64;
        let (name, is_rare) = match (a.ty().scalar().unwrap_or(to), to) {
            (Scalar::Float(from), Scalar::Float(to)) if from.bits() == to.bits() => return a.clone(),
            (Scalar::Float(from), Scalar::Float(to)) if from.bits() < to.bits() => ("fpext", false),
            (Scalar::Float(from), Scalar::Float(to)) => ("fptrunc", to == Float::BFloat && from != Float::Single),
            (Scalar::Float(_), to) => (self.word("llvm.fptosi.sat llvm.fptoui.sat"), is_rare(to.bits())),
            (from, Scalar::Float(to)) => (self.word("sitofp uitofp"), is_rare(from.bits()) || to == Float::BFloat),
            _ if ty.bits() > 2048 => return a.clone(),
            _ => {
                let extension = self.word("zext sext");
                return self.resize(a, extension, &ty);
            }
        };
        if is_rare && !self.has(Feature::RareConversions) { a.clone() } else { self.compute(name, &[a], &ty) }
    }

    fn reinterpretation(&mut self, a: &Operand) -> Operand {
        let bits = a.ty().bits();
        let lane = if self.one_in(3) { Scalar::Float(self.float_format()) } else { Scalar::Int(self.integer_width()) };
        let ty = match bits / lane.bits() {
            1 if bits == lane.bits() => Type::Scalar(lane),
            length @ 2..=16 if bits.is_multiple_of(lane.bits()) && self.has(Feature::Vectors) => {
                Type::Vector(length, lane)
            }
            _ if bits <= 64 && (bits >= 8 && bits.is_power_of_two() || self.has(Feature::OddIntegers)) => {
                Type::int(bits)
            }
            _ => return a.clone(),
        };
        let is_rare = bits == 16 && lane.bits() < 8 && matches!(a.ty().scalar(), Some(Scalar::Float(_)));
        if !self.may_pack(a.ty()) || !self.may_pack(&ty) || (is_rare && !self.has(Feature::RareConversions)) {
            return a.clone();
        }
        let settled = self.settled(a);
        self.compute("bitcast", &[&settled], &ty)
    }

    fn vector_operation(&mut self, a: &Operand, scalar: Scalar) -> Operand {
        let (ty, element, length) = (a.ty(), Type::Scalar(scalar), a.ty().members().len() as u32);
        let lane = |g: &mut Self| if g.one_in(3) { g.below(&I32, length) } else { constant(&I32, g.rng.u32(..length)) };
        match (self.rng.u32(..8), scalar) {
            (0, _) => {
                let index = lane(self);
                self.compute("extractelement", &[a, &index], &element)
            }
            (1..3, _) => {
                let (inserted, index) = (self.operand(&element), lane(self));
                self.apply("insertelement", &[a, &inserted, &index])
            }
            (3, Scalar::Int(_)) => {
                let name = self.word(
                    "llvm.vector.reduce.add llvm.vector.reduce.mul llvm.vector.reduce.and llvm.vector.reduce.or
                    llvm.vector.reduce.xor llvm.vector.reduce.smin llvm.vector.reduce.smax llvm.vector.reduce.umin
                    llvm.vector.reduce.umax",
                );
                self.compute(name, &[a], &element)
            }
            (3, _) => {
                let (start, name) =
                    (self.operand(&element), self.word("llvm.vector.reduce.fadd llvm.vector.reduce.fmul"));
                self.apply(name, &[&start, a])
            }
            _ => {
                let (b, lanes_read) = match self.rng.u32(..3) {
                    0 => (Operand::Poison(ty.clone()), length),
                    1 => (self.assemble(ty), 2 * length),
                    _ => (self.operand(ty), 2 * length),
                };
                let result_length = if self.one_in(3) { self.rng.u32(1..=length + 1) } else { length };
                let lanes = (0..result_length).map(|_| self.rng.u32(..lanes_read).into()).collect();
                let mask = Operand::Constant(Value { ty: Type::Vector(result_length, Scalar::Int(32)), lanes });
                self.compute("shufflevector", &[a, &b, &mask], &Type::Vector(result_length, scalar))
            }
        }
    }

    fn through_aggregate(&mut self, a: &Operand) -> Operand {
        let inner = Type::Array(2, Box::new(a.ty().clone()));
        let ty = Type::pair(self.data_type(1), inner);
        let whole = self.operand(&ty);
        let [field, written, read] = [1, self.rng.u32(..2), self.rng.u32(..2)].map(|index| constant(&I32, index));
        let changed = self.apply("insertvalue", &[&whole, a, &field, &written]);
        self.define(changed.clone());
        self.compute("extractvalue", &[&changed, &field, &read], a.ty())
    }
}
