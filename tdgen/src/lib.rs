//! A TableGen evaluator, and a generator of checked lowering tables.
//!
//! [`lang`] turns TableGen files into records. [`Target`] reads such records as a compiler target, checks them and
//! writes them out as Rust. [`Metadata`] does the same for the formats of kernel metadata. [`Prover`] shows that a
//! target's rules keep the meaning of what they match.

mod build;
mod check;
pub mod cli;
mod describe;
mod diagnostic;
mod emit;
mod error;
mod explain;
mod extension;
mod generate;
pub mod lang;
#[cfg(feature = "lsp")]
mod lsp;
mod metadata;
mod migrate;
mod model;
mod pack;
mod prove;

pub use build::{build_metadata, build_own_target, build_target};
pub use diagnostic::Diagnostic;
pub use error::{Error, Summary};
pub use explain::{Coverage, Explainer, Finding};
pub use metadata::Metadata;
pub use model::Target;
pub use pack::{Packed, Packer};
pub use prove::{Evaluation, Evaluator, Proofs, Prover};
