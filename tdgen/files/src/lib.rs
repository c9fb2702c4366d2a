//! What `tdgen` and `tdllc` do alike with the files on their command lines.

mod output;
mod response;
mod system;

pub use output::{Staged, is_same_output, stage};
pub use response::expand_response_files;

/// The name of standard input or output.
pub const STANDARD: &str = "-";
