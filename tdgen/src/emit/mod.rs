//! Writes a checked target out: as Rust for the back end, and as listings for people.

mod listing;
mod rust;
mod tokens;

pub use rust::{formatted, rows_tokens};
