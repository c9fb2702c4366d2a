//! The commands, and what they share.

pub mod evaluate;
pub mod output;
pub mod target;

use std::fmt;

/// Why a command failed, worded for standard error.
pub struct Failure(String);

impl Failure {
    pub fn new(message: impl fmt::Display) -> Self {
        Self(format!("error: {message}"))
    }
}

impl From<tdgen::Error> for Failure {
    fn from(error: tdgen::Error) -> Self {
        Self(error.to_string())
    }
}

impl From<lexopt::Error> for Failure {
    fn from(error: lexopt::Error) -> Self {
        Self::new(format_args!("{error}\nRun `tdgen --help` for the options."))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
