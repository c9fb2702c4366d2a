//! Expressions in the shape of each optional rule's pattern, and for each rule that needs a flag or a mode.

use fastrand::Rng;
use rayon::prelude::*;
use tdgen_backend::TABLES;
use tdgen_backend::rows::{SpelledFlag, traits};
use tdgen_rules::{Kind, Op, Pattern, Rule, SetId, TestId, Traits, Type};
use testkit::reference::{self, Scalar, Value};

use crate::expression::{Expression, INEXACT_FLAGS, apply, number};
use crate::kernel::{Agreement, Kernel};
use crate::tally::Tally;
use crate::targets::{Addresses, MODES, Target};
use crate::types::{self, in_ir, seeded};

/// A guard picks among constants, so a rule with one gets more.
const KERNELS: usize = 12;
const GUARDED_KERNELS: usize = 80;
const ATTEMPTS: usize = 20;
const JOBS: usize = 16;

pub fn run(tally: &Tally) {
    let rules = |op: Op| {
        let operation = TABLES.operation(op);
        let needs_flag = move |&index: &usize| {
            operation.properties.is_pure() && TABLES.tests[TABLES.rules[index].test.index()].required != 0
        };
        let flagged = operation.lowerings.range().filter(needs_flag);
        operation
            .combines
            .range()
            .chain(operation.fusions.range())
            .chain(flagged)
            .map(move |index| (op, &TABLES.rules[index]))
    };
    let rules: Vec<_> = (0..TABLES.operations.len() as u16).map(Op).flat_map(rules).collect();
    rules.into_par_iter().for_each(|(op, rule)| check(tally, op, rule));
    for (index, expression) in written().into_iter().enumerate() {
        let kernel = expression.with_jobs(JOBS, &mut seeded(index)).expect("the reference has each operation");
        tally.check(&format!("written expression {index}"), Target::named("sm_90"), &kernel);
    }
}

fn check(tally: &Tally, op: Op, rule: &Rule) {
    let label = format!("the pattern of `{}` at {}", TABLES.name(op), crate::origin(rule));
    let rng = &mut seeded(&label);
    let choices = choices(op, rule.types);
    let in_registers =
        choices.iter().filter(|types| types.iter().all(|&ty| ty == Type::VOID || types::is_register(ty)));
    let drawn = if rule.guard.is_some() { GUARDED_KERNELS } else { KERNELS };
    for given in in_registers.map(Some).chain(std::iter::repeat_n(None, drawn)) {
        let attempt = |_| {
            let types = *given.or_else(|| rng.choice(&choices))?;
            let pattern = TABLES.patterns[rule.pattern.range()].iter();
            let mut instance =
                Instance { pattern, names: Vec::new(), hides_bits: rule.guard.is_some(), required: Traits::NONE, rng };
            Some((instance.operation(op, types, rule.test)?, instance.required))
        };
        let Some((expression, required)) = (0..ATTEMPTS).find_map(attempt) else { continue };
        let modes = MODES.iter().fold(Traits::NONE, |all, &(mode, _)| all | mode & required);
        let kernel = kernel(expression, required, modes, rng);
        if !kernel.jobs.is_empty() {
            tally.check(&label, Target { modes, ..Target::with(rule.features, Addresses::Long, rng) }, &kernel);
        }
    }
}

/// It is as strict as the flags and modes allow.
fn kernel(mut expression: Expression, required: Traits, modes: Traits, rng: &mut Rng) -> Kernel {
    if required.has(traits::PAYLOAD_UNUSED) {
        let ty = expression.ty().clone();
        let addend = Expression::Input(expression.kernel().inputs.len(), ty.clone());
        expression = apply("fadd", [expression, addend], &ty);
    }
    if modes != Traits::NONE || INEXACT_FLAGS.iter().any(|flag| expression.has_flag(flag)) {
        return expression.with_mild_jobs(JOBS, rng);
    }
    let kernel = expression.with_jobs(JOBS, rng).expect("the reference has each operation");
    if expression.has_flag("nsz") { Kernel { agreement: Agreement::UnsignedZeros, ..kernel } } else { kernel }
}

