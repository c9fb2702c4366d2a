//! Looks for launches under which a kernel runs cleanly, has an effect, and executes as much of its code as it can.

use fastrand::Rng;
use ptxrun::{Error, ErrorKind, Module};

use super::trial::{Argument, Trial};

pub const STEP_LIMIT: u64 = 4_000_000;
/// How many times the usual number of attempts a kernel gets while none has succeeded.
const PERSISTENCE: u32 = 20;

pub struct Found<'a> {
    /// Each reaches code that those before it do not, or the same code on more varied data.
    pub trials: Vec<Trial<'a>>,
    pub reached: Vec<bool>,
}

/// `earlier` has launches of the module's other kernels, which may prepare what this one needs.
pub fn search<'a>(
    module: &Module,
    blank: &Trial<'a>,
    earlier: &[Trial<'a>],
    attempts: u32,
    rng: &mut Rng,
) -> Result<Found<'a>, Error> {
    let mut found = Found { trials: Vec::new(), reached: Vec::new() };
    let (mut last_error, mut has_run_cleanly) = (None, false);
    let (mut best_score, mut successes) = ((0, 0), 0);
    for attempt in 0..attempts.saturating_mul(PERSISTENCE) {
        if !found.trials.is_empty() && (attempt >= attempts && successes >= attempts / 4 || !blank.takes_pointers()) {
            break;
        }
        let mut trial = blank.clone();
        match found.trials.last() {
            Some(latest) if rng.u32(..4) != 0 => {
                trial = latest.clone();
                trial.mutate(rng);
            }
            _ => trial.randomize(rng.choice(earlier.iter().rev().take(2)).filter(|_| rng.bool()), rng),
        }
        let outcome = match trial.run(module, STEP_LIMIT) {
            // The IR leaves that undefined, so compilers may differ.
            Ok(outcome) if outcome.statistics.divided_by_zero => continue,
            Ok(outcome) if outcome.has_effect() || !blank.takes_pointers() => outcome,
            Ok(_) => {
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
        let reached = outcome.statistics.reached;
        found.reached.resize(reached.len(), false);
        let is_new = reached.iter().zip(&found.reached).any(|(&now, &before)| now && !before);
        let varied = trial
            .arguments
            .iter()
            .filter(|argument| matches!(argument, Argument::Buffer(contents) if contents.is_varied()));
        let score = (reached.iter().filter(|&&now| now).count(), varied.count());
        if is_new || score > best_score {
            found.reached.iter_mut().zip(reached).for_each(|(before, now)| *before |= now);
            found.trials.push(trial);
            best_score = best_score.max(score);
        }
    }
    if found.trials.is_empty() {
        let idle = Error { kind: ErrorKind::Trap, line: None, message: "it writes nothing".into() };
        return Err(last_error.filter(|_| !has_run_cleanly).unwrap_or(idle));
    }
    Ok(found)
}
