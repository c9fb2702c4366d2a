//! Looks for launches under which a kernel runs cleanly, has an effect, and executes as much of its code as it can.

use fastrand::Rng;
use ptxrun::{Error, ErrorKind, Module};

use super::contents::Contents;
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
}

impl Found<'_> {
    /// Whether any of the steps is new.
    fn record(&mut self, reached: &[bool]) -> bool {
        self.reached.resize(reached.len(), false);
        let steps = self.reached.iter_mut().zip(reached);
        steps.filter(|(before, now)| **now && !**before).map(|(before, _)| *before = true).count() > 0
    }
}

/// The steps that a launch reaches and the variety of its results, if it is of use.
fn attempt(module: &Module, trial: &Trial) -> Result<Option<(Vec<bool>, usize)>, Error> {
    let outcome = trial.run(module, STEP_LIMIT)?;
    let variety = outcome.variety();
    // The IR leaves division by zero undefined, so compilers may differ on it.
    let is_useful = (variety > 0 || !trial.takes_pointers()) && !outcome.statistics.divided_by_zero;
    Ok(is_useful.then_some((outcome.statistics.reached, variety)))
}

/// Gives other contents to as many buffers as the kernel can bear.
fn refilled<'a>(module: &Module, trial: &Trial<'a>, contents: Contents) -> Trial<'a> {
    let runs = |trial: &Trial| matches!(attempt(module, trial), Ok(Some(_)));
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
        let (reached, variety) = match attempt(module, &trial) {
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
        let (is_new, steps) = (found.record(&reached), reached.iter().filter(|&&reached| reached).count());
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
        if attempt(module, &trial).is_ok_and(|result| result.is_some_and(|(reached, _)| found.record(&reached))) {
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
