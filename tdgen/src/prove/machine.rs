//! A machine that runs actions on symbolic values. `semantics.rs` has what it does for an operation.

use rustc_hash::FxHashMap;
use tdgen_rules::{Machine, Op, Query, Shape, Tables, Traits, Type};

use super::logic;
use super::terms::{Term, Terms};
use crate::lang::Location;
use crate::model::Target;

#[derive(Clone, Copy)]
pub struct Value(usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Lane {
    pub bits: Term,
    pub poison: Term,
}

struct Contents {
    ty: Type,
    lanes: Vec<Lane>,
    /// Those of a tuple.
    results: Vec<Value>,
}

/// What an operation gives where its meaning says poison.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Poison {
    Propagates,
    /// As in a register, or in a constant that the compiler folds.
    IsAnyBits,
}

/// Bits that a meaning leaves open.
#[derive(Clone, Copy)]
pub struct Choice {
    pub bits: Term,
    /// The operand that it is a choice about, and the meaning that makes it.
    pub subject: Option<(Term, Location)>,
}

/// Why a run says nothing about a rule.
#[derive(Clone)]
pub enum Obstacle {
    /// It does something that has no model. This completes "not proved: ".
    Unmodelled(String),
    /// Types do not fit, in this meaning or else in the rule.
    IllTyped(String, Option<Location>),
}

pub struct Symbolic<'t> {
    pub target: &'t Target,
    pub tables: &'t Tables<'t>,
    pub terms: Terms,
    values: Vec<Contents>,
    pub poison: Poison,
    /// When what has run so far has undefined behaviour.
    pub undefined: Term,
    /// When the current branch is taken.
    pub path: Term,
    pub choices: Vec<Choice>,
    /// The flags that a query which has them may have or lack, each with its variable.
    pub open_flags: FxHashMap<u64, Term>,
    /// The flags of the source. Any other inexact flag would allow results that the source does not.
    pub granted: Traits,
    /// An operation to take as any function of its lanes, whatever it means.
    pub abstracted: Option<Op>,
    /// An operation whose meaning gives no value, so that a counterexample need not be real.
    pub inexact: Option<Op>,
    /// Whether it has relied on a `CallMeaning`.
    pub trusts_library: bool,
    /// The lanes that the pattern has a `freeze` of. Value numbering makes any other `freeze` of them the same.
    frozen_in_pattern: FxHashMap<Lane, Lane>,
    /// The meanings being evaluated, each with the flags of its operation.
    pub frames: Vec<(Location, Traits)>,
    pub obstacle: Option<Obstacle>,
}

impl<'t> Symbolic<'t> {
    pub fn new(target: &'t Target, tables: &'t Tables<'t>) -> Self {
        let mut terms = Terms::default();
        let (undefined, path) = (terms.truth(false), terms.truth(true));
        Symbolic {
            target,
            tables,
            terms,
            values: Vec::new(),
            poison: Poison::Propagates,
            undefined,
            path,
            choices: Vec::new(),
            open_flags: FxHashMap::default(),
            granted: Traits::NONE,
            abstracted: None,
            inexact: None,
            trusts_library: false,
            frozen_in_pattern: FxHashMap::default(),
            frames: Vec::new(),
            obstacle: None,
        }
    }

    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    pub fn value(&mut self, ty: Type, lanes: Vec<Lane>) -> Value {
        self.values.push(Contents { ty, lanes, results: Vec::new() });
        Value(self.values.len() - 1)
    }

    /// A value that is not poison, with `bits` called for each lane.
    pub fn defined(&mut self, ty: Type, mut bits: impl FnMut(&mut Self, u32) -> Term) -> Value {
        if ty.bits() == 0 {
            return self.ill_typed(format!("a {ty:?} stands where a value is needed"));
        }
        let poison = self.terms.truth(false);
        let lanes = (0..ty.lanes().max(1)).map(|_| Lane { bits: bits(self, ty.element_bits()), poison }).collect();
        self.value(ty, lanes)
    }

    /// Empty for a tuple, and for what a failed step gave.
    pub fn lanes(&self, value: Value) -> &[Lane] {
        &self.values[value.0].lanes
    }

    /// Those of a tuple, or else the value itself.
    pub fn results(&self, value: Value) -> Vec<Value> {
        let contents = &self.values[value.0];
        if contents.ty == Type::TUPLE { contents.results.clone() } else { vec![value] }
    }

