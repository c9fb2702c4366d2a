//! Value range propagation. It decides comparisons, makes signed operations unsigned, finds sums that cannot wrap, and
//! does wide arithmetic in one register where its values fit.
//!
//! A sweep visits the blocks in dominator order. A phi of a loop starts with a guess, which the sweep then checks against
//! the values that come round. If all guesses hold, they hold in every run, by induction. Else those that failed are given
//! up, and it sweeps again. Only the last sweep's findings change the code.

mod edits;
mod facts;
mod transfer;

use facts::{Facts, is_tracked};
use rustc_hash::FxHashMap;
use transfer::{Edit, WORD, extension_for};

use crate::analysis::intervals::{Interval, Range};
use crate::ir::{Block, Cfg, Function, Value};
use crate::target::op;

/// The last of them guesses nothing.
const SWEEPS: usize = 4;
/// The phis of a block with more are not followed, which keeps the time linear.
const MOST_PREDECESSORS: usize = 8;
const MOST_COUNTERS: usize = 8;

struct Sweep<'s> {
    facts: Facts<'s>,
    cfg: &'s Cfg,
    /// What earlier sweeps have left to guess of some phis.
    guesses: &'s FxHashMap<Value, Range>,
    may_guess: bool,
    /// What each phi gets on the edges so far.
    incoming: FxHashMap<Value, Range>,
    /// The guesses that are to be checked.
    guessed: Vec<(Value, Range)>,
    edits: Vec<(Value, Edit)>,
}

/// Returns whether anything changed that folding could follow up.
pub fn propagate_ranges(function: &mut Function, cfg: &Cfg) -> bool {
    let mut guesses = FxHashMap::default();
    for left in (0..SWEEPS).rev() {
        let (incoming, guessed, edits) = Default::default();
        let mut sweep = Sweep {
            facts: Facts::new(function),
            cfg,
            guesses: &guesses,
            may_guess: left > 0,
            incoming,
            guessed,
            edits,
        };
        sweep.run();
        let (Sweep { incoming, guessed, edits, .. }, mut is_final) = (sweep, true);
        for (phi, guess) in guessed {
            let (found, bits) = (incoming[&phi], function[phi].ty.bits());
            let fits_word = |range| extension_for(&[range]).is_some();
            if !found.is_within(guess) {
                guesses.insert(phi, Range::full(bits));
                is_final = false;
            } else if left > 1 && bits > WORD.bits() && fits_word(found) && !fits_word(guess) {
                guesses.insert(phi, found);
                is_final = false;
            }
        }
        if is_final {
            return edits::apply(function, &edits);
        }
    }
    unreachable!("a sweep without guesses is final")
}

