//! Facts about a module or a function, which change nothing.

pub mod graph;
pub mod pointers;
pub mod users;