fn choices(op: Op, sets: [SetId; 2]) -> Vec<[Type; 2]> {
    let is_candidate = |ty: &Type| match ty.kind() {
        Kind::Int | Kind::Float if types::is_register(*ty) => true,
        Kind::Int if ty.is_vector() => ty.lanes() <= 4 && [8, 32].contains(&ty.element_bits()),
        Kind::Int => ty.bits() <= 512 && (ty.bits().is_power_of_two() || ty.bits() == 24),
        kind => kind == Kind::Float && ty.lanes() <= 2,
    };
    let mut domain = types::domain(op, types::all().filter(is_candidate));
    domain.retain(|&types| TABLES.holds_both(sets, types));
    domain
}

struct Instance<'r> {
    pattern: std::slice::Iter<'static, Pattern>,
    names: Vec<Expression>,
    /// Some operands get high or low bits that are known to be zero.
    hides_bits: bool,
    /// What its operations so far need.
    required: Traits,
    rng: &'r mut Rng,
}

impl Instance<'_> {
    fn operation(&mut self, op: Op, types: [Type; 2], test: TestId) -> Option<Expression> {
        let operands = TABLES.operands(op).iter().enumerate().map(|(index, slot)| match self.pattern.as_slice() {
            // IR can say such a shift only by a constant.
            [Pattern::Bind(_), ..] if index == 1 && TABLES.name(op).ends_with("_by") => {
                self.pattern.next();
                self.names.push(number(&reference::Type::int(32), self.rng.u32(..types[0].bits()).into()));
                self.names.last().cloned()
            }
            _ => self.operand(types::slot_type(slot, types)),
        });
        let (operands, ty) = (operands.collect::<Option<Vec<_>>>()?, types::signature(op, types).1);
        let required = TABLES.tests[test.index()].required;
        let flags = SpelledFlag::ALL.iter().filter(|flag| flag.value.0 & required != 0).map(|flag| flag.spelling);
        self.required |= Traits(required);
        Some(in_source_terms(op, operands, required, &ty)?.flagged(flags))
    }

    fn operand(&mut self, ty: Type) -> Option<Expression> {
        let written = in_ir(ty);
        let named = match self.pattern.next().copied().unwrap_or(Pattern::Bind(SetId(0))) {
            Pattern::Bind(set) if TABLES.holds(set, ty) => {
                let input = Expression::Input(self.names.len(), written.clone());
                match self.hides_bits && ty.is_int() && self.rng.bool() {
                    true => apply(
                        ["lshr", "shl"][usize::from(self.rng.u32(..4) == 0)],
                        [input, number(&written, self.rng.u32(..ty.bits()).into())],
                        &written,
                    ),
                    false => input,
                }
            }
            Pattern::Immediate(set, least, most) if TABLES.holds(set, ty) => {
                let lane =
                    |_| Value::splat(&in_ir(ty.element().as_ints()), self.immediate(least, most)).lanes.remove(0);
                Expression::Constant(Value { lanes: (0..ty.lanes().max(1)).map(lane).collect(), ty: written })
            }
            Pattern::Same(index) => {
                return Some(self.names[index as usize].clone()).filter(|same| *same.ty() == written);
            }
            Pattern::Literal(literal) => return ty.element().is_int().then(|| number(&written, literal)),
            Pattern::Real(bits) => {
                let Some(Scalar::Float(format)) = written.scalar() else { return None };
                return Some(Expression::Constant(Value::splat(&written, format.nearest(f64::from_bits(bits)))));
            }
            Pattern::Defined(op, sets, test, _) => {
                let mut choices = choices(op, sets);
                choices.retain(|&types| types::slot_type(&TABLES.results(op)[0], types) == ty);
                let types = self.rng.choice(choices)?;
                return self.operation(op, types, test);
            }
            _ => return None,
        };
        self.names.push(named.clone());
        Some(named)
    }

    fn immediate(&mut self, least: i64, most: i64) -> i64 {
        let power = 1i64 << self.rng.u32(..64);
        let drawn = match self.rng.u32(..6) {
            0 => [least, most][self.rng.usize(..2)],
            1 => power,
            2 => power.wrapping_add(self.rng.i64(-1..=1)),
            3 => self.rng.i64(..) >> self.rng.u32(..64),
            _ => self.rng.i64(0..130),
        };
        if (least..=most).contains(&drawn) { drawn } else { self.rng.i64(least..=most.min(least.saturating_add(512))) }
    }
}

