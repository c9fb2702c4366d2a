//! Looks for launches under which a kernel runs cleanly, has an effect, and executes as much of its code as it can.

use fastrand::Rng;
use ptxrun::{Error, ErrorKind, Module, Statistics};

use super::contents::Contents;
use super::hot::heat;
use super::recipe::within;
use super::trial::Trial;
use crate::reference::Float;

pub const STEP_LIMIT: u64 = 4_000_000;
/// How many times the usual number of attempts a kernel gets while few have succeeded.
const PERSISTENCE: u32 = 20;

/// Arithmetic on buffers of the wrong type mostly overflows or vanishes, which hides wrong digits.
const ORDINARY_DATA: [Contents; 5] = [
    Contents::Floats { format: Float::Half, are_positive: false },
    Contents::Floats { format: Float::BFloat, are_positive: false },
    Contents::Floats { format: Float::Single, are_positive: true },
    Contents::Floats { format: Float::Double, are_positive: true },
    Contents::Bytes,
];

#[derive(Default)]
pub struct Found<'a> {
    pub trials: Vec<Trial<'a>>,
    /// The one with the most varied results.
    pub richest: Option<Trial<'a>>,
    pub reached: Vec<bool>,
    /// The one with the most heat.
    pub hot: Option<(Trial<'a>, f64)>,
}

pub struct Effect {
    pub statistics: Statistics,
    variety: usize,
}

impl<'a> Found<'a> {
    /// Whether any of the steps is new.
    fn record(&mut self, executions: &[u64]) -> bool {
        self.reached.resize(executions.len(), false);
        let steps = self.reached.iter_mut().zip(executions);
        steps.filter(|(before, now)| **now != 0 && !**before).map(|(before, _)| *before = true).count() > 0
    }

    fn note_heat(&mut self, trial: &Trial<'a>, heat: f64) {
        if self.hot.as_ref().is_none_or(|&(_, best)| heat > best) {
            self.hot = Some((trial.clone(), heat));
        }
    }
}

/// What a launch does, if it is of use.
pub fn attempt(module: &Module, trial: &Trial, step_limit: u64) -> Result<Option<Effect>, Error> {
    let outcome = trial.recipe().run(module, &within(step_limit))?;
    let variety = outcome.variety();
    // The IR leaves division by zero undefined, so compilers may differ on it.
    let is_useful = (variety > 0 || !trial.takes_pointers()) && !outcome.statistics.divided_by_zero;
    Ok(is_useful.then_some(Effect { statistics: outcome.statistics, variety }))
}

/// Gives other contents to as many buffers as the kernel can bear.
fn refilled<'a>(module: &Module, trial: &Trial<'a>, contents: Contents) -> Trial<'a> {
    let runs = |trial: &Trial| matches!(attempt(module, trial, STEP_LIMIT), Ok(Some(_)));
    Some(trial.with_contents(.., contents)).filter(runs).unwrap_or_else(|| {
        (0..trial.arguments.len())
            .filter(|&position| trial.is_buffer(position))
            .fold(trial.clone(), |trial, position| {
                Some(trial.with_contents(position..=position, contents)).filter(runs).unwrap_or(trial)
            })
    })
}

/// `earlier` has launches of the module's other kernels, which may prepare what this one needs.
pub fn search<'a>(
    module: &Module,
    blank: &Trial<'a>,
    earlier: &[Trial<'a>],
    attempts: u32,
    rng: &mut Rng,
) -> Result<Found<'a>, Error> {
    let (mut found, mut best_variety, mut successes) = (Found::default(), 0, 0);
    let (mut last_error, mut has_run_cleanly) = (None, false);
    // The parent drifts among launches that do as well, as new code often needs several changes at once.
    let mut parent: Option<(Trial, usize)> = None;
    for count in 0..attempts.saturating_mul(PERSISTENCE) {
        if count >= attempts && successes > attempts / 4 || successes > 0 && !blank.takes_pointers() {
            break;
        }
        let before = rng.choice(earlier.iter().rev().take(3)).filter(|_| rng.u32(..3) == 0);
        let trial = match &parent {
            Some((parent, _)) if rng.u32(..4) != 0 => parent.mutated(before, rng),
            _ => blank.randomized(before, rng),
        };
        let result = match attempt(module, &trial, STEP_LIMIT) {
            Ok(Some(result)) => result,
            Ok(None) => {
                has_run_cleanly = true;
                continue;
            }
            Err(error) if matches!(error.kind, ErrorKind::UnknownInstruction(_)) => return Err(error),
            Err(error) => {
                last_error = Some(error);
                continue;
            }
        };
        successes += 1;
        found.note_heat(&trial, heat(&trial, &result));
        let Effect { statistics: Statistics { executions, .. }, variety } = result;
        let (is_new, steps) = (found.record(&executions), executions.iter().filter(|&&count| count != 0).count());
        if is_new {
            found.trials.push(trial.clone());
        }
        if variety > best_variety {
            (found.richest, best_variety) = (Some(trial.clone()), variety);
        }
        if is_new || parent.as_ref().is_none_or(|&(_, parent_steps)| steps >= parent_steps) {
            parent = Some((trial, steps));
        }
    }
    // Misaligned pointers break the promises of some kernels, so they are kept only for those that test for them.
    for trial in found.trials.iter().map(Trial::misaligned).collect::<Vec<_>>() {
        if attempt(module, &trial, STEP_LIMIT)
            .is_ok_and(|result| result.is_some_and(|result| found.record(&result.statistics.executions)))
        {
            found.trials.push(trial);
        }
    }
    if let Some(richest) = &found.richest {
        found.trials.push(richest.clone());
        found.trials.extend(ORDINARY_DATA.map(|contents| refilled(module, richest, contents)));
    }
    if found.trials.is_empty() {
        let idle = Error { kind: ErrorKind::Trap, line: None, message: "it writes nothing".into() };
        return Err(last_error.filter(|_| !has_run_cleanly).unwrap_or(idle));
    }
    Ok(found)
}
