//! The folding builder, through which the simplifier and the legalizer both make instructions.
//!
//! It folds constants, applies the tables' combines, and merges equal values. A [`Stage`] does the rest.

mod builder;
mod combine;
mod context;
mod fold;
mod fold_lanes;
mod machine;
pub mod matcher;
mod parts;
mod rule_set;
mod use_counts;
mod value_numbers;
mod walk;

pub use builder::{Builder, Stage, Workspace};
pub use context::Context;
pub use fold::fold_bits;
pub use rule_set::RuleSet;
pub use value_numbers::ValueNumbers;
