//! What every stage uses, and what knows of none.

pub mod diagnostic;
pub mod files;
pub mod graph;
pub mod libdevice;
pub mod limits;
pub mod options;
pub mod ptxas;
pub mod search;
pub mod stacks;
pub mod toolkit;
