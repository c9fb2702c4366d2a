//! The ways to settle a condition, from the cheapest up: its abstraction, itself, and a split into cases.

use std::io;

use super::solver::{Answer, Solver};
use super::terms::{Head, Substitution, Term, Terms, WORD, ones};

/// An abstraction or a case gets this share of the effort.
const SHARE: u32 = 4;
const MOST_SPLITS: usize = 2;
const MOST_ROUNDS_OF_LEMMAS: usize = 2;

/// A term, some values of which make the condition much simpler. All its other values are one more case.
#[derive(Clone, Copy)]
enum Split {
    /// A divisor, by the powers of two and their negations.
    Powers(Term),
    /// The distance of a shift, by each number up to this one.
    UpTo(Term, u128),
}

/// Looks for values of the variables that make a condition true.
pub fn search(solver: &mut Solver, terms: &mut Terms, condition: Term, effort: u32) -> io::Result<Answer> {
    let share = effort.div_ceil(SHARE);
    if is_refuted_by_lemmas(solver, terms, condition, share)? {
        return Ok(Answer::Unsatisfiable);
    }
    let mut answer = solver.solve(terms, condition, effort)?;
    for split in splits(terms, condition).into_iter().take(if effort < SHARE { 0 } else { MOST_SPLITS }) {
        if let Answer::Unknown = answer {
            answer = solve_cases(solver, terms, condition, split, share)?;
        }
    }
    Ok(answer)
}

fn is_refuted_by_lemmas(solver: &mut Solver, terms: &mut Terms, condition: Term, effort: u32) -> io::Result<bool> {
    for rounds in 1..=MOST_ROUNDS_OF_LEMMAS {
        let Some(abstraction) = terms.abstraction(condition, rounds) else { break };
        if let Answer::Unsatisfiable = solver.solve(terms, abstraction, effort)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Stops at the first case that is not unsatisfiable.
fn solve_cases(
    solver: &mut Solver,
    terms: &mut Terms,
    condition: Term,
    split: Split,
    effort: u32,
) -> io::Result<Answer> {
    let (Split::Powers(term) | Split::UpTo(term, _)) = split;
    let values: Vec<u128> = match split {
        Split::Powers(_) => (0..terms.width(term)).flat_map(|bit| [1 << bit, (1u128 << bit).wrapping_neg()]).collect(),
        Split::UpTo(_, last) => (0..=last).collect(),
    };
    let (mut cases, mut is_listed) = (Vec::new(), terms.truth(false));
    for &value in &values {
        let value = terms.constant(terms.width(term), value);
        let simpler = terms.substitute(condition, &Substitution::from_iter([(term, value)]));
        let is_case = terms.equal(term, value);
        cases.push(terms.and(simpler, is_case));
        is_listed = terms.or(is_listed, is_case);
    }
    let is_other = match split {
        Split::Powers(_) => terms.not(is_listed),
        Split::UpTo(_, last) => {
            let last = terms.constant(terms.width(term), last);
            terms.predicate("bvult", &[last, term])
        }
    };
    let others = terms.and(condition, is_other);
    // The hardest are likeliest to be these, and then those in the middle.
    cases.rotate_left(values.len() / 2);
    for case in [others].into_iter().chain(cases) {
        if is_refuted_by_lemmas(solver, terms, case, effort)? {
            continue;
        }
        match solver.solve(terms, case, effort)? {
            Answer::Unsatisfiable => {}
            answer => return Ok(answer),
        }
    }
    Ok(Answer::Unsatisfiable)
}

/// On whether a divisor is a power of two, and on the distance of a shift.
fn splits(terms: &Terms, condition: Term) -> Vec<Split> {
    let (mut divisors, mut distances) = (Vec::new(), Vec::new());
    for part in terms.parts(condition) {
        let (node, width) = (terms.node(part), terms.width(part));
        let is_variable = |term: Term| matches!(terms.node(term).head, Head::Variable(_));
        match (&node.head, &node.operands[..]) {
            (Head::Function(name), &[_, divisor]) if matches!(&**name, "bvudiv" | "bvsdiv") && is_variable(divisor) => {
                divisors.push(Split::Powers(divisor));
            }
            (Head::Function(name), &[_, distance]) if matches!(&**name, "bvshl" | "bvlshr" | "bvashr") => {
                let distance = unresized(terms, distance);
                let is_new =
                    !distances.iter().any(|&split| matches!(split, Split::UpTo(other, _) if other == distance));
                if terms.value(distance).is_none() && is_new {
                    distances
                        .push(Split::UpTo(distance, ones(terms.width(distance)).min((width.min(WORD) - 1).into())));
                }
            }
            _ => {}
        }
    }
    divisors.into_iter().chain(distances).collect()
}

/// What a term was cut from or extended from with zeros.
fn unresized(terms: &Terms, term: Term) -> Term {
    let is_zero = |term: Term| {
        terms.parts(term).iter().all(|&part| terms.node(part).head == Head::Concat || terms.value(part) == Some(0))
    };
    match (&terms.node(term).head, &terms.node(term).operands[..]) {
        (Head::Extract(0), &[whole]) if terms.width(whole) <= WORD => unresized(terms, whole),
        (Head::Concat, &[high, low]) if is_zero(high) => unresized(terms, low),
        _ => term,
    }
}
