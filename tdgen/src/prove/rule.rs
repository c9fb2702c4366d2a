//! The verdict on one rule, from those on its instances.

use std::io;

use tdgen_rules::{Kind, Op, Role, RuleId, Shape, Tables, Traits, Type};

use super::counterexample::Counterexample;
use super::instances::{Instance, Instantiator, MOST_INSTANCES};
use super::machine::{Obstacle, Poison};
use super::obligation::Obligation;
use super::refinement::{Decision, Refinement};
use super::solver::{Answer, Solver};
use crate::Diagnostic;
use crate::model::{Author, Target};

/// Once the solver has given up on a rule, its other instances in registers get this share of the effort, and the
/// rest are only tested.
const LATER_SHARE: u32 = 16;
/// For an undecided instance. There are as many again for each further unit of its effort.
const FEWEST_TESTS: usize = 16;
/// A file that extends a target has few rules, so it can afford enough to catch double rounding.
const TESTS_OF_EXTENSION: usize = 512;
/// For a rule whose own widths are all too hard.
const NARROWER_WIDTHS: [u32; 3] = [4, 8, 12];

pub enum Verdict {
    Proved,
    /// Proved, if the functions that it calls do what their `CallMeaning` says.
    TrustsLibrary,
    /// The solver gave up on some instances. The text says what was proved and what was tested.
    Undecided(String),
    /// It does something that the logic lacks, which the text names.
    Unmodelled(String),
    Wrong(Diagnostic),
}

enum Outcome {
    Proved,
    /// With the number of tests that it passed.
    Undecided(usize),
    Final(Verdict),
}

pub struct RuleProver<'a, 't> {
    pub target: &'t Target,
    pub tables: &'t Tables<'t>,
    pub instantiator: &'a Instantiator<'t>,
    pub solver: Solver<'a>,
    pub effort: u32,
    pub op: Op,
    pub rule: RuleId,
    /// Whether any instance so far has relied on a `CallMeaning`.
    pub trusts_library: bool,
}

