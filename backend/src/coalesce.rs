//! Gives the two ends of a move the same register wherever their lives do not overlap, so that the move goes away.
//!
//! Each phi has a carrier: its predecessors move their values into that, and its block moves that into the phi.
//! This is right whatever is merged afterwards, and needs no edge to be split.

use smallvec::SmallVec;
use tdgen_rules::{Action, RuleId};

use crate::ir::{Block, Cfg, Function, Value};
use crate::limits;
use crate::rewrite::{Constraint, constraints};
use crate::select::{Selection, address, unaliased};
use crate::target::{TABLES, op};

/// A move at the end of a block.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct EdgeMove {
    pub block: Block,
    pub carrier: Value,
    pub source: Value,
}

/// From a definition up to, but without, a last use. Two that hold the same value may overlap.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Interval {
    start: u32,
    end: u32,
    holds: Value,
}

type Life = SmallVec<[Interval; 4]>;

/// A value that is an end of some move.
#[derive(Default)]
struct Candidate {
    value: Value,
    definition: (Block, u32),
    uses: SmallVec<[(Block, u32); 2]>,
    life: Life,
}

#[derive(Default)]
pub struct Coalescing {
    /// Sorted by block.
    moves: Vec<EdgeMove>,
    /// Each value's candidate, plus one.
    indices: Vec<u32>,
    candidates: Vec<Candidate>,
    /// For each candidate, one that it has been merged into, or itself.
    leaders: Vec<u32>,
    /// Where each block starts and ends.
    spans: Vec<(u32, u32)>,
}

impl Coalescing {
    /// The value whose register this one has.
    #[inline]
    pub fn leader(&self, value: Value) -> Value {
        match self.indices.get(value.index()) {
            Some(&index) if index > 0 => self.candidates[self.leaders[index as usize - 1] as usize].value,
            _ => value,
        }
    }

    fn places_of_moves(&self, block: Block) -> std::ops::Range<usize> {
        self.moves.partition_point(|edge| edge.block < block)..self.moves.partition_point(|edge| edge.block <= block)
    }

    pub fn moves_from(&self, block: Block) -> &[EdgeMove] {
        &self.moves[self.places_of_moves(block)]
    }

    pub fn carrier(function: &Function, phi: Value) -> Value {
        Value(function[phi].data as u32)
    }

    pub fn coalesce(&mut self, function: &mut Function, cfg: &Cfg, selection: &Selection) {
        self.moves.clear();
        self.indices.clear();
        self.candidates.clear();
        if !function.may_have(&[op::PHI, op::INLINE_ASM]) {
            return;
        }
        let needed: Vec<Value> = function
            .instructions()
            .filter(|&value| selection.is_needed(value) && matches!(function[value].op, op::PHI | op::INLINE_ASM))
            .collect();
        let mut pairs = Vec::new();
        for value in needed {
            if function[value].op == op::INLINE_ASM {
                pairs.extend(tied_operands(function, value));
                continue;
            }
            let carrier = function.create(op::PLACEHOLDER, function[value].ty, &[], 0);
            function[value].data = carrier.0.into();
            pairs.push((value, carrier));
            let incoming = function.incoming(value).map(|(source, block)| EdgeMove {
                block,
                carrier,
                source: unaliased(function, source),
            });
            self.moves.extend(incoming.filter(|edge| function[edge.source].op != op::UNDEFINED));
        }
        self.moves.sort_unstable();
        self.moves.dedup();
        // Later blocks go first, so that a loop's own values win over those that enter it.
        pairs.extend(self.moves.iter().rev().map(|edge| (edge.carrier, edge.source)));
        pairs.retain(|&(_, source)| {
            !matches!(function[source].op, op::CONSTANT | op::UNDEFINED | op::SYMBOL | op::TEXT | op::STACK_SLOT)
        });
        if pairs.is_empty() {
            return;
        }
        self.indices.resize(function.value_count(), 0);
        for value in pairs.iter().flat_map(|&(a, b)| [a, b]) {
            if self.indices[value.index()] == 0 {
                self.candidates.push(Candidate { value, ..Candidate::default() });
                self.indices[value.index()] = self.candidates.len() as u32;
            }
        }
        self.leaders = (0..self.candidates.len() as u32).collect();
        // When the effort runs out, the remaining moves stay.
        let mut effort = limits::effort(self.number(function, selection) as usize);
        if self.find_lives(cfg, &mut effort).is_some() {
            pairs.into_iter().try_for_each(|(a, b)| self.merge(a, b, &mut effort));
            (0..self.candidates.len()).for_each(|index| self.leaders[index] = self.find(index) as u32);
        }
    }

