//! The passes that any target could use. They learn what they may do from the effects in the tables.

mod assumptions;
mod dead_code;
mod float_modes;
mod inline;
mod nan_payloads;
mod simplify;
mod sroa;
mod stack_colouring;
mod vectorize;

pub use assumptions::drop_assumptions;
pub use dead_code::remove_dead_code;
pub use float_modes::{apply_float_modes, certain_float_modes, float_modes, modes_of_flags};
pub use inline::{Budget, Callee, LibraryOperations, inline_calls, is_inline_candidate, wanted_callees};
pub use nan_payloads::mark_unused_payloads;
pub use simplify::{fold, simplify};
pub use sroa::{hides_addresses, promote_in_rounds};
pub use stack_colouring::share_stack_slots;
pub use vectorize::vectorize_accesses;
