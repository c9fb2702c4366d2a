//! The passes between reading and legalizing. They learn what they may do from the effects in the tables.

mod aliasing;
mod by_value;
mod control_flow;
mod dead_code;
mod inline;
mod nan_payloads;
mod promote;
mod signed_loads;
mod spaces;
mod stack_slots;
mod switches;
mod vectorize;

pub use by_value::place_by_value_parameters;
pub use control_flow::{join_blocks, tidy_control_flow};
pub use dead_code::{is_observable, remove_dead_code};
pub use inline::{Callees, expose_library_calls, inline_calls};
pub use nan_payloads::mark_unused_payloads;
pub use promote::promote_stack_variables;
pub use signed_loads::extend_loads;
pub use spaces::{has_widening_parameter, infer_spaces};
pub use stack_slots::{cut_slot_addresses, share_stack_slots};
pub use switches::lower_switches;
pub use vectorize::vectorize_accesses;
