//! Writes a checked target out: as Rust for the back end, and as listings for people.

mod data;
mod listing;
mod rust;
mod tokens;

pub use data::Data;
pub(crate) use data::structure;
pub use listing::list_rows;
pub use rust::{formatted, rows_tokens};
pub use tokens::Emit;
