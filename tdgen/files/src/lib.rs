//! What `tdgen` and `tdllc` do alike as commands: response files, output files and the heap.

mod heap;
mod output;
mod response;
mod system;

pub use heap::use_huge_pages;
pub use output::{Staged, is_same_output, stage};
pub use response::expand_response_files;

/// The name of standard input or output.
pub const STANDARD: &str = "-";
