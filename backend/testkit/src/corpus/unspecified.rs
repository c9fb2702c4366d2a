//! Launches whose results the IR does not fix.
//!
//! The interpreter of PTX gives both compilers' code the same order of threads and the same junk, so they agree on these
//! all the same. Machine code need not.

use ptxrun::{Launch, Module};

use super::compare;
use super::hot::HOT_STEP_LIMIT;
use super::recipe::{Recipe, within};

/// Whether a launch has a data race, has atomics whose order shows, or uses a value that nothing defined.
pub fn is_unspecified(module: &Module, recipe: &Recipe) -> bool {
    match recipe.run(module, &Launch { seeks_races: true, ..within(HOT_STEP_LIMIT) }) {
        Ok(forward) if !forward.statistics.has_race => {
            let backward =
                recipe.run(module, &Launch { is_reversed: true, starts_as_zeros: true, ..within(HOT_STEP_LIMIT) });
            !backward.is_ok_and(|backward| compare::exactly(&forward, &backward).is_ok())
        }
        _ => true,
    }
}