impl Sweep<'_> {
    fn run(&mut self) {
        let (function, cfg, mut scopes) = (self.facts.function, self.cfg, Vec::new());
        for &block in &cfg.order {
            while let Some((_, mark)) = scopes.pop_if(|(outer, _)| !cfg.dominates(*outer, block)) {
                self.facts.forget_since(mark);
            }
            scopes.push((block, self.facts.mark()));
            if let [from] = *cfg.predecessors(block) {
                self.facts.take_edge(from, block);
            }
            let phis = function.phis(block);
            let is_loop = cfg.is_reentered(block);
            let counted = is_loop.then(|| self.count_trips(block)).flatten();
            phis.iter().for_each(|&phi| self.phi(phi, is_loop, counted));
            for &value in &function.body(block)[phis.len()..] {
                self.instruction(value, counted);
            }
            for next in function.successors(block).filter(|&next| cfg.predecessors(next).len() <= MOST_PREDECESSORS) {
                self.leave(block, next);
            }
        }
    }

    fn instruction(&mut self, value: Value, counted: Option<Counted>) {
        let (function, facts) = (self.facts.function, &mut self.facts);
        let edit = match (function[value].op, function.operands(value)) {
            _ if is_tracked(function[value].ty) => {
                let (range, edit) = facts.transfer(value);
                facts.learn(value, range);
                let recount = counted.filter(|counted| counted.test == value && range.single().is_none());
                recount.map(|Counted { rising, starts, .. }| Edit::Recount { rising, starts }).or(edit)
            }
            (op::ASSUME, &[condition]) => return facts.assume_true(condition),
            (op::BR_IF, &[condition, ..]) => facts.range(condition).single().map(Edit::Constant),
            (op::SELECT, &[condition, a, b]) => {
                facts.range(condition).single().map(|holds| Edit::Same(if holds == 1 { a } else { b }))
            }
            _ => facts.checked(value).map(|(range, edit)| {
                function
                    .results(value)
                    .zip([range, Range::only(0, 1)])
                    .for_each(|(result, range)| facts.learn(result, range));
                edit
            }),
        };
        self.edits.extend(edit.map(|edit| (value, edit)));
    }

    /// Notes what the phis of a successor get.
    fn leave(&mut self, block: Block, next: Block) {
        let (function, mark) = (self.facts.function, self.facts.mark());
        let mut phis = function.phis(next).iter().filter(|&&phi| is_tracked(function[phi].ty)).peekable();
        if phis.peek().is_some() {
            self.facts.take_edge(block, next);
        }
        for &phi in phis {
            let range = self.facts.range(function.incoming_from(phi, block));
            self.incoming.entry(phi).and_modify(|all| *all = all.join(range)).or_insert(range);
        }
        self.facts.forget_since(mark);
    }

    fn phi(&mut self, phi: Value, is_loop: bool, counted: Option<Counted>) {
        let Some(&entering) = self.incoming.get(&phi) else { return };
        let bits = self.facts.function[phi].ty.bits();
        let range = match counted {
            _ if !is_loop => entering,
            Some(counted) if counted.rising == phi => counted.range,
            _ if !self.may_guess => return,
            _ => {
                let guess = self.guesses.get(&phi).copied().unwrap_or_else(|| self.first_guess(phi, entering));
                self.guessed.push((phi, guess));
                guess
            }
        };
        self.facts.learn(phi, range);
        let narrow = extension_for(&[range]).filter(|_| bits > WORD.bits());
        let edit = range
            .single()
            .map(Edit::Constant)
            .or(narrow.map(|extension| Edit::Narrow(op::PHI, Default::default(), extension)));
        self.edits.extend(edit.map(|edit| (phi, edit)));
    }

    /// A counter does not wrap, and anything else keeps its sign.
    fn first_guess(&self, phi: Value, entering: Range) -> Range {
        let (function, bits) = (self.facts.function, self.facts.function[phi].ty.bits());
        let (all, start) = (Interval::signed(bits), entering.signed);
        let numbers = match function.incoming(phi).find_map(|(next, _)| step(function, phi, next)) {
            Some(0..) => Interval { low: start.low, ..all },
            Some(_) => Interval { high: start.high, ..all },
            None if start.low >= 0 && bits > 1 => Interval { low: 0, ..all },
            None => all,
        };
        Range::wrapping(numbers, bits)
    }

    /// Finds a loop that counts its trips down to zero beside a counter that rises, as Python's `range` does.
    fn count_trips(&self, header: Block) -> Option<Counted> {
        let (function, cfg) = (self.facts.function, self.cfg);
        let (entry, latch) = cfg.entry_and_latch(header)?;
        let (op::BR_IF, &[test, body, _]) =
            (function[function.terminator(header)].op, function.operands(function.terminator(header)))
        else {
            return None;
        };
        let (op::SGT, &[falling, zero]) = (function[test].op, function.operands(test)) else { return None };
        let body = function.block_of(body);
        let phis = || {
            function
                .phis(header)
                .iter()
                .copied()
                .filter(|&phi| function[phi].ty == function[falling].ty)
                .take(MOST_COUNTERS)
        };
        let steps_by = |phi, by| step(function, phi, function.incoming_from(phi, latch)) == Some(by);
        let guards_latch = cfg.predecessors(body) == [header] && cfg.dominates(body, latch);
        phis().find(|&phi| phi == falling && steps_by(phi, -1) && guards_latch && function.known(zero) == Some(0))?;
        let rising = phis().find(|&phi| steps_by(phi, 1))?;
        let (start, trips) = (self.incoming.get(&rising)?.signed, self.incoming.get(&falling)?.signed);
        let (end, bits) = (start.apply(op::ADD, trips), function[rising].ty.bits());
        end.is_within(Interval::signed(bits)).then(|| Counted {
            test,
            rising,
            starts: [rising, falling].map(|phi| function.incoming_from(phi, entry)),
            range: Range::wrapping(Interval { low: start.low, high: start.high.max(end.high) }, bits),
        })
    }
}

#[derive(Clone, Copy)]
struct Counted {
    test: Value,
    rising: Value,
    starts: [Value; 2],
    range: Range,
}

/// The constant that `next` adds to a phi.
fn step(function: &Function, phi: Value, next: Value) -> Option<i64> {
    match (function[next].op, function.operands(next)) {
        (op::ADD, &[from, by]) if from == phi => function.known_signed(by),
        (op::SUB, &[from, by]) if from == phi => function.known_signed(by)?.checked_neg(),
        _ => None,
    }
}
