//! The passes between reading and legalizing. They learn what they may do from the effects in the tables.

mod by_value;
mod control_flow;
mod dead_code;
mod spaces;
mod switches;

pub use by_value::place_by_value_parameters;
pub use control_flow::tidy_control_flow;
pub use dead_code::{is_observable, remove_dead_code};
pub use spaces::infer_spaces;
pub use switches::lower_switches;