impl<'t> RuleProver<'_, 't> {
    /// Also says whether the rule is one on integer and float values, and not on addresses, memory or intrinsics.
    pub fn prove(&mut self) -> io::Result<(Verdict, bool)> {
        let operation = self.tables.operation(self.op);
        if operation.role == Role::Intrinsic {
            return Ok((Verdict::Unmodelled("an intrinsic has no `Meaning`".into()), false));
        }
        if !operation.properties.is_pure() {
            return Ok((Verdict::Unmodelled("it has effects".into()), false));
        }
        let instances = self.instantiator.instances(self.op, self.rule);
        let is_on_values = |instance: &Instance| instance.types().all(|ty| ty.kind() != Kind::Pointer);
        let verdict = match instances.len() {
            0 => Verdict::Unmodelled("it applies to none of the types that are tried".into()),
            count if count > MOST_INSTANCES => Verdict::Unmodelled("its pattern can be typed in too many ways".into()),
            _ => self.prove_instances(&instances)?,
        };
        Ok((verdict, instances.is_empty() || instances.iter().any(is_on_values)))
    }

    fn prove_instances(&mut self, instances: &[Instance]) -> io::Result<Verdict> {
        let (mut widest_proved, mut undecided, mut tests) = (None, Vec::new(), 0);
        let mut unmodelled = None;
        for instance in instances {
            let effort = match undecided.is_empty() {
                true => self.effort,
                false if instance.types().all(|ty| self.is_register(ty)) => self.effort.div_ceil(LATER_SHARE),
                false => 0,
            };
            match self.prove_instance(instance, effort)? {
                Outcome::Proved if undecided.is_empty() => widest_proved = Some(instance.clone()),
                Outcome::Proved => {}
                Outcome::Undecided(passed) => {
                    undecided.push(instance);
                    tests += passed;
                }
                // It may still be wrong at another type.
                Outcome::Final(Verdict::Unmodelled(reason)) => _ = unmodelled.get_or_insert(reason),
                Outcome::Final(verdict) => return Ok(verdict),
            }
        }
        let proved = if self.trusts_library { Verdict::TrustsLibrary } else { Verdict::Proved };
        let &[first, ..] = &undecided[..] else { return Ok(unmodelled.map_or(proved, Verdict::Unmodelled)) };
        if widest_proved.is_none() {
            widest_proved = self.prove_narrower(first)?;
        }
        let proved = widest_proved.map(|instance| format!("proved up to {}; ", self.types_of(&instance)));
        Ok(Verdict::Undecided(format!(
            "{}{} of {} instances, from {}, are undecided and pass {tests} tests",
            proved.unwrap_or_default(),
            undecided.len(),
            instances.len(),
            self.types_of(first),
        )))
    }

    fn prove_instance(&mut self, instance: &Instance, effort: u32) -> io::Result<Outcome> {
        // A combine runs among LLVM's poison, and a lowering after that, when each value has bits. The first is the
        // stricter, but also the easier for the solver, so a lowering tries it too.
        let strict = self.obligation(instance, Poison::Propagates).ok();
        self.trusts_library |= strict.as_ref().is_some_and(|obligation| obligation.machine.trusts_library);
        let decide = |mut obligation| Refinement::new(&mut obligation).decide(&mut self.solver, effort);
        match strict.map(decide).transpose()? {
            Some(Decision::Proved) if self.meets_dropped_freeze(instance)? => {
                self.settle(instance, Poison::IsAnyBits, None, effort)
            }
            Some(Decision::Proved) => Ok(Outcome::Proved),
            strict if self.is_combine() => self.settle(instance, Poison::Propagates, strict, effort),
            strict => self.settle(instance, Poison::IsAnyBits, strict, effort),
        }
    }

    /// Whether a combine is tried while legalizing, where poison of an inner operation may stand for a frozen value.
    fn meets_dropped_freeze(&mut self, instance: &Instance) -> io::Result<bool> {
        if instance.inner.is_empty() || !self.tables.rules[self.rule.index()].while_legalizing {
            return Ok(false);
        }
        let Ok(Obligation { mut machine, applies, inner_poison, .. }) = self.obligation(instance, Poison::IsAnyBits)
        else {
            return Ok(true);
        };
        let meets = machine.terms.and(applies, inner_poison);
        Ok(!matches!(self.solver.solve(&mut machine.terms, meets, 1)?, Answer::Unsatisfiable))
    }

    /// Proves, tests or refutes an instance. `strict` is the decision with poison that propagates, if that was no proof.
    fn settle(
        &mut self,
        instance: &Instance,
        poison: Poison,
        strict: Option<Decision>,
        effort: u32,
    ) -> io::Result<Outcome> {
        let target = self.target;
        let (origin, written) = (self.tables.rules[self.rule.index()].origin, target.wording(self.rule).written);
        let location = target.rule_locations[origin as usize];
        let mut obligation = match self.obligation(instance, poison) {
            Ok(obligation) => obligation,
            Err(Obstacle::Unmodelled(reason)) => return Ok(Outcome::Final(Verdict::Unmodelled(reason))),
            Err(Obstacle::IllTyped(problem, meaning)) => {
                let subject = if meaning.is_some() { "meaning" } else { "rule" };
                let error = Diagnostic::error(format!("this {subject} is ill-typed: {problem}"))
                    .label(meaning.unwrap_or(location), format!("in proving {}", target.describe_query(instance.root)));
                return Ok(Outcome::Final(Verdict::Wrong(error)));
            }
        };
        let per_effort = if target.authors.contains(&Author::Shipped) { TESTS_OF_EXTENSION } else { FEWEST_TESTS };
        let tests = FEWEST_TESTS.max(per_effort * effort as usize);
        let mut refinement = Refinement::new(&mut obligation);
        let decision = match strict {
            Some(Decision::Undecided) => Decision::Undecided,
            _ => refinement.decide(&mut self.solver, effort)?,
        };
        let model = match decision {
            Decision::Proved => return Ok(Outcome::Proved),
            Decision::Refuted(model) => model,
            Decision::Undecided => match refinement.test(&mut self.solver, self.effort, tests)? {
                Ok(passed) => return Ok(Outcome::Undecided(passed)),
                Err(model) => model,
            },
        };
        let flags = instance.queries().fold(Traits::NONE, |all, query| all | query.traits);
        let inexact_flag = target.trait_names((flags & target.meanings.inexact_flags).0).next();
        if let Some(name) = obligation.machine.inexact.map(|op| target.op_name(op)).or(inexact_flag) {
            return Ok(Outcome::Final(Verdict::Unmodelled(format!("`{name}` has no exact meaning"))));
        }
        let mut counterexample = Counterexample { obligation: &mut obligation, solver: &mut self.solver, model };
        let error = Diagnostic::error("this rule is wrong")
            .label(location, "what it builds does not refine what it matches")
            .note(counterexample.describe(instance, &written.names)?);
        Ok(Outcome::Final(Verdict::Wrong(match self.is_combine() && poison == Poison::IsAnyBits {
            true => error
                .note("it relies on poison of an inner operation, but it is tried after legalizing has dropped each `freeze`")
                .help("leave out `HoldsWhenFrozen`, or say that the inner operation `MakesPoison`"),
            false => error,
        })))
    }

    /// The widest of a few narrow versions of an instance that can be proved. The rule does not match those, so a
    /// counterexample means nothing.
    fn prove_narrower(&mut self, instance: &Instance) -> io::Result<Option<Instance>> {
        let (ty, mut widest) = (instance.root.types[0], None);
        if !ty.is_int() || !self.is_register(ty) {
            return Ok(None);
        }
        for width in NARROWER_WIDTHS.into_iter().filter(|&width| width < ty.bits()) {
            let narrowed = instance.narrowed(ty.bits(), width);
            let Ok(mut obligation) = self.obligation(&narrowed, Poison::Propagates) else { break };
            match Refinement::new(&mut obligation).decide(&mut self.solver, self.effort.div_ceil(4))? {
                Decision::Proved => widest = Some(narrowed),
                Decision::Refuted(_) | Decision::Undecided => break,
            }
        }
        Ok(widest)
    }

    fn is_combine(&self) -> bool {
        self.tables.operation(self.op).combines.range().contains(&self.rule.index())
    }

    fn is_register(&self, ty: Type) -> bool {
        matches!(self.tables.shape(ty), Shape::Register(_))
    }

    fn types_of(&self, instance: &Instance) -> String {
        let types = instance.root.types.into_iter().filter(|&ty| ty != Type::VOID);
        let names: Vec<String> = types.map(|ty| self.target.universe.name_of(ty)).collect();
        if names.is_empty() { "its fixed types".into() } else { names.join(" and ") }
    }

    fn obligation(&self, instance: &Instance, poison: Poison) -> Result<Obligation<'t>, Obstacle> {
        Obligation::new(
            self.target,
            self.tables,
            &self.tables.rules[self.rule.index()],
            self.is_combine(),
            poison,
            instance,
        )
    }
}
