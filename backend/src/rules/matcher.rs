//! Matches the patterns of rules against instructions: a decision tree finds the candidates, which are then tried in turn.

use smallvec::SmallVec;
use tdgen_rules::{Candidate, DecisionId, Pattern, Query, Rule, RuleId, Type};

use super::fold_lanes::lanes;
use crate::ir::{Bits, Function, Value, floats, mask, sign_extend};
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

/// What is left of a pattern.
struct Cursor<'p> {
    nodes: std::slice::Iter<'p, Pattern>,
    /// A bit for each operation to come, if it takes its operands in reverse.
    reversed: u8,
}

/// The rules of a decision tree that the operations of these operands leave open, in the order in which they apply.
#[inline]
pub fn candidates(function: &Function, tree: DecisionId, operands: &[Value]) -> &'static [Candidate] {
    function.target.tables.candidates(tree, |user: Option<Value>, index| {
        let operand = user.map_or(operands, |user| function.operands(user))[index];
        (operand, function[operand].op)
    })
}

/// Whether a value is a constant that has the number, sign-extended or truncated, in each lane.
pub fn is_splat(function: &Function, value: Value, number: i128) -> bool {
    let (Some(limbs), ty) = (function.limbs(value), function[value].ty) else { return false };
    let width = ty.element_bits();
    let has_number = |lane: u32| {
        (0..width).step_by(64).all(|bit| {
            Bits::word(limbs, lane * width + bit, width - bit) == number.unbounded_shr(bit) as u64 & mask(width - bit)
        })
    };
    (0..ty.lanes().max(1)).all(has_number)
}

impl Matcher<'_> {
    /// The first rule of a tree whose conditions and pattern fit. `query` is asked for only if a pattern matches.
    #[inline]
    pub fn first(
        &self,
        tree: DecisionId,
        operands: &[Value],
        query: impl Fn() -> Query,
        names: &mut Bindings,
    ) -> Option<RuleId> {
        let mut candidates = candidates(self.function, tree, operands).iter();
        candidates.find(|&&candidate| self.fits(candidate, operands, &query, names)).map(|candidate| candidate.0)
    }

    #[inline]
    pub fn fits(
        &self,
        Candidate(rule, reversed): Candidate,
        operands: &[Value],
        query: impl Fn() -> Query,
        names: &mut Bindings,
    ) -> bool {
        let target = self.function.target;
        let rule = &target.rules[rule.index()];
        names.clear();
        if rule.pattern.is_empty() {
            names.extend((0..operands.len()).map(|index| operands[index ^ usize::from(reversed)]));
        } else {
            let mut cursor = Cursor { nodes: target.patterns[rule.pattern.range()].iter(), reversed };
            if self.all(&mut cursor, operands, names).is_none() {
                return false;
            }
        }
        let Query { types, traits, .. } = query();
        target.holds_both(rule.types, types) && target.passes(rule.test, traits) && self.subtarget.has(rule.features)
    }

    /// Matches an intrinsic's results and operands. Its names are just its operands.
    pub fn signature(&self, rule: &Rule, results: &[Type], operands: &[Value]) -> bool {
        let pattern = &self.function.target.patterns[rule.pattern.range()];
        let has_type = |(node, &ty): (&Pattern, &Type)| matches!(*node, Pattern::Result(set) if self.function.target.holds(set, ty));
        pattern.len() == results.len() + operands.len() && pattern.iter().zip(results).all(has_type) && {
            let mut cursor = Cursor { nodes: pattern[results.len()..].iter(), reversed: 0 };
            self.all(&mut cursor, operands, &mut Bindings::new()).is_some()
        }
    }

    /// Matches the operands of one operation.
    #[inline]
    fn all(&self, cursor: &mut Cursor, operands: &[Value], names: &mut Bindings) -> Option<()> {
        let (function, target, is_reversed) = (self.function, self.function.target, usize::from(cursor.reversed & 1));
        cursor.reversed >>= 1;
        for index in 0..operands.len() {
            let value = operands[index ^ is_reversed];
            let inst = &function[value];
            match *cursor.nodes.next()? {
                Pattern::Bind(set) if target.holds(set, inst.ty) => names.push(value),
                Pattern::Immediate(set, least, most) if target.holds(set, inst.ty) => {
                    // A bound may mean the bits as signed or as unsigned.
                    let is_within = |bits: u64| {
                        let readings = [sign_extend(bits, inst.ty.element_bits()), bits as i64];
                        readings.iter().any(|number| (least..=most).contains(number))
                    };
                    match inst.op {
                        op::CONSTANT if !inst.ty.is_vector() => is_within(inst.data),
                        _ => lanes(function, value)?.all(is_within),
                    }
                    .then(|| names.push(value))?;
                }
                Pattern::Same(index) if names[index as usize] == value => {}
                Pattern::Literal(number) if inst.op == op::CONSTANT && !inst.ty.is_vector() => {
                    (inst.data == number as u64 & mask(inst.ty.bits())).then_some(())?;
                }
                Pattern::Literal(number) if is_splat(function, value, number.into()) => {}
                Pattern::Real(bits) if function.limbs(value).is_some() => {
                    let lane = floats::from_double(inst.ty.element(), f64::from_bits(bits))?;
                    is_splat(function, value, lane as i128).then_some(())?;
                }
                Pattern::Defined(op, sets, test, sole) if inst.op == op => {
                    let fits = target.passes(test, inst.traits())
                        && (!sole || self.uses.get(value.index()) == Some(&1))
                        && target.holds_both(sets, query_of(function, value).types);
                    self.all(fits.then_some(&mut *cursor)?, function.operands(value), names)?;
                }
                _ => return None,
            }
        }
        Some(())
    }
}
