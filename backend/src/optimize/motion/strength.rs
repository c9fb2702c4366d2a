//! Strength reduction: an address that is linear in a loop's wide counter becomes a pointer that each trip advances.
//! ptxas does this only for counters of 32 bits.
//!
//! Sums and products wrap alike either way, so the addresses are the same.

use rustc_hash::FxHashMap;
use tdgen_rules::{Op, Type};

use super::{Homes, preheader, with_preheaders};
use crate::analysis::loops::{Loop, Loops};
use crate::ir::{Block, Cfg, Function, Value};
use crate::rules::fold_bits;
use crate::target::{op, traits};

const DEPTH: u32 = 8;
/// Each takes two registers, and two more if its step is no constant.
const MOST_POINTERS: usize = 8;

/// A value that is `start + trip * step`.
#[derive(Clone, Copy)]
struct Linear {
    start: Value,
    step: Value,
}

struct Reducer<'r> {
    function: &'r mut Function,
    loops: &'r Loops,
    homes: &'r Homes,
    id: Loop,
    edges: [Block; 2],
    /// What goes into the preheader.
    before: Vec<Value>,
}

/// Returns whether any address changed.
pub fn reduce_strength(function: &mut Function, cfg: &mut Cfg) -> bool {
    let is_wide = |&phi: &Value| function[phi].ty.is_int() && function[phi].ty.bits() == 64;
    if !cfg.order.iter().any(|&block| function.phis(block).iter().any(is_wide) && cfg.is_reentered(block)) {
        return false;
    }
    let Some(loops) = with_preheaders(function, cfg) else { return false };
    let (homes, mut bases) = (Homes::new(function, &loops), Vec::<(Loop, Value)>::new());
    for &block in &cfg.order {
        let (id, accesses) = (loops.of(block), function.body(block).iter());
        // An address in a branch may be needed in few trips.
        if id != Loop::NONE && cfg.only_latch(loops.header(id)).is_some_and(|latch| cfg.dominates(block, latch)) {
            let accesses = accesses.filter(|&&value| matches!(function[value].op, op::LOAD | op::STORE));
            let pointers = accesses.filter_map(|&access| function.operands(access).last());
            let own =
                pointers.map(|&pointer| function.base_and_offset(pointer).0).filter(|base| homes.0[base.index()] == id);
            bases.extend(own.map(|base| (id, base)));
        }
    }
    bases.sort_unstable();
    bases.dedup();
    let mut replaced = Vec::new();
    for group in bases.chunk_by(|a, b| a.0 == b.0) {
        let (id, header) = (group[0].0, loops.header(group[0].0));
        let edges = [preheader(cfg, &loops, id), cfg.only_latch(header).expect("it was found to have one")];
        let mut reducer = Reducer { function, loops: &loops, homes: &homes, id, edges, before: Vec::new() };
        let chosen = Vec::from_iter(group.iter().map(|pair| pair.1).filter(|&base| reducer.is_worth_it(base)));
        if (1..=MOST_POINTERS).contains(&chosen.len()) {
            replaced.extend(reducer.reduce(header, &chosen));
        }
    }
    replaced.iter().for_each(|&(old, new)| function.replace(old, new));
    if !replaced.is_empty() {
        function.remove(&Vec::from_iter(replaced.iter().map(|pair| pair.0)));
        function.resolve_all();
    }
    !replaced.is_empty()
}