/// An operation that only rules can name is written as the IR that comes down to it, where there is such.
fn in_source_terms(op: Op, mut operands: Vec<Expression>, flags: u64, ty: &reference::Type) -> Option<Expression> {
    let flag_argument = TABLES.signature(op).flag_argument;
    if flag_argument != Traits::NONE {
        operands.push(number(&reference::Type::int(1), (flags & flag_argument.0 != 0).into()));
    }
    let name = match TABLES.name(op) {
        shift @ ("shl_by" | "lshr_by" | "ashr_by") => {
            let Expression::Constant(distance) = &operands[1] else { return None };
            operands[1] = number(ty, distance.to_u64() as i64);
            shift.trim_end_matches("_by")
        }
        "reinterpret" => "bitcast",
        "select_lanes" => "select",
        name @ ("select" | "freeze") => name,
        name => TABLES.find(name.as_bytes()).map(|_| name)?,
    };
    Some(apply(name, operands, ty))
}

/// Packing and unpacking, whose operations arise only as vectors are legalized.
fn written() -> Vec<Expression> {
    use reference::Type::{Scalar as Single, Vector};
    use reference::{Float, Type};

    let index = |lane: u32| number(&Type::int(32), lane.into());
    let mut expressions = Vec::new();
    let narrow_floats =
        [Float::Half, Float::BFloat].map(|format| (Scalar::Float(format), Scalar::Float(Float::Single)));
    let narrow_ints = [(8, 32), (16, 32), (32, 64)].map(|(lane, source)| (Scalar::Int(lane), Scalar::Int(source)));
    for (lane, source) in narrow_ints.into_iter().chain(narrow_floats) {
        let (lanes, narrow) =
            (source.bits() / lane.bits(), if let Scalar::Int(_) = lane { "trunc" } else { "fptrunc" });
        let (vector, word, element) = (Vector(lanes, lane), Type::int(source.bits()), Single(lane));
        let pack = |part: &dyn Fn(u32) -> Expression| {
            let insert = |packed, n| apply("insertelement", [packed, part(n), index(n)], &vector);
            (0..lanes).fold(number(&vector, 0), insert)
        };
        let packed = pack(&|n| apply(narrow, [Expression::Input(n as usize, Single(source))], &element));
        expressions.push(packed.clone());
        let Scalar::Int(_) = lane else { continue };
        let through_word = apply("bitcast", [packed], &word);
        let unpacked = apply("bitcast", [Expression::Input(0, word.clone())], &vector);
        expressions.push(apply(
            "bitcast",
            [pack(&|n| apply("extractelement", [unpacked.clone(), index(n)], &element))],
            &word,
        ));
        // The `freeze` keeps the two casts from meeting before their types are legalized.
        let again = apply("bitcast", [apply("freeze", [through_word], &word)], &vector);
        expressions.extend((0..lanes).map(|n| apply("extractelement", [again.clone(), index(n)], &element)));
    }
    // Low bits that are known to be zero, and are shifted out and back in.
    let word = Type::int(32);
    let shifted = |name, value, by| apply(name, [value, number(&word, by)], &word);
    let masked = shifted("and", Expression::Input(0, word.clone()), 0x0fff_ff00);
    expressions.push(shifted("shl", shifted("lshr", masked, 4), 4));
    // Conditions that only legalizing decides.
    let (wide, word) = (Type::int(128), Type::int(32));
    for test in ["icmp eq", "icmp ne"] {
        let condition = apply(test, [number(&wide, 5), number(&wide, 5)], &Type::int(1));
        let [a, b] = [0, 1].map(|n| Expression::Input(n, word.clone()));
        expressions.push(apply("select", [condition, a, b], &word));
    }
    // Each way of taking four bytes from two words.
    let bytes = Vector(4, Scalar::Int(8));
    for sources in 0..16 {
        let place = |packed, n: u32| {
            let source = Expression::Input((sources >> n & 1) as usize, bytes.clone());
            let byte = apply("extractelement", [source, index((3 * n + sources) % 4)], &Type::int(8));
            apply("insertelement", [packed, byte, index(n)], &bytes)
        };
        let both = apply("xor", [0, 1].map(|n| Expression::Input(n, bytes.clone())), &bytes);
        expressions.push((0..4).fold(both, place));
    }
    expressions
}