    fn candidate(&mut self, value: Value) -> Option<&mut Candidate> {
        self.candidates.get_mut((self.indices[value.index()] as usize).wrapping_sub(1))
    }

    /// Gives each instruction and move its place, in the order of printing, and returns how many there are.
    fn number(&mut self, function: &Function, selection: &Selection) -> u32 {
        self.spans.clear();
        self.spans.resize(function.block_count(), (0, 0));
        let mut now = 0;
        for &block in &function.layout {
            let start = now;
            let (&terminator, body) = function.body(block).split_last().expect("a block has a terminator");
            for &value in body.iter().filter(|&&value| selection.is_needed(value)) {
                now += 2;
                if function[value].op == op::PHI {
                    let carried = Interval { start, end: now, holds: value };
                    self.candidate(Self::carrier(function, value))
                        .into_iter()
                        .for_each(|carrier| carrier.life.push(carried));
                    self.candidate(value).into_iter().for_each(|phi| phi.definition = (block, now));
                    continue;
                }
                self.number_instruction(function, value, block, &mut now);
            }
            let moves = self.places_of_moves(block);
            let end = now + moves.len() as u32 + 2;
            for index in moves {
                let EdgeMove { carrier, source, .. } = self.moves[index];
                now += 1;
                self.candidate(source).into_iter().for_each(|source| source.uses.push((block, now)));
                self.candidate(carrier)
                    .into_iter()
                    .for_each(|carrier| carrier.life.push(Interval { start: now, end, holds: source }));
            }
            self.note_uses(function, terminator, (block, end));
            (self.spans[block.index()], now) = ((start, end), end);
        }
        now
    }

    fn number_instruction(&mut self, function: &Function, value: Value, block: Block, now: &mut u32) {
        let inst = &function[value];
        let ties = if inst.op == op::INLINE_ASM { tied_operands(function, value) } else { SmallVec::new() };
        for &(output, input) in &ties {
            self.candidate(input).into_iter().for_each(|input| input.uses.push((block, *now)));
            self.candidate(output).into_iter().for_each(|output| output.definition = (block, *now));
            *now += 1;
        }
        *now += 1;
        if ties.is_empty() {
            self.note_uses(function, value, (block, *now));
        } else {
            let inputs = constraints(function.text(function.asms[inst.data as usize].constraints))
                .flatten()
                .filter(|constraint| !matches!(constraint, Constraint::Output(_)));
            for (_, &operand) in inputs
                .zip(function.operands(value))
                .filter(|(constraint, _)| !matches!(constraint, Constraint::Tied(_)))
            {
                self.candidate(unaliased(function, operand))
                    .into_iter()
                    .for_each(|input| input.uses.push((block, *now)));
            }
        }
        for result in function.results(value) {
            let Some(candidate) = self.candidate(result) else { continue };
            // Several instructions may write a result before they have read all operands.
            let is_single = inst.op != op::INLINE_ASM && is_one_instruction(inst.rule);
            if candidate.definition.1 == 0 {
                candidate.definition = (block, *now - u32::from(!is_single));
            }
            candidate.uses.push((block, *now + 1));
        }
    }