impl Reducer<'_> {
    fn is_invariant(&self, value: Value) -> bool {
        self.homes.is_invariant(self.function, self.loops, self.id, value)
    }

    /// For a phi of the header that each trip adds the same amount to.
    fn counter(&self, phi: Value) -> Option<Linear> {
        let function = &*self.function;
        let incoming = |block| function.incoming(phi).find(|&(_, from)| from == block).map(|(value, _)| value);
        let [start, next] = [incoming(self.edges[0])?, incoming(self.edges[1])?];
        match (function[next].op, function.operands(next)) {
            (op::ADD | op::PTRADD, &[own, step]) | (op::ADD, &[step, own]) if own == phi && self.is_invariant(step) => {
                Some(Linear { start, step })
            }
            _ => None,
        }
    }

    /// How many products each trip works out for a value, if it is linear. A shift is part of the sum that follows it.
    fn products(&self, value: Value, depth: u32) -> Option<u32> {
        let (inst, of) = (&self.function[value], |operand| self.products(operand, depth.checked_sub(1)?));
        match (inst.op, self.function.operands(value)) {
            _ if self.is_invariant(value) => Some(0),
            _ if inst.ty.bits() != 64 || !(inst.ty.is_int() || inst.ty.is_pointer()) => None,
            (op::PHI, [_, _, _, _]) => self.counter(value).map(|_| 0),
            (op::BITCAST, &[a]) if self.function[a].ty.is_int() || self.function[a].ty.is_pointer() => of(a),
            (op::ADD | op::SUB | op::PTRADD, &[a, b]) => Some(of(a)? + of(b)?),
            (op::OR, &[a, b]) if inst.traits().has(traits::DISJOINT) => Some(of(a)? + of(b)?),
            (op::MUL | op::SHL_BY, &[a, b]) | (op::MUL, &[b, a]) if self.is_invariant(b) => {
                Some(of(a)? + u32::from(inst.op == op::MUL))
            }
            _ => None,
        }
    }

    fn is_worth_it(&self, base: Value) -> bool {
        self.products(base, DEPTH).is_some_and(|count| count > 0)
    }

    /// Gives each address with the phi that takes its place.
    fn reduce(&mut self, header: Block, addresses: &[Value]) -> Vec<(Value, Value)> {
        let (mut known, mut phis, mut steps) = (FxHashMap::default(), Vec::new(), Vec::new());
        for &address in addresses {
            self.function.stand_at(address);
            let (Linear { start, step }, ty) = (self.linear(address, &mut known), self.function[address].ty);
            let phi = self.function.create(op::PHI, ty, &[], 0);
            let next = self.function.create(op::PTRADD, ty, &[phi, step], 0);
            let [entry, latch] = self.edges.map(|block| self.function.label(block));
            self.function.set_operands(phi, &[start, entry, next, latch]);
            phis.push(phi);
            steps.push(next);
        }
        self.function.insert_at_end(self.edges[0], &self.before);
        self.function.prepend(header, &phis);
        self.function.insert_at_end(self.edges[1], &steps);
        addresses.iter().copied().zip(phis).collect()
    }

    fn linear(&mut self, value: Value, known: &mut FxHashMap<Value, Linear>) -> Linear {
        let (inst, mut operands) = (self.function[value], self.function.copy_operands(value));
        if self.is_invariant(value) {
            return Linear { start: value, step: self.function.zero(Type::I64) };
        }
        if let Some(linear) =
            known.get(&value).copied().or_else(|| (inst.op == op::PHI).then(|| self.counter(value))?)
        {
            return linear;
        }
        if inst.op == op::MUL && self.is_invariant(operands[0]) {
            operands.reverse();
        }
        let a = self.linear(operands[0], known);
        let linear = match inst.op {
            op::BITCAST => Linear { start: self.make(inst.op, inst.ty, &[a.start]), ..a },
            op::MUL | op::SHL_BY => {
                let [start, step] = [a.start, a.step].map(|term| self.make(inst.op, inst.ty, &[term, operands[1]]));
                Linear { start, step }
            }
            _ => {
                let (b, of_steps) =
                    (self.linear(operands[1], known), if inst.op == op::SUB { op::SUB } else { op::ADD });
                let start = self.make(if inst.op == op::OR { op::ADD } else { inst.op }, inst.ty, &[a.start, b.start]);
                Linear { start, step: self.make(of_steps, Type::I64, &[a.step, b.step]) }
            }
        };
        *known.entry(value).or_insert(linear)
    }

    /// In the preheader. It folds only what counters that start at zero and step by one call for.
    fn make(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        match (op, self.function.known(first), self.function.known(last)) {
            (op::BITCAST, Some(bits), _) => return self.function.small_constant(ty, bits),
            (_, Some(a), Some(b)) => {
                return self.function.small_constant(ty, fold_bits(op, ty, a, b).expect("these fold"));
            }
            (op::MUL | op::SHL_BY, Some(0), _) | (op::ADD | op::SUB | op::PTRADD, _, Some(0)) => return first,
            (op::MUL, Some(1), _) | (op::ADD, Some(0), _) => return last,
            _ => {}
        }
        self.before.push(self.function.create(op, ty, operands, 0));
        self.before[self.before.len() - 1]
    }
}
