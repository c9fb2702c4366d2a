//! Forecasts how often a loop goes round, by stepping its counters until a test leaves it.

use smallvec::SmallVec;

use super::evaluate::evaluate;
use crate::analysis::intervals::Relation;
use crate::ir::{Block, Cfg, Function, Value, sign_extend};
use crate::target::op;

const MOST_TRIPS: usize = 256;
/// A check that fails after more trips only bounds the count, and the loop most likely ends long before.
const MOST_CHECKED_TRIPS: usize = 9;
/// A counter that is shifted or scaled has run through its bits by then.
const MOST_DOUBLINGS: usize = 66;
const MOST_COUNTERS: usize = 8;
/// Of the blocks that each trip passes, only so many after the header and before the latch are looked at.
const MOST_TESTS: usize = 64;
/// If a loop makes as many trips from each of these, the number does not depend on where it starts.
const TRIAL_STARTS: [u64; 2] = [64, 4096];

/// How often the header runs at most, and the phis that are constant in each trip.
pub fn trip_count(
    function: &Function,
    cfg: &Cfg,
    header: Block,
    entry: Block,
    latch: Block,
) -> Option<(usize, Vec<Value>)> {
    let (mut tests, mut next) = (SmallVec::<[Test; 4]>::new(), header);
    for block in std::iter::successors(Some(latch), |&block| (block != header).then(|| cfg.immediate_dominator(block)))
        .take(MOST_TESTS)
    {
        let is_only_way = next == header || cfg.predecessors(next) == [block];
        let edge = function.condition_of_edge(block, next).filter(|_| is_only_way);
        let fails = |other| function[function.terminator(other)].op == op::UNREACHABLE;
        let is_check = || function.successors(block).any(fails);
        tests.extend(edge.map(|(condition, holds)| Test { condition, stays: holds.into(), is_check: is_check() }));
        next = block;
    }
    let phis = function.phis(header).iter().filter(|&&phi| function[phi].ty.is_int() || function[phi].ty.is_pointer());
    let edges = phis.map(|&phi| Counter {
        phi,
        start: function.incoming_from(phi, entry),
        next: function.incoming_from(phi, latch),
    });
    // A sum of loaded values is no counter.
    let counters: Vec<_> =
        edges.filter(|each| evaluate(function, &[(each.phi, 1)], each.next).is_some()).take(MOST_COUNTERS).collect();
    let constant =
        counters.iter().filter(|each| evaluate(function, &[], each.start).is_some()).map(|each| each.phi).collect();
    let from_any_start = |counter: &Counter| {
        let base = match (function[counter.start].op, function.operands(counter.start)) {
            (op::ADD | op::PTRADD, &[base, offset]) if function.known(offset).is_some() => base,
            _ => counter.start,
        };
        let trial = |start| simulate(function, &counters, &tests, &[(base, start)]);
        function.known(base).is_none().then_some(())?;
        trial(TRIAL_STARTS[0]).filter(|&trips| trips > 1 && trial(TRIAL_STARTS[1]) == Some(trips))
    };
    let trips = simulate(function, &counters, &tests, &[]).or_else(|| counters.iter().find_map(from_any_start))?;
    Some((trips, constant))
}

/// One that can leave the way to the latch.
#[derive(Clone, Copy)]
struct Test {
    condition: Value,
    stays: u64,
    /// It leaves only to end the program.
    is_check: bool,
}

struct Counter {
    phi: Value,
    start: Value,
    next: Value,
}

fn simulate(function: &Function, counters: &[Counter], tests: &[Test], given: &[(Value, u64)]) -> Option<usize> {
    let step = |known: &[(Value, u64)], choose: fn(&Counter) -> Value| {
        let values =
            counters.iter().filter_map(|counter| Some((counter.phi, evaluate(function, known, choose(counter))?)));
        SmallVec::<[_; MOST_COUNTERS]>::from_iter(values.chain(given.iter().copied()))
    };
    let (mut now, mut tests) = (step(given, |counter| counter.start), SmallVec::<[_; 4]>::from_slice(tests));
    let is_linear = counters.iter().all(|counter| matches!(function[counter.next].op, op::ADD | op::SUB | op::PTRADD));
    for trip in 1..=MOST_TRIPS {
        let mut leaves = false;
        tests.retain(|test| {
            (!test.is_check || trip <= MOST_CHECKED_TRIPS)
                && evaluate(function, &now, test.condition).inspect(|&found| leaves |= found != test.stays).is_some()
        });
        if leaves || tests.is_empty() {
            return leaves.then_some(trip);
        }
        let next = step(&now, |counter| counter.next);
        if trip == if is_linear { 1 } else { MOST_DOUBLINGS } {
            tests.retain(|test| draws_near(function, test.condition, [&now, &next]).unwrap_or(is_linear));
        }
        now = next;
    }
    None
}

/// Whether the two sides of a comparison would meet soon enough, at the pace of one trip. Nothing for another test.
fn draws_near(function: &Function, test: Value, trips: [&[(Value, u64)]; 2]) -> Option<bool> {
    let (Some(_), &[a, b]) = (Relation::of(function[test].op), function.operands(test)) else { return None };
    let gap = |known| {
        Some(sign_extend(
            evaluate(function, known, a)?.wrapping_sub(evaluate(function, known, b)?),
            function[a].ty.bits(),
        ))
    };
    let (before, after) = (i128::from(gap(trips[0])?), i128::from(gap(trips[1])?));
    Some(before != after && (0..=MOST_TRIPS as i128).contains(&(before / (before - after))))
}
