//! Both sides of one instance of a rule, and the condition under which the second fails to refine the first.

use std::slice;

use tdgen_rules::{Action, Machine, Pattern, Query, Rule, SetId, Tables, Traits, Type, actions};

use super::instances::Instance;
use super::machine::{Choice, Lane, Obstacle, Poison, Symbolic, Value};
use super::terms::Term;
use crate::check::bits;
use crate::model::Target;

/// What one side of a rule does.
pub struct Side {
    pub results: Vec<Value>,
    pub undefined: Term,
    pub choices: Vec<Choice>,
}

pub struct Obligation<'t> {
    pub machine: Symbolic<'t>,
    /// What the pattern's names stand for.
    pub inputs: Vec<Value>,
    /// The rule applies: its constants are within bounds and its guard holds.
    pub applies: Term,
    /// When an inner operation of the pattern gives poison.
    pub inner_poison: Term,
    pub source: Side,
    pub target: Side,
}

/// Builds a pattern's value from fresh inputs.
struct PatternBuilder<'a, 't> {
    machine: &'a mut Symbolic<'t>,
    nodes: slice::Iter<'t, Pattern>,
    inner: slice::Iter<'a, Query>,
    /// Otherwise each input and inner operation has bits, as while legalizing.
    has_poison: bool,
    inner_poison: Term,
    inputs: Vec<Value>,
    applies: Term,
}

impl<'t> Obligation<'t> {
    /// `poison` is what becomes of any that the target makes. Only a combine's inputs may be poison, if it propagates.
    pub fn new(
        target: &'t Target,
        tables: &'t Tables<'t>,
        rule: &Rule,
        is_combine: bool,
        poison: Poison,
        instance: &Instance,
    ) -> Result<Self, Obstacle> {
        let (mut machine, root) = (Symbolic::new(target, tables), instance.root);
        let m = &mut machine;
        m.granted = instance.queries().fold(Traits::NONE, |all, query| all | query.traits);
        m.open_flags = bits(instance.open_flags.0).map(|bit| (1 << bit, m.terms.variable(1))).collect();
        m.abstracted = abstracted(target, rule.action, root);

        let (nodes, applies) = (tables.patterns[rule.pattern.range()].iter(), m.terms.truth(true));
        let inner = instance.inner.iter();
        let (has_poison, inner_poison) = (is_combine && poison == Poison::Propagates, m.terms.truth(false));
        let mut builder =
            PatternBuilder { machine: m, nodes, inner, has_poison, inner_poison, inputs: Vec::new(), applies };
        let matched = builder.operation(root);
        let PatternBuilder { inputs, mut applies, inner_poison, .. } = builder;
        let source = Side::take(m, matched);

        m.poison = Poison::IsAnyBits;
        if let Some(guard) = rule.guard {
            let verdict = actions::expand(m, guard, root, &[Type::I1], &inputs);
            // A division by zero is not folded, so the rule does not apply.
            let guard = Side::take(m, verdict);
            let (folds, holds) =
                (m.terms.not(guard.undefined), Vec::from_iter(m.lanes(verdict).iter().map(|lane| lane.bits)));
            applies = [folds].into_iter().chain(holds).fold(applies, |all, condition| m.terms.and(all, condition));
        }
        m.poison = poison;
        let built = actions::perform(m, rule.action, root, &inputs);
        let built = Side::take(m, built);
        let [wanted, found] = [&source, &built].map(|side| Vec::from_iter(side.results.iter().map(|&v| m.type_of(v))));
        if wanted != found {
            m.ill_typed(format!("it gives {found:?}, where {wanted:?} is needed"));
        }
        match machine.obstacle.take() {
            Some(obstacle) => Err(obstacle),
            None => Ok(Obligation { machine, inputs, applies, inner_poison, source, target: built }),
        }
    }

    /// Each lane of the source's results, with the target's.
    pub fn lane_pairs(&self) -> Vec<(Lane, Lane)> {
        let lanes = |side: &Side| Vec::from_iter(side.results.iter().flat_map(|&v| self.machine.lanes(v)).copied());
        lanes(&self.source).into_iter().zip(lanes(&self.target)).collect()
    }

    /// The rule is right if for all inputs and choices of the target, some choices of the source make this false.
    pub fn violation(&mut self) -> Term {
        let pairs = self.lane_pairs();
        let terms = &mut self.machine.terms;
        let mut differs = self.target.undefined;
        for (source, target) in pairs {
            let is_equal = terms.equal(source.bits, target.bits);
            let (is_unequal, matters) = (terms.not(is_equal), terms.not(source.poison));
            let is_wrong = terms.or(is_unequal, target.poison);
            let is_wrong = terms.and(matters, is_wrong);
            differs = terms.or(differs, is_wrong);
        }
        let is_defined = terms.not(self.source.undefined);
        let is_wrong = terms.and(is_defined, differs);
        terms.and(self.applies, is_wrong)
    }

