//! The meanings on constants, so that they can be tested against another evaluator.

use tdgen_rules::{Machine, Op, Query, Traits, Type};

use super::machine::{Obstacle, Symbolic};
use super::solver::Solver;
use super::terms::{Substitution, Term};
use super::{Prover, solver_error};
use crate::Error;

/// What an operation gives. Of the choices that its meaning leaves open, each is zero.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Evaluation {
    Undefined,
    Poison,
    /// The bits of each result.
    Values(Vec<u128>),
}

/// Evaluates operations on scalars.
pub struct Evaluator<'p> {
    prover: &'p Prover<'p>,
    solver: Solver<'p>,
}

impl Prover<'_> {
    pub fn evaluator(&self) -> Evaluator<'_> {
        Evaluator { prover: self, solver: Solver::new(&self.solver) }
    }

    /// The operations whose meanings give a value.
    pub fn exact_operations(&self) -> Vec<Op> {
        let meanings = self.target.meanings.operations.iter();
        let mut ops: Vec<Op> = meanings.filter(|(_, meaning)| meaning.value.is_some()).map(|(&op, _)| op).collect();
        ops.sort_unstable();
        ops
    }

    /// The name and bit of each flag that an operation can have.
    pub fn flags(&self, op: Op) -> Vec<(&str, Traits)> {
        let traits = self.target.tables().signature(op).traits.0;
        self.target.trait_names(traits).zip(crate::check::bits(traits).map(|bit| Traits(1 << bit))).collect()
    }
}

impl Evaluator<'_> {
    /// Nothing if the result rests on a function that has no exact meaning.
    pub fn evaluate(&mut self, query: Query, operands: &[(Type, u128)]) -> Result<Option<Evaluation>, Error> {
        let tables = self.prover.target.tables();
        let mut m = Symbolic::new(&self.prover.target, &tables);
        m.granted = query.traits;
        let constant = |&(ty, bits): &(Type, u128)| m.defined(ty, |m, width| m.terms.constant(width, bits));
        let operands: Vec<_> = operands.iter().map(constant).collect();
        let value = m.apply(query, &operands);
        if let Some(Obstacle::Unmodelled(problem) | Obstacle::IllTyped(problem, _)) = &m.obstacle {
            return Err(Error::new(problem));
        }
        let lanes: Vec<_> = m.results(value).into_iter().flat_map(|result| m.lanes(result).to_vec()).collect();
        let (undefined, terms) = (m.undefined, &mut m.terms);
        let poison = terms.any_of(lanes.iter().map(|lane| lane.poison));
        let zero = |variable| (variable, terms.constant(terms.width(variable), 0));
        let choices: Substitution = m.choices.iter().map(|choice| choice.bits).map(zero).collect();
        let mut evaluate = |term: Term| {
            let term = terms.substitute(term, &choices);
            self.solver.evaluate(terms, term).map_err(|error| solver_error(&self.prover.solver, &error))
        };
        Ok(if evaluate(undefined)? == Some(1) {
            Some(Evaluation::Undefined)
        } else if evaluate(poison)? == Some(1) {
            Some(Evaluation::Poison)
        } else {
            lanes.iter().map(|lane| evaluate(lane.bits)).collect::<Result<Option<_>, _>>()?.map(Evaluation::Values)
        })
    }
}
