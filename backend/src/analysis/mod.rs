//! Facts about a module or a function, which change nothing. Dominators are in `ir`, as its verifier needs them.

pub mod aliasing;
pub mod effects;
pub mod intervals;
pub mod known_bits;
pub mod loops;
pub mod pointers;
pub mod provenance;
pub mod users;
