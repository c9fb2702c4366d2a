//! Looks for the launch on which to measure a kernel's work: one that runs as much of its code as it can, on all lanes,
//! and goes round each loop many times.

use fastrand::Rng;
use ptxrun::{Module, Statistics};

use super::search::{Effect, STEP_LIMIT, attempt};
use super::trial::Trial;
use super::unspecified::is_unspecified;

/// A loop that each thread goes round this often is hot enough, even after ptxas has unrolled it.
const ENOUGH_TRIPS: f64 = 256.0;
/// What a race takes off the heat of a launch, as real hosts would not make it.
const RACE_DISCOUNT: f64 = 0.8;
/// How much heat a launch with fewer threads may lose. It leaves more steps for each.
const SHRINKING_DISCOUNT: f64 = 0.97;
/// A launch of this many steps is not made longer, as the next size would seldom fit the limit.
const ENOUGH_STEPS: u64 = 1_500_000;
pub const HOT_STEP_LIMIT: u64 = 3 * STEP_LIMIT;
const BLOCKS: [[u32; 3]; 5] = [[64, 1, 1], [8, 8, 1], [128, 1, 1], [256, 1, 1], [16, 16, 1]];
const SIZES: [u64; 5] = [32, 128, 512, 4096, 16_384];

/// Grows with the code that all lanes execute, and more slowly with how often they repeat it.
pub fn heat(trial: &Trial, effect: &Effect) -> f64 {
    let lanes = 32.0 * trial.warps() as f64;
    let Statistics { executions, callee_executions, .. } = &effect.statistics;
    executions
        .iter()
        .chain(callee_executions.iter().flatten())
        .map(|&count| (count as f64 / lanes).min(ENOUGH_TRIPS).ln_1p())
        .sum()
}

struct Climb<'a, 'm> {
    module: &'m Module,
    best: Trial<'a>,
    /// After any discount for races.
    heat: f64,
    steps: u64,
}

impl<'a> Climb<'a, '_> {
    /// Moves to a launch if it has more than a share of the best heat so far. Gives whether it runs cleanly.
    fn try_move(&mut self, trial: Trial<'a>, share: f64, step_limit: u64) -> bool {
        let Ok(Some(effect)) = attempt(self.module, &trial, step_limit) else { return false };
        let (mut heat, needed) = (heat(&trial, &effect), self.heat * share);
        if heat > needed && is_unspecified(self.module, &trial.recipe()) {
            heat *= RACE_DISCOUNT;
        }
        if heat > needed {
            (self.best, self.heat, self.steps) = (trial, heat, effect.statistics.steps);
        }
        true
    }

    fn shrink(&mut self) {
        if let Some(trial) = self.best.with_one_block() {
            self.try_move(trial, SHRINKING_DISCOUNT, STEP_LIMIT);
        }
        for block in BLOCKS {
            if let Some(trial) = self.best.with_block(block).filter(|trial| trial.warps() < self.best.warps()) {
                self.try_move(trial, SHRINKING_DISCOUNT, STEP_LIMIT);
            }
        }
    }

    /// Raises some integers as far as the kernel bears it, wherever that adds heat.
    fn enlarge(&mut self, positions: &[usize]) {
        for size in SIZES {
            let Some(trial) = self.best.with_larger(positions, size).filter(|_| self.steps < ENOUGH_STEPS) else {
                continue;
            };
            // A kernel that has had nothing to do may be in a block of the wrong shape.
            let reshaped = BLOCKS.iter().filter(|_| size == SIZES[0]).filter_map(|&block| trial.with_block(block));
            if ![trial.clone()].into_iter().chain(reshaped).any(|trial| self.try_move(trial, 1.0, HOT_STEP_LIMIT)) {
                break;
            }
        }
    }
}

/// Climbs on from the hottest launch that the search for coverage met.
pub fn hottest<'a>(module: &Module, start: Trial<'a>, attempts: u32, rng: &mut Rng) -> Trial<'a> {
    let mut climb = Climb { module, best: start.clone(), heat: 0.0, steps: 0 };
    if start.takes_pointers() {
        climb.try_move(start, 1.0, STEP_LIMIT);
        climb.shrink();
        for _ in 0..attempts {
            if climb.steps < ENOUGH_STEPS {
                climb.try_move(climb.best.mutated(None, rng), 1.0, STEP_LIMIT);
            }
        }
        climb.shrink();
        climb.best.sets_of_integers().iter().take(attempts as usize).for_each(|positions| climb.enlarge(positions));
    }
    climb.best
}
