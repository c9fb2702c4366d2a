//! The commands, and what they share.

pub mod evaluate;
pub mod output;
pub mod target;

use std::ffi::OsString;
use std::fmt;

/// LLVM's tools also take long options with one dash, where `-dump-json` would otherwise mean `-d ump-json`.
fn accept_one_dash(mut arguments: lexopt::Parser, help: &str) -> Result<lexopt::Parser, Failure> {
    let with_two_dashes = |argument: OsString| {
        let long = format!("-{}", argument.to_string_lossy());
        let name = long.split('=').next().unwrap_or_default();
        if name.len() > 3 && help.split_whitespace().any(|word| word == name) { long.into() } else { argument }
    };
    Ok(lexopt::Parser::from_args(arguments.raw_args()?.map(with_two_dashes)))
}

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
