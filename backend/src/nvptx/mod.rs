//! All that knows PTX: its calling convention, the passes that only it needs, instruction selection and the text.

mod abi;
mod coalesce;
pub mod dwarf;
pub mod layouts;
mod lower;
pub mod passes;
pub mod print;
mod select;
pub mod structors;

pub use coalesce::Coalescing;
pub use lower::lower_by_convention;
pub use select::Selection;
