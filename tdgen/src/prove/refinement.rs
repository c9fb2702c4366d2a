//! Decides an obligation, by counterexample-guided instantiation of the source's choices.
//!
//! The source may leave bits open, so a violation must hold for all its choices. That quantifier is replaced by a few
//! guesses. If no input violates the rule under all guesses, the rule is proved. An input that does is a counterexample
//! once a second query has shown that no choice at all excuses it; otherwise the excuse joins the guesses.

use std::io;

use super::obligation::Obligation;
use super::sampling;
use super::search::search;
use super::solver::{Answer, Solver};
use super::terms::{Substitution, Term};

const MOST_GUESSES: usize = 24;
/// How many inputs are drawn at most for each test, as many fail the rule's conditions.
const DRAWS_PER_TEST: usize = 4;

pub enum Decision {
    Proved,
    /// With a constant for each variable of the violation.
    Refuted(Substitution),
    Undecided,
}

/// What the source's choices can do about an input.
enum Excuse {
    Found(Substitution),
    None,
    Unknown,
}

pub struct Refinement<'a, 't> {
    obligation: &'a mut Obligation<'t>,
    violation: Term,
    /// The variables that the source chooses.
    choices: Vec<Term>,
    guesses: [Substitution; 2],
}

impl<'a, 't> Refinement<'a, 't> {
    pub fn new(obligation: &'a mut Obligation<'t>) -> Self {
        let violation = obligation.violation();
        let terms = &obligation.machine.terms;
        let choices = obligation.source.choices.iter().flat_map(|choice| terms.variables(choice.bits)).collect();
        let guesses = [false, true].map(|is_contrary| guess(obligation, is_contrary));
        Refinement { obligation, violation, choices, guesses }
    }

    pub fn decide(&mut self, solver: &mut Solver, effort: u32) -> io::Result<Decision> {
        let mut unexcused = self.obligation.machine.terms.substitute(self.violation, &self.guesses[0]);
        for round in 1..=MOST_GUESSES {
            let mut inputs = match search(solver, &mut self.obligation.machine.terms, unexcused, effort)? {
                Answer::Unsatisfiable => return Ok(Decision::Proved),
                Answer::Unknown => break,
                Answer::Satisfiable(model) => model,
            };
            self.complete(&mut inputs);
            let excuse = match self.excuse(solver, &inputs, effort)? {
                Excuse::None => return Ok(self.refuted(inputs)),
                Excuse::Unknown => break,
                Excuse::Found(excuse) => excuse,
            };
            let terms = &mut self.obligation.machine.terms;
            let again = terms.substitute(self.violation, self.guesses.get(round).unwrap_or(&excuse));
            unexcused = terms.and(unexcused, again);
        }
        Ok(Decision::Undecided)
    }

    /// Tries inputs that favour edge cases. Gives a counterexample, or the number of inputs that showed something.
    pub fn test(&mut self, solver: &mut Solver, effort: u32, tests: usize) -> io::Result<Result<usize, Substitution>> {
        let relevance = self.obligation.relevance();
        let terms = &mut self.obligation.machine.terms;
        let both = terms.concat(relevance, self.violation);
        let both = terms.substitute(both, &self.guesses[0]);
        let (mut rng, mut passed) = (fastrand::Rng::with_seed(terms.parts(both).len() as u64), 0);
        for _ in 0..tests * DRAWS_PER_TEST {
            let mut inputs = sampling::inputs(self.obligation, &mut rng);
            self.complete(&mut inputs);
            let terms = &mut self.obligation.machine.terms;
            let outcome = terms.substitute(both, &inputs);
            match solver.evaluate(terms, outcome)? {
                Some(0b10) => passed += 1,
                Some(0b01 | 0b11) if matches!(self.excuse(solver, &inputs, effort)?, Excuse::None) => {
                    return Ok(Err(self.with_guess(inputs)));
                }
                _ => {}
            }
            if passed == tests {
                break;
            }
        }
        Ok(Ok(passed))
    }

    /// Gives zero to each variable that has no value yet, unless the source chooses it.
    fn complete(&mut self, inputs: &mut Substitution) {
        let terms = &mut self.obligation.machine.terms;
        for variable in terms.all_variables().into_iter().filter(|variable| !self.choices.contains(variable)) {
            let zero = terms.constant(terms.width(variable), 0);
            inputs.entry(variable).or_insert(zero);
        }
    }

    fn excuse(&mut self, solver: &mut Solver, inputs: &Substitution, effort: u32) -> io::Result<Excuse> {
        let terms = &mut self.obligation.machine.terms;
        let violation = terms.substitute(self.violation, inputs);
        if terms.variables(violation).is_empty() {
            return Ok(Excuse::None);
        }
        let refines = terms.not(violation);
        Ok(match solver.solve(terms, refines, effort)? {
            Answer::Unsatisfiable => Excuse::None,
            Answer::Unknown => Excuse::Unknown,
            Answer::Satisfiable(mut excuse) => {
                for &choice in &self.choices {
                    excuse.entry(choice).or_insert(self.guesses[0][&choice]);
                }
                Excuse::Found(excuse)
            }
        })
    }

    fn refuted(&mut self, inputs: Substitution) -> Decision {
        Decision::Refuted(self.with_guess(inputs))
    }

    fn with_guess(&mut self, mut inputs: Substitution) -> Substitution {
        for (&choice, &guess) in &self.guesses[0] {
            let value = self.obligation.machine.terms.substitute(guess, &inputs);
            inputs.insert(choice, value);
        }
        inputs
    }
}

/// The likeliest choices are to do to an operand what the target does, and to give the bits that the target gives. The
/// contrary guess turns each of the former round, and the sign of the latter.
fn guess(obligation: &mut Obligation, is_contrary: bool) -> Substitution {
    let pairs = obligation.lane_pairs();
    let Obligation { machine, source, target, .. } = obligation;
    let terms = &mut machine.terms;
    let reaches: Vec<Vec<Term>> = pairs.iter().map(|(source, _)| terms.variables(source.bits)).collect();
    let theirs: Vec<_> = target.choices.iter().filter(|choice| choice.subject.is_some()).collect();
    let (mut guess, mut in_order) = (Substitution::default(), theirs.iter());
    for choice in &source.choices {
        let (width, variables) = (terms.width(choice.bits), terms.variables(choice.bits));
        let like = if choice.subject.is_some() {
            let next = in_order.next();
            theirs.iter().find(|other| other.subject == choice.subject).or(next).map(|other| other.bits)
        } else {
            let lane = reaches.iter().rposition(|reached| variables.iter().any(|variable| reached.contains(variable)));
            lane.map(|lane| pairs[lane].1.bits).filter(|&bits| width > 1 || terms.width(bits) == 1)
        };
        let bits = like.unwrap_or_else(|| terms.truth(false));
        let mut bits = terms.zero_extend(bits, width);
        if is_contrary {
            let [one, top] = [1, width - 1].map(|value| terms.constant(width, value.into()));
            let sign = terms.binary("bvshl", one, top);
            bits = terms.binary("bvxor", bits, sign);
        }
        // A wide choice is several variables, of which the last has the lowest bits.
        let mut start = 0;
        for &variable in variables.iter().rev() {
            guess.insert(variable, terms.extract(bits, start, terms.width(variable)));
            start += terms.width(variable);
        }
    }
    guess
}
