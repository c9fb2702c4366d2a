//! The passes that follow from PTX's state spaces and from what ptxas does best.

mod by_value;
mod latches;
mod launch_bounds;
mod reflection;
mod shared_memory;
mod signed_loads;
mod slot_addresses;
mod spaces;

pub use by_value::place_by_value_parameters;
pub use latches::orient_latches;
pub use launch_bounds::{apply_launch_bounds, launch_numbers};
pub use reflection::Reflections;
pub use shared_memory::{Cleared, clear_at_start, find_cleared};
pub use signed_loads::extend_loads;
pub use slot_addresses::cut_slot_addresses;
pub use spaces::{has_widening_parameter, infer_spaces};
