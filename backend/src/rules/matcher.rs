//! Matches the patterns of rules against instructions.

use std::ops::Range;

use smallvec::SmallVec;
use tdgen_rules::{Op, Pattern, Properties, Query, Rule, RuleId, Type};

use crate::ir::{Function, Value, floats, mask};
use crate::target::{Subtarget, op};

/// What a pattern's names stand for.
pub type Bindings = SmallVec<[Value; 8]>;

#[inline]
pub fn query_of(function: &Function, value: Value) -> Query {
    let (inst, operands) = (&function[value], function.operands(value));
    let result = if inst.ty == Type::TUPLE { function[Value(value.0 + 1)].ty } else { inst.ty };
    Query {
        op: inst.op,
        types: function.target.bind(inst.op, result, |index| function[operands[index]].ty),
        traits: inst.traits(),
    }
}

pub struct Matcher<'f> {
    pub function: &'f Function,
    pub subtarget: &'f Subtarget,
    /// How often each value is used. Where that is unknown, no value has a sole user.
    pub uses: &'f [u32],
}

impl Matcher<'_> {
    /// The first of `rules` whose conditions and pattern fit. `query` is asked for only if a pattern matches.
    #[inline]
    pub fn first(
        &self,
        rules: Range<usize>,
        op: Op,
        operands: &[Value],
        query: impl Fn() -> Query,
        names: &mut Bindings,
    ) -> Option<RuleId> {
        let present = operands.iter().fold(0, |present, &operand| present | self.function[operand].op.bit());
        // A number in a pattern matches a wide constant too.
        let missing = !(present | if present & op::WIDE_CONSTANT.bit() != 0 { op::CONSTANT.bit() } else { 0 });
        let fits = |rule: &Rule| {
            rule.operand_ops & missing == 0 && self.operands(rule, op, operands, names) && {
                let Query { types, traits, .. } = query();
                self.function.target.holds_both(rule.types, types)
                    && self.function.target.passes(rule.test, traits)
                    && self.subtarget.has(rule.features)
            }
        };
        self.function.target.rules[rules.clone()]
            .iter()
            .position(fits)
            .map(|index| RuleId((rules.start + index) as u16))
    }

    #[inline]
    fn operands(&self, rule: &Rule, op: Op, operands: &[Value], names: &mut Bindings) -> bool {
        names.clear();
        if rule.pattern.is_empty() {
            names.extend_from_slice(operands);
            return true;
        }
        self.either_way(&self.function.target.patterns[rule.pattern.range()], op, operands, names).is_some()
    }

    /// Matches an intrinsic's results and operands. Its names are just its operands.
    pub fn signature(&self, rule: &Rule, results: &[Type], operands: &[Value]) -> bool {
        let pattern = &self.function.target.patterns[rule.pattern.range()];
        let has_type = |(node, &ty): (&Pattern, &Type)| matches!(*node, Pattern::Result(set) if self.function.target.holds(set, ty));
        pattern.len() == results.len() + operands.len()
            && pattern.iter().zip(results).all(has_type)
            && self.all(&pattern[results.len()..], operands, &mut Bindings::new()).is_some()
    }

    /// Whether a value is a constant that has the number, sign-extended or truncated, in each lane.
    fn is_splat(&self, value: Value, number: i128) -> bool {
        let (Some(limbs), ty) = (self.function.limbs(value), self.function[value].ty) else { return false };
        let agrees = |bit: u32| {
            let wanted = number.unbounded_shr(bit % ty.element_bits()) & 1 != 0;
            (limbs[bit as usize / 64] >> (bit % 64) & 1 != 0) == wanted
        };
        (0..ty.bits()).all(agrees)
    }

    /// Each of these returns the rest of the pattern.
    fn either_way<'p>(
        &self,
        pattern: &'p [Pattern],
        op: Op,
        operands: &[Value],
        names: &mut Bindings,
    ) -> Option<&'p [Pattern]> {
        let bound = names.len();
        self.all(pattern, operands, names).or_else(|| {
            let (&[first, second], true) = (operands, self.function.target.properties(op).has(Properties::COMMUTATIVE))
            else {
                return None;
            };
            // Constants come last in instructions, so a pattern that has one last has had its chance.
            let is_constant =
                |node: &Pattern| matches!(node, Pattern::Immediate(..) | Pattern::Literal(_) | Pattern::Real(_));
            if self.function[second].op == op::CONSTANT
                && matches!(pattern, [Pattern::Bind(_), last, ..] if is_constant(last))
            {
                return None;
            }
            names.truncate(bound);
            self.all(pattern, &[second, first], names)
        })
    }

    #[inline]
    fn all<'p>(&self, mut pattern: &'p [Pattern], operands: &[Value], names: &mut Bindings) -> Option<&'p [Pattern]> {
        for &value in operands {
            let ((&node, rest), inst) = (pattern.split_first()?, &self.function[value]);
            pattern = rest;
            match node {
                Pattern::Bind(set) if self.function.target.holds(set, inst.ty) => names.push(value),
                Pattern::Immediate(set, least, most)
                    if inst.op == op::CONSTANT && self.function.target.holds(set, inst.ty) =>
                {
                    // A bound may mean the bits as signed or as unsigned.
                    let readings = [self.function.known_signed(value)?, inst.data as i64];
                    readings.iter().any(|number| (least..=most).contains(number)).then(|| names.push(value))?;
                }
                Pattern::Same(index) if names[index as usize] == value => {}
                Pattern::Literal(number) if inst.op == op::CONSTANT && !inst.ty.is_vector() => {
                    (inst.data == number as u64 & mask(inst.ty.bits())).then_some(())?;
                }
                Pattern::Literal(number) if self.is_splat(value, number.into()) => {}
                Pattern::Real(bits) if self.function.limbs(value).is_some() => {
                    let lane = floats::from_double(inst.ty.element(), f64::from_bits(bits))?;
                    self.is_splat(value, lane as i128).then_some(())?;
                }
                Pattern::Defined(op, sets, test, sole) if inst.op == op => {
                    let fits = self.function.target.passes(test, inst.traits())
                        && (!sole || self.uses.get(value.index()) == Some(&1))
                        && self.function.target.holds_both(sets, query_of(self.function, value).types);
                    pattern = self.either_way(fits.then_some(pattern)?, op, self.function.operands(value), names)?;
                }
                _ => return None,
            }
        }
        Some(pattern)
    }
}
