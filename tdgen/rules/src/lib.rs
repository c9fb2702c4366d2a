//! The format and meaning of tdgen's lowering tables.
//!
//! Each kind of action is written once, over a [`Machine`]. The back end's machine builds instructions. The
//! generator's machine only tracks types, so its proofs are about the code that the compiler really runs.

pub mod actions;
mod machine;
mod tables;
pub mod template;
mod traits;
mod types;

pub use machine::{Machine, Query, Values};
pub use tables::*;
pub use traits::{TraitTest, Traits};
pub use types::{Kind, Type};

/// How the names of a target's own routines start.
pub const ROUTINE_PREFIX: &str = "__tdgen_";
