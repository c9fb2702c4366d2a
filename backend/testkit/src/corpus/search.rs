//! Looks for launches under which a kernel runs cleanly, has an effect, and executes as much of its code as it can.

use fastrand::Rng;
use ptxrun::{Error, ErrorKind, Module};

use super::trial::Trial;

pub const STEP_LIMIT: u64 = 4_000_000;
/// How many times the usual number of attempts a kernel gets while few have succeeded.
const PERSISTENCE: u32 = 20;

#[derive(Default)]
pub struct Found<'a> {
    /// Each reaches code that those before it do not, or as much code on more varied data.
    pub trials: Vec<Trial<'a>>,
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

/// The steps that a launch reaches, if it is of use.
fn attempt(module: &Module, trial: &Trial) -> Result<Option<Vec<bool>>, Error> {
    let outcome = trial.run(module, STEP_LIMIT)?;
    // The IR leaves division by zero undefined, so compilers may differ on it.
    let is_useful = (outcome.has_effect() || !trial.takes_pointers()) && !outcome.statistics.divided_by_zero;
    Ok(is_useful.then_some(outcome.statistics.reached))
}

/// `earlier` has launches of the module's other kernels, which may prepare what this one needs.
pub fn search<'a>(
    module: &Module,
    blank: &Trial<'a>,
    earlier: &[Trial<'a>],
    attempts: u32,
    rng: &mut Rng,
) -> Result<Found<'a>, Error> {
    let (mut found, mut best_score, mut successes) = (Found::default(), (0, 0), 0);
    let (mut last_error, mut has_run_cleanly) = (None, false);
    // The parent drifts among launches that do as well, as new code often needs several changes at once.
    let mut parent: Option<(Trial, usize)> = None;
    for count in 0..attempts.saturating_mul(PERSISTENCE) {
        let is_complete = !blank.takes_pointers() || found.reached.iter().filter(|&&reached| !reached).count() <= 1;
        if successes > 0 && count >= if is_complete { attempts / 4 } else { attempts } && successes >= attempts / 4 {
            break;
        }
        let before = rng.choice(earlier.iter().rev().take(3)).filter(|_| rng.u32(..3) == 0);
        let trial = match &parent {
            Some((parent, _)) if rng.u32(..4) != 0 => parent.mutated(before, rng),
            _ => blank.randomized(before, rng),
        };
        let reached = match attempt(module, &trial) {
            Ok(Some(reached)) => reached,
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
        if is_new || (steps, trial.varied_buffers()) > best_score {
            best_score = best_score.max((steps, trial.varied_buffers()));
            found.trials.push(trial.clone());
        }
        if is_new || parent.as_ref().is_none_or(|&(_, parent_steps)| steps >= parent_steps) {
            parent = Some((trial, steps));
        }
    }
    // Misaligned pointers break the promises of some kernels, so they are kept only for those that test for them.
    for trial in found.trials.iter().map(Trial::misaligned).collect::<Vec<_>>() {
        if attempt(module, &trial).is_ok_and(|reached| reached.is_some_and(|reached| found.record(&reached))) {
            found.trials.insert(0, trial);
        }
    }
    if found.trials.is_empty() {
        let idle = Error { kind: ErrorKind::Trap, line: None, message: "it writes nothing".into() };
        return Err(last_error.filter(|_| !has_run_cleanly).unwrap_or(idle));
    }
    Ok(found)
}
