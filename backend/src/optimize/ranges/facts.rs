//! What is known of integers at one place of a walk in dominator order: from their definitions, and from the branches
//! that lead there.

use rustc_hash::FxHashMap;
use tdgen_rules::Type;

use crate::analysis::intervals::{Interval, Range, Relation};
use crate::ir::{Block, Function, Value};
use crate::target::{op, traits};

/// How far into a condition its parts are looked for.
const DEPTH: u32 = 4;

pub fn is_tracked(ty: Type) -> bool {
    ty.is_int() && ty.bits() <= 64
}

enum Undo {
    Range(Value, u32),
    Relation([Value; 2], Relation),
}

pub struct Facts<'f> {
    pub function: &'f Function,
    /// For each value, its place in `ranges` plus one, or zero if nothing is known.
    places: Vec<u32>,
    ranges: Vec<Range>,
    /// The older value of each pair is first.
    relations: FxHashMap<[Value; 2], Relation>,
    log: Vec<Undo>,
}

impl<'f> Facts<'f> {
    pub fn new(function: &'f Function) -> Self {
        let (ranges, relations, log) = Default::default();
        Facts { function, places: vec![0; function.value_count()], ranges, relations, log }
    }

    #[inline]
    pub fn range(&self, value: Value) -> Range {
        let inst = &self.function[value];
        match self.places[value.index()] {
            0 if inst.op == op::CONSTANT => Range::only(inst.data, inst.ty.bits()),
            0 => Range::full(inst.ty.bits()),
            place => self.ranges[place as usize - 1],
        }
    }

    /// This holds until `forget_since` goes back past it.
    pub fn learn(&mut self, value: Value, range: Range) {
        if range != self.range(value) {
            self.ranges.push(range);
            let before = std::mem::replace(&mut self.places[value.index()], self.ranges.len() as u32);
            self.log.push(Undo::Range(value, before));
        }
    }

    pub fn mark(&self) -> usize {
        self.log.len()
    }

    pub fn forget_since(&mut self, mark: usize) {
        for undo in self.log.drain(mark..).rev() {
            match undo {
                Undo::Range(value, place) => {
                    self.places[value.index()] = place;
                    self.ranges.pop();
                }
                Undo::Relation(pair, relation) => _ = self.relations.insert(pair, relation),
            }
        }
    }

    pub fn relation(&self, a: Value, b: Value) -> Relation {
        let learnt = match self.relations.get(&[a.min(b), a.max(b)]) {
            _ if a == b => Relation::EQUAL,
            Some(&relation) if a < b => relation,
            Some(relation) => relation.swapped(),
            None => Relation::ANY,
        };
        match is_tracked(self.function[a].ty) {
            true => learnt.and(Relation::between(self.range(a), self.range(b))),
            false => learnt,
        }
    }

    pub fn relate(&mut self, a: Value, b: Value, relation: Relation) {
        let (pair, relation) = if a < b { ([a, b], relation) } else { ([b, a], relation.swapped()) };
        let known = self.relations.entry(pair).or_insert(Relation::ANY);
        self.log.push(Undo::Relation(pair, std::mem::replace(known, known.and(relation))));
    }

    /// Learns what must hold for control to take an edge.
    pub fn take_edge(&mut self, from: Block, to: Block) {
        if let Some((condition, holds)) = self.function.condition_of_edge(from, to) {
            self.assume(condition, holds, DEPTH, false);
        }
    }

    pub fn assume_true(&mut self, condition: Value) {
        self.assume(condition, true, DEPTH, false);
    }

    /// The range of a value where a `select` chooses it.
    pub fn range_given(&mut self, value: Value, condition: Value, holds: bool) -> Range {
        let mark = self.mark();
        self.assume(condition, holds, 1, false);
        let range = self.range(value);
        self.forget_since(mark);
        range
    }

    /// A branch on poison is undefined, so the operands of a condition are not poison, unless it `is_frozen`.
    fn assume(&mut self, condition: Value, holds: bool, depth: u32, is_frozen: bool) {
        let inst = &self.function[condition];
        if matches!(inst.op, op::CONSTANT | op::UNDEFINED) || depth == 0 {
            return;
        }
        self.learn(condition, Range::only(holds.into(), 1));
        match (inst.op, self.function.operands(condition), Relation::of(inst.op)) {
            (op::FREEZE, &[inner], _) => self.assume(inner, holds, depth, true),
            (op::XOR, &[inner, one], _) if self.function.known(one) == Some(1) => {
                self.assume(inner, !holds, depth - 1, is_frozen)
            }
            (op::AND | op::OR, parts, _) if holds == (inst.op == op::AND) => {
                parts.iter().for_each(|&part| self.assume(part, holds, depth - 1, is_frozen))
            }
            (_, &[a, b], Some(relation)) => {
                let relation = if holds { relation } else { relation.negated() };
                let is_constant = |value| self.function.known(value).is_some();
                let (has_first, has_second) = (is_constant(a), is_constant(b));
                self.relate(a, b, relation);
                if is_tracked(self.function[a].ty) {
                    let (first, second, bits) = (self.range(a), self.range(b), self.function[a].ty.bits());
                    let relation = relation.and(Relation::between(first, second));
                    // The range of a value that may be poison says nothing of the other.
                    if !is_frozen || has_second {
                        self.narrow(a, relation.narrow(first, second, bits), !is_frozen);
                    }
                    if !is_frozen || has_first {
                        self.narrow(b, relation.swapped().narrow(second, first, bits), !is_frozen);
                    }
                }
            }
            _ => {}
        }
    }

    /// Also narrows what the value is worked out from in one step.
    fn narrow(&mut self, value: Value, range: Range, is_defined: bool) {
        let inst = &self.function[value];
        if matches!(inst.op, op::CONSTANT | op::UNDEFINED) {
            return;
        }
        self.learn(value, range);
        let (inner, numbers): (Value, Interval) = match (inst.op, self.function.operands(value)) {
            (op::SEXT | op::ZEXT, &[inner]) => (inner, range.reading(inst.op == op::SEXT)),
            (op::ADD, &[inner, step])
                if is_defined && inst.traits().has(traits::NSW) && self.function.known(step).is_some() =>
            {
                (inner, range.signed.apply(op::SUB, self.range(step).signed))
            }
            _ => return,
        };
        let bits = self.function[inner].ty.bits();
        self.learn(inner, self.range(inner).meet(Range::wrapping(numbers, bits), bits));
    }
}