    /// One meaning makes the same choice about the same operand, as hardware would.
    pub fn choose(&mut self, width: u32, operand: Option<Term>) -> Term {
        let subject = operand.zip(self.frames.last().map(|&(meaning, _)| meaning));
        let is_same = |choice: &&Choice| choice.subject == subject && self.terms.width(choice.bits) == width;
        if let Some(earlier) = subject.and_then(|_| self.choices.iter().find(is_same)) {
            return earlier.bits;
        }
        let bits = self.terms.variable(width);
        self.choices.push(Choice { bits, subject });
        bits
    }

    pub fn undefined_if(&mut self, condition: Term) {
        let here = self.terms.and(self.path, condition);
        self.undefined = self.terms.or(self.undefined, here);
    }

    pub fn unmodelled(&mut self, reason: impl Into<String>) -> Value {
        self.obstacle.get_or_insert(Obstacle::Unmodelled(reason.into()));
        self.value(Type::VOID, Vec::new())
    }

    /// The lane with any bits in the place of poison.
    pub fn frozen(&mut self, lane: Lane) -> Lane {
        if self.terms.value(lane.poison) == Some(0) {
            return lane;
        }
        let any = self.choose(self.terms.width(lane.bits), None);
        Lane { bits: self.terms.if_then_else(lane.poison, any, lane.bits), poison: self.terms.truth(false) }
    }

    /// An inner operation may have other users, which all see the same bits. So those are given, and no rule's to choose.
    pub fn freeze_for_all_users(&mut self, value: Value) -> Value {
        for lane in self.lanes(value).to_vec() {
            let given = self.terms.variable(self.terms.width(lane.bits));
            let (bits, poison) = (self.terms.if_then_else(lane.poison, given, lane.bits), self.terms.truth(false));
            self.frozen_in_pattern.entry(lane).or_insert(Lane { bits, poison });
        }
        self.freeze(value)
    }

    /// The bits of `lanes` from `start` on, as a value of another type. A lane is poison if any of its bits were.
    pub fn regroup(&mut self, lanes: &[Lane], start: u32, ty: Type) -> Value {
        let (width, mut regrouped) = (ty.element_bits(), Vec::new());
        for start in (0..ty.lanes().max(1)).map(|index| start + index * width) {
            let (mut offset, mut gathered) = (0, None::<Lane>);
            for lane in lanes {
                let end = offset + self.terms.width(lane.bits);
                let (from, to) = (start.max(offset), (start + width).min(end));
                if from < to {
                    let bits = self.terms.extract(lane.bits, from - offset, to - from);
                    gathered = Some(gathered.map_or(Lane { bits, ..*lane }, |low| Lane {
                        bits: self.terms.concat(bits, low.bits),
                        poison: self.terms.or(lane.poison, low.poison),
                    }));
                }
                offset = end;
            }
            match gathered.filter(|lane| self.terms.width(lane.bits) == width) {
                Some(lane) => regrouped.push(lane),
                None => return self.ill_typed(format!("there are too few bits for a {ty:?}")),
            }
        }
        self.value(ty, regrouped)
    }

    /// Each lane cut to the width of `ty`, or with any bits above it.
    fn resize(&mut self, value: Value, ty: Type) -> Value {
        let (from, to) = (self.type_of(value).element_bits(), ty.element_bits());
        let mut lanes = self.lanes(value).to_vec();
        for lane in &mut lanes {
            lane.bits = if to > from {
                let spare = self.choose(to - from, None);
                self.terms.concat(spare, lane.bits)
            } else {
                self.terms.extract(lane.bits, 0, to)
            };
        }
        self.value(ty, lanes)
    }
}

