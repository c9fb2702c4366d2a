//! DWARF 2 for unoptimized code, as ptxas and cuda-gdb take it.
//!
//! While a function is printed, a `Tracker` puts labels in its text, and makes a `Description` of its scopes and
//! variables in terms of those. Once all are printed, `describe` makes one tree of entries from the descriptions and all
//! the metadata that they lead to. ptxas writes the line table itself, from `.loc`.

mod block_order;
mod data;
mod describer;
mod description;
mod functions;
mod locations;
mod ranges;
mod scopes;
mod tracker;
mod tree;
mod types;
mod units;

pub use block_order::order_blocks;
pub use data::write_slot_prefix;
pub use describer::describe;
pub use description::Description;
pub use scopes::SourceLine;
pub use tracker::Tracker;
pub use units::has_full_unit;
