//! Proves that each combine and lowering refines what it matches. `docs/proofs.md` says what that promises.
//!
//! A rule is typed in each way that matters (`instances`). Its pattern and its action then run on symbolic values
//! (`obligation`), the action through the same code as in the compiler, and each operation by its `Meaning`
//! (`semantics`). A solver looks for inputs on which the two differ (`refinement`), with
//! the help of lemmas and case splits (`search`).

mod abstraction;
mod counterexample;
mod evaluate;
mod instances;
mod lemmas;
mod logic;
mod machine;
mod obligation;
mod refinement;
mod report;
mod rule;
mod sampling;
mod search;
mod semantics;
mod simplify;
mod smtlib;
mod solver;
mod terms;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{io, panic, thread};

use tdgen_rules::{Action, Op, RuleId, Tables};

pub use self::evaluate::{Evaluation, Evaluator};
use self::instances::Instantiator;
use self::report::Finding;
pub use self::report::Proofs;
use self::rule::{RuleProver, Verdict};
use self::solver::Solver;
use crate::generate::report;
use crate::lang::Records;
use crate::model::Author;
use crate::{Diagnostic, Error, Target};

/// Proves the rules of a target's main file, or those that a file adds to a shipped target.
pub struct Prover<'r> {
    records: &'r Records,
    target: Target,
    /// The Z3 program.
    pub solver: PathBuf,
    /// The millions of steps that the solver may take on one question.
    pub effort: u32,
    /// How many solvers run at once.
    pub jobs: NonZero<usize>,
    /// If there are any, only the rules for the operations with these names are proved.
    pub only: Vec<String>,
}

impl<'r> Prover<'r> {
    /// Reads and checks a target, as [`Target::from_records`] does, and reads its meanings.
    pub fn new(records: &'r Records, root: &Path, main: &Path) -> Result<Self, Error> {
        Ok(Prover {
            records,
            target: Target::with_meanings(records, root, main)?,
            solver: "z3".into(),
            effort: 16,
            jobs: thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN),
            only: Vec::new(),
        })
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    /// An `Err` has a counterexample for each wrong rule.
    pub fn prove(&self) -> Result<Proofs, Error> {
        let tables = &self.target.tables();
        let (instantiator, next) = (Instantiator::new(&self.target, tables), AtomicUsize::new(0));
        let mut rules = self.rules(tables)?;
        rules.retain(|&(op, rule)| instantiator.can_apply(op, rule));
        Solver::new(&self.solver).version().map_err(|error| solver_error(&self.solver, &error))?;
        let work = || {
            let taken = std::iter::from_fn(|| rules.get(next.fetch_add(1, Ordering::Relaxed)));
            taken.map(|&(op, rule)| (rule, self.prove_rule(tables, &instantiator, op, rule))).collect::<Vec<_>>()
        };
        let mut findings: Vec<(RuleId, Finding)> = thread::scope(|scope| {
            let workers: Vec<_> = (0..self.jobs.get().min(rules.len())).map(|_| scope.spawn(work)).collect();
            let finished = workers.into_iter().map(|worker| worker.join());
            finished.flat_map(|found| found.unwrap_or_else(|payload| panic::resume_unwind(payload))).collect()
        });
        findings.sort_by_key(|(rule, finding)| (finding.origin, *rule));
        let wrong = findings.iter().filter_map(|(_, finding)| match &finding.verdict {
            Verdict::Wrong(error) => Some(error.clone()),
            _ => None,
        });
        match Vec::from_iter(wrong) {
            errors if errors.is_empty() => Ok(Proofs(findings.into_iter().map(|(_, finding)| finding).collect())),
            errors => Err(report(self.records, errors)),
        }
    }

    /// Those that lead to other operations. An instruction's meaning is the hardware's, which only tests can check.
    fn rules(&self, tables: &Tables) -> Result<Vec<(Op, RuleId)>, Error> {
        use Action::*;
        let ops = || (0..tables.operations.len()).map(|index| Op(index as u16));
        let names = || ops().map(|op| self.target.op_name(op));
        if let Some(name) = self.only.iter().find(|name| !names().any(|known| known == *name)) {
            let error = Diagnostic::error(format!("no operation is named `{name}`")).suggest(name, names());
            return Err(Error::unlocated(error));
        }
        let is_chosen = |&op: &Op| self.only.is_empty() || self.only.iter().any(|name| name == self.target.op_name(op));
        let rules = ops().filter(is_chosen).flat_map(|op| {
            let operation = tables.operation(op);
            operation.combines.range().chain(operation.lowerings.range()).map(move |index| (op, RuleId(index as u16)))
        });
        let is_wanted = |&(_, rule): &(Op, RuleId)| {
            let action = tables.rules[rule.index()].action;
            self.target.ranks[rule.index()].author != Author::Shipped
                && matches!(action, Expand(_) | Widen(..) | Split | Scalarize(_) | Bitcast | Chunk | Reduce(_))
        };
        Ok(rules.filter(is_wanted).collect())
    }

    /// Each rule has a solver of its own, so that its verdict does not depend on which rules went before.
    fn prove_rule<'t>(
        &'t self,
        tables: &'t Tables<'t>,
        instantiator: &Instantiator<'t>,
        op: Op,
        rule: RuleId,
    ) -> Finding {
        let (target, solver, origin) = (&self.target, Solver::new(&self.solver), tables.rules[rule.index()].origin);
        let effort = self.effort;
        let outcome =
            RuleProver { target, tables, instantiator, solver, effort, op, rule, trusts_library: false }.prove();
        let (verdict, is_on_values) = outcome.unwrap_or_else(|error| {
            let error = Diagnostic::error(format!("the solver failed: {error}"));
            (Verdict::Wrong(error.label(target.rule_locations[origin as usize], "in proving this rule")), false)
        });
        Finding {
            origin,
            place: target.wording(rule).place(),
            operation: target.op_name(op).into(),
            is_on_values,
            verdict,
        }
    }
}

fn solver_error(program: &Path, error: &io::Error) -> Error {
    let error = Diagnostic::error(format!("cannot run the solver `{}`: {error}", program.display()));
    Error::unlocated(error.help("install Z3, as with `pip install z3-solver`, or name it with `--solver`"))
}