    /// The rule applies and its source has a value, so that a test of it shows something.
    pub fn relevance(&mut self) -> Term {
        let poisons = self.lane_pairs().into_iter().map(|(source, _)| source.poison);
        let terms = &mut self.machine.terms;
        let has_no_value = terms.any_of(poisons.chain([self.source.undefined]));
        let has_value = terms.not(has_no_value);
        terms.and(self.applies, has_value)
    }
}

/// An action that only moves lanes about is right for any operation, which spares the solver that operation's circuit.
fn abstracted(target: &Target, action: Action, query: Query) -> Option<tdgen_rules::Op> {
    let op = match action {
        Action::Reduce(step) => step,
        Action::Split | Action::Scalarize(_) if query.types[0].is_vector() => query.op,
        _ => return None,
    };
    // The moving is done with these.
    (!tdgen_rules::Builtins::NAMES.contains(&target.op_name(op))).then_some(op)
}

impl Side {
    /// Leaves the machine ready for the next side.
    fn take(machine: &mut Symbolic, value: Value) -> Side {
        let never = machine.terms.truth(false);
        Side {
            results: machine.results(value),
            undefined: std::mem::replace(&mut machine.undefined, never),
            choices: std::mem::take(&mut machine.choices),
        }
    }
}

impl PatternBuilder<'_, '_> {
    fn operation(&mut self, query: Query) -> Value {
        let slots = self.machine.tables.operands(query.op).iter();
        let operands: Vec<Value> =
            slots.map(|slot| self.operand(self.machine.evaluate(slot.ty, query.types))).collect();
        self.machine.apply(query, &operands)
    }

    fn operand(&mut self, ty: Type) -> Value {
        match self.nodes.next().copied().unwrap_or(Pattern::Bind(SetId(0))) {
            Pattern::Bind(_) | Pattern::Result(_) => self.input(ty, self.has_poison),
            Pattern::Immediate(_, least, most) => {
                let constant = self.input(ty, false);
                self.assume_within(constant, least, most);
                constant
            }
            Pattern::Same(index) => self.inputs[index as usize],
            Pattern::Literal(number) => self.machine.int(ty, number),
            Pattern::Real(bits) => self.machine.real(ty, f64::from_bits(bits)),
            Pattern::Defined(..) => {
                let query = *self.inner.next().expect("an instance types each inner operation");
                if self.machine.target.freeze == Some(query.op) {
                    let operand = self.operand(ty);
                    return self.machine.freeze_for_all_users(operand);
                }
                let value = self.operation(query);
                let poisons = Vec::from_iter(self.machine.lanes(value).iter().map(|lane| lane.poison));
                self.inner_poison = self.machine.terms.any_of(poisons.into_iter().chain([self.inner_poison]));
                if self.has_poison { value } else { self.machine.freeze_for_all_users(value) }
            }
        }
    }

    fn input(&mut self, ty: Type, may_be_poison: bool) -> Value {
        let mut value = self.machine.defined(ty, |m, width| m.terms.variable(width));
        if may_be_poison {
            let mut lanes = self.machine.lanes(value).to_vec();
            lanes.iter_mut().for_each(|lane| lane.poison = self.machine.terms.variable(1));
            value = self.machine.value(ty, lanes);
        }
        self.inputs.push(value);
        value
    }

    /// As in the matcher, the bounds are on each lane, read as signed or as unsigned.
    fn assume_within(&mut self, constant: Value, least: i64, most: i64) {
        if (least, most) == (i64::MIN, i64::MAX) {
            return;
        }
        let (lanes, terms) = (self.machine.lanes(constant).to_vec(), &mut self.machine.terms);
        let [least, most] = [least, most].map(|bound| terms.signed_constant(i64::BITS, bound));
        for Lane { bits, .. } in lanes {
            let readings = [terms.sign_extend(bits, i64::BITS), terms.zero_extend(bits, i64::BITS)].map(|number| {
                let bounds = [[least, number], [number, most]].map(|pair| terms.predicate("bvsle", &pair));
                terms.and(bounds[0], bounds[1])
            });
            let is_within = terms.any_of(readings);
            self.applies = terms.and(self.applies, is_within);
        }
    }
}
