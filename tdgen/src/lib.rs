//! A TableGen evaluator, and a generator of checked lowering tables.

mod diagnostic;
pub mod lang;

pub use diagnostic::{Diagnostic, Error};
