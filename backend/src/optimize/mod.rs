//! The passes that any target could use. They learn what they may do from the effects in the tables.

mod assumptions;
mod control_flow;
mod counters;
mod dead_arguments;
mod dead_code;
mod float_modes;
mod forwarding;
mod inline;
mod motion;
mod nan_payloads;
mod peeling;
mod ranges;
mod remarks;
mod simplify;
mod speculation;
mod sroa;
mod stack_colouring;
mod vectorize;

pub use assumptions::drop_assumptions;
pub use control_flow::{Conversion, convert_ifs, simplify_control_flow};
pub use counters::merge_counters;
pub use dead_arguments::{UnusedParameters, drop_dead_arguments, final_callees};
pub use dead_code::remove_dead_code;
pub use float_modes::{apply_float_modes, certain_float_modes, float_modes, modes_of_flags};
pub use forwarding::forward_loads;
pub use inline::{
    Budget, Callee, Deferred, expose_library_calls, inline_calls, is_inline_candidate, library_calls, passed_callees,
    wanted_callees,
};
pub use motion::{hoist_invariants, promote_in_loops, reduce_strength, sink_into_branches};
pub use nan_payloads::mark_unused_payloads;
pub use peeling::{rotate_loops, thread_jumps, unroll_loops};
pub use ranges::propagate_ranges;
pub use remarks::remarks;
pub use simplify::{fold, simplify, split_copies};
pub use sroa::{has_many_variables, hides_addresses, promote_in_rounds};
pub use stack_colouring::share_stack_slots;
pub use vectorize::vectorize_accesses;