impl<'t> Machine<'t> for Symbolic<'t> {
    type Value = Value;
    /// When the region is reached, and its condition.
    type Region = [Term; 2];

    fn tables(&self) -> &'t Tables<'t> {
        self.tables
    }

    fn pointer_in(&self, space: u32) -> Type {
        Type::pointer(space, 64)
    }

    fn type_of(&self, value: Value) -> Type {
        self.values[value.0].ty
    }

    fn known(&self, value: Value) -> Option<u64> {
        let &[lane] = self.lanes(value) else { return None };
        self.terms.value(lane.bits).filter(|_| self.terms.value(lane.poison) == Some(0))?.try_into().ok()
    }

    fn has_instruction(&self, _: Query) -> bool {
        false
    }

    fn ill_typed(&mut self, problem: String) -> Value {
        let meaning = self.frames.last().map(|&(location, _)| location);
        self.obstacle.get_or_insert(Obstacle::IllTyped(problem, meaning));
        self.value(Type::VOID, Vec::new())
    }

    fn int(&mut self, ty: Type, value: i64) -> Value {
        self.defined(ty, |m, width| m.terms.signed_constant(width, value))
    }

    fn real(&mut self, ty: Type, value: f64) -> Value {
        if ty.kind() != tdgen_rules::Kind::Float {
            return self.ill_typed(format!("a real number cannot be a {ty:?}"));
        }
        self.defined(ty, |m, _| logic::real(&mut m.terms, ty.element(), value))
    }

    fn undef(&mut self, ty: Type) -> Value {
        if ty == Type::VOID { self.value(ty, Vec::new()) } else { self.defined(ty, |m, width| m.choose(width, None)) }
    }

    fn freeze(&mut self, value: Value) -> Value {
        let lanes = self.lanes(value).to_vec().into_iter();
        let lanes =
            lanes.map(|lane| self.frozen_in_pattern.get(&lane).copied().unwrap_or_else(|| self.frozen(lane))).collect();
        self.value(self.type_of(value), lanes)
    }

    fn apply(&mut self, query: Query, operands: &[Value]) -> Value {
        self.operation(query, operands)
    }

    fn call(&mut self, routine: &'t str, result: Type, arguments: &[Value]) -> Value {
        match (self.frames.last(), self.target.meanings.calls.get(routine)) {
            (Some(&(_, flags)), _) => self.logic(routine, flags, result, arguments),
            (None, Some(&query)) => {
                self.trusts_library = true;
                self.operation(query, arguments)
            }
            _ if routine.starts_with(tdgen_rules::ROUTINE_PREFIX) => self.unmodelled("it calls a routine"),
            _ => self.unmodelled("it calls a library"),
        }
    }

    fn temporary(&mut self, _: Type) -> Value {
        self.unmodelled("it uses memory")
    }

    fn compose(&mut self, ty: Type, parts: &[Value]) -> Value {
        if ty == Type::TUPLE {
            self.values.push(Contents { ty, lanes: Vec::new(), results: parts.to_vec() });
            return Value(self.values.len() - 1);
        }
        if let (Shape::Widened(_), &[held]) = (self.tables.shape(ty), parts) {
            return self.resize(held, ty);
        }
        let lanes: Vec<Lane> = parts.iter().flat_map(|&part| self.lanes(part)).copied().collect();
        self.regroup(&lanes, 0, ty)
    }

    fn part(&mut self, whole: Value, index: usize, ty: Type) -> Value {
        let whole_type = self.type_of(whole);
        if let Shape::Widened(_) = self.tables.shape(whole_type) {
            return self.resize(whole, ty);
        }
        let start = self.tables.parts(whole_type).iter().take(index).map(|part| part.bits()).sum();
        let lanes = self.lanes(whole).to_vec();
        self.regroup(&lanes, start, ty)
    }

    fn result(&mut self, tuple: Value, index: usize) -> Value {
        let result = self.values[tuple.0].results.get(index).copied();
        result.unwrap_or_else(|| self.ill_typed("this does not have several results".into()))
    }

    fn begin_if(&mut self, condition: Value) -> [Term; 2] {
        let outer = self.path;
        let &[Lane { bits, poison }] = self.lanes(condition) else { return [outer; 2] };
        self.undefined_if(poison);
        self.path = self.terms.and(outer, bits);
        [outer, bits]
    }

    fn begin_else(&mut self, &mut [outer, condition]: &mut [Term; 2]) {
        let fails = self.terms.not(condition);
        self.path = self.terms.and(outer, fails);
    }

    fn end_if(&mut self, [outer, condition]: [Term; 2], values: [Value; 2]) -> Value {
        self.path = outer;
        let [then, otherwise] = values.map(|value| self.lanes(value).to_vec());
        let merge = |(then, otherwise): (Lane, Lane)| Lane {
            bits: self.terms.if_then_else(condition, then.bits, otherwise.bits),
            poison: self.terms.if_then_else(condition, then.poison, otherwise.poison),
        };
        let lanes = then.into_iter().zip(otherwise).map(merge).collect();
        self.value(self.type_of(values[0]), lanes)
    }

    fn begin_loop(&mut self, first: Value) -> ([Term; 2], Value) {
        self.unmodelled("it loops");
        ([self.path; 2], first)
    }

    fn end_loop(&mut self, _: [Term; 2], _: Value, _: Value) {}
}