    #[inline]
    fn note_uses(&mut self, function: &Function, user: Value, place: (Block, u32)) {
        for &operand in function.operands(user) {
            // The printer may use an address's base in its place.
            let (operand, base) =
                (unaliased(function, operand), function[operand].ty.is_pointer().then(|| address(function, operand).0));
            for value in [operand].into_iter().chain(base.filter(|&base| base != operand)) {
                self.candidate(value).into_iter().for_each(|candidate| candidate.uses.push(place));
            }
        }
    }

    /// Walks back from each use to the definition.
    fn find_lives(&mut self, cfg: &Cfg, effort: &mut usize) -> Option<()> {
        let (mut is_live_out, mut pending) = (vec![usize::MAX; self.spans.len()], Vec::new());
        for (index, Candidate { value, definition, uses, life }) in self.candidates.iter_mut().enumerate() {
            pending.extend_from_slice(uses);
            while let Some((block, end)) = pending.pop() {
                *effort = effort.checked_sub(1)?;
                let is_home = block == definition.0 && definition.1 <= end;
                life.push(Interval {
                    start: if is_home { definition.1 } else { self.spans[block.index()].0 },
                    end,
                    holds: *value,
                });
                let entering = cfg
                    .predecessors(block)
                    .iter()
                    .filter(|from| !is_home && std::mem::replace(&mut is_live_out[from.index()], index) != index);
                pending.extend(entering.map(|&from| (from, self.spans[from.index()].1)));
            }
            life.sort_unstable();
            join_intervals(life);
        }
        Some(())
    }

    fn find(&mut self, mut index: usize) -> usize {
        while self.leaders[index] as usize != index {
            self.leaders[index] = self.leaders[self.leaders[index] as usize];
            index = self.leaders[index] as usize;
        }
        index
    }

    fn merge(&mut self, a: Value, b: Value, effort: &mut usize) -> Option<()> {
        let [a, b] = [a, b].map(|value| self.find(self.indices[value.index()] as usize - 1));
        if a != b {
            let mut life = Life::with_capacity(self.candidates[a].life.len() + self.candidates[b].life.len());
            [a, b].into_iter().for_each(|index| life.extend_from_slice(&self.candidates[index].life));
            *effort = effort.checked_sub(life.len())?;
            life.sort();
            if join_intervals(&mut life) {
                (self.candidates[a].life, self.candidates[b].life, self.leaders[b]) = (life, Life::new(), a as u32);
            }
        }
        Some(())
    }
}

fn is_one_instruction(rule: RuleId) -> bool {
    let Action::Instruction(text) = TABLES.rules[rule.index()].action else { return false };
    TABLES.bytes(text).iter().filter(|&&byte| byte == b';').count() < 2
}

/// Joins the sorted intervals that touch and hold the same value. Returns whether no others overlap.
fn join_intervals(life: &mut Life) -> bool {
    life.dedup_by(|next, last| {
        let joins = next.holds == last.holds && next.start <= last.end;
        last.end = if joins { last.end.max(next.end) } else { last.end };
        joins
    });
    life.windows(2).all(|pair| pair[0].end <= pair[1].start)
}

/// The outputs of inline assembly that start out as an input, each with that input.
fn tied_operands(function: &Function, assembly: Value) -> SmallVec<[(Value, Value); 4]> {
    let text = function.text(function.asms[function[assembly].data as usize].constraints);
    if !text.iter().any(u8::is_ascii_digit) {
        return SmallVec::new();
    }
    let first = function.results(assembly).next().unwrap_or(assembly);
    let inputs = constraints(text).flatten().filter(|constraint| !matches!(constraint, Constraint::Output(_)));
    let tie = |(constraint, &input): (Constraint, &Value)| match constraint {
        Constraint::Tied(index) => Some((Value(first.0 + index as u32), unaliased(function, input))),
        _ => None,
    };
    inputs.zip(function.operands(assembly)).filter_map(tie).collect()
}
