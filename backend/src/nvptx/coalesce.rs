//! Gives the two ends of a move the same register wherever their lives do not overlap, so that the move goes away.
//!
//! Each phi has a carrier: its predecessors move their values into that, and its block moves that into the phi.
//! This is right whatever is merged afterwards, and needs no edge to be split.

use smallvec::SmallVec;
use tdgen_rules::{Action, RuleId, Type};

use crate::ir::{Block, Cfg, Constraint, Function, Value};
use crate::nvptx::Selection;
use crate::nvptx::select::{address, unaliased};
use crate::support::limits;
use crate::target::{Target, op};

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
        let needed = function
            .find_all(|value| matches!(function[value].op, op::PHI | op::INLINE_ASM) && selection.is_needed(value));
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
            !matches!(
                function[source].op,
                op::CONSTANT | op::UNDEFINED | op::SYMBOL | op::TEXT | op::PARAMETER | op::STACK_SLOT
            )
        });
        // A debugger may follow a pointer after its last use, so its register must not be reused.
        if pairs.is_empty() || function.may_have(&[op::DEBUG_RECORD]) {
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
                self.note_use(source, (block, now));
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
        if inst.op == op::INLINE_ASM {
            for (output, input) in tied_operands(function, value) {
                self.note_use(input, (block, *now));
                self.candidate(output).into_iter().for_each(|output| output.definition = (block, *now));
                *now += 1;
            }
            *now += 1;
            let untied = assembly_inputs(function, value).filter(|(_, output)| output.is_none());
            untied.for_each(|(input, _)| self.note_use(input, (block, *now)));
        } else {
            *now += 1;
            self.note_uses(function, value, (block, *now));
        }
        for result in function.results(value) {
            let Some(candidate) = self.candidate(result) else { continue };
            // Several instructions may write a result before they have read all operands.
            let is_single = inst.op != op::INLINE_ASM && is_one_instruction(function.target, inst.rule);
            if candidate.definition.1 == 0 {
                candidate.definition = (block, *now - u32::from(!is_single));
            }
            self.note_use(result, (block, *now + 1));
        }
    }

    #[inline]
    fn note_uses(&mut self, function: &Function, user: Value, place: (Block, u32)) {
        for &operand in function.operands(user) {
            self.note_use(unaliased(function, operand), place);
            // The printer may use an address's base in its place.
            if function[operand].ty.is_pointer() {
                self.note_use(address(function, operand).0, place);
            }
        }
    }

    /// Only the last use in each block matters.
    #[inline]
    fn note_use(&mut self, value: Value, (block, now): (Block, u32)) {
        let Some(Candidate { uses, .. }) = self.candidate(value) else { return };
        match uses.last_mut().filter(|last| last.0 == block) {
            Some(last) => last.1 = last.1.max(now),
            None => uses.push((block, now)),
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
            if life.len() > 1 {
                life.sort_unstable();
                *life = joined(life, &[])?;
            }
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
            let lives = [a, b].map(|index| &self.candidates[index].life);
            *effort = effort.checked_sub(lives[0].len() + lives[1].len())?;
            if let Some(life) = joined(lives[0], lives[1]) {
                (self.candidates[a].life, self.candidates[b].life, self.leaders[b]) = (life, Life::new(), a as u32);
            }
        }
        Some(())
    }
}

fn is_one_instruction(target: &Target, rule: RuleId) -> bool {
    let Action::Instruction(text) = target.rules[rule.index()].action else { return false };
    target.bytes(text).iter().filter(|&&byte| byte == b';').count() < 2
}

/// Adds an interval that starts no earlier than the others. Fails if it overlaps one that holds another value.
#[inline]
fn extend_life(life: &mut Life, next: Interval) -> Option<()> {
    match life.last_mut() {
        Some(last) if next.holds == last.holds && next.start <= last.end => last.end = last.end.max(next.end),
        Some(last) if next.start < last.end => return None,
        _ => life.push(next),
    }
    Some(())
}

/// Two lives as one, unless they clash.
fn joined<'l>(mut a: &'l [Interval], mut b: &'l [Interval]) -> Option<Life> {
    let mut life = Life::with_capacity(a.len() + b.len());
    loop {
        let earlier = if b.first().is_none_or(|b| a.first().is_some_and(|a| a <= b)) { &mut a } else { &mut b };
        let Some(&next) = earlier.split_off_first() else { return Some(life) };
        extend_life(&mut life, next)?;
    }
}

/// The inputs of inline assembly, each with the output that it starts out as, if any.
fn assembly_inputs(function: &Function, assembly: Value) -> impl Iterator<Item = (Value, Option<Value>)> {
    let first_output = assembly.0 + u32::from(function[assembly].ty == Type::TUPLE);
    let ties =
        function.asms[function[assembly].data as usize].constraints.iter().filter_map(
            move |constraint| match constraint {
                Constraint::Output(_) => None,
                Constraint::Tied(index) => Some(Some(Value(first_output + index))),
                _ => Some(None),
            },
        );
    function.operands(assembly).iter().map(|&input| unaliased(function, input)).zip(ties)
}

/// Each output that starts out as an input, with that input.
fn tied_operands(function: &Function, assembly: Value) -> impl Iterator<Item = (Value, Value)> {
    assembly_inputs(function, assembly).filter_map(|(input, output)| Some((output?, input)))
}
