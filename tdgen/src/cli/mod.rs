//! The `tdgen` command, as a function.

mod evaluate;
mod output;
mod target;

use std::ffi::OsString;
use std::fmt;
use std::io::Write;

/// Runs the command with the arguments that follow its name, and gives its exit status.
pub fn main(arguments: Vec<OsString>) -> u8 {
    let outcome = match arguments.split_first() {
        Some((word, rest)) if word == "check" => target::check(lexopt::Parser::from_args(rest)),
        Some((word, rest)) if word == "explain" => target::explain(lexopt::Parser::from_args(rest)),
        Some((word, rest)) if word == "coverage" => target::coverage(lexopt::Parser::from_args(rest)),
        _ => evaluate::run(lexopt::Parser::from_args(arguments)),
    };
    let Err(failure) = outcome else { return 0 };
    // If standard error is closed, the status is all that can be said.
    _ = writeln!(std::io::stderr(), "{failure}");
    1
}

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
struct Failure(String);

impl Failure {
    fn new(message: impl fmt::Display) -> Self {
        Self(format!("error: {message}"))
    }
}

impl From<crate::Error> for Failure {
    fn from(error: crate::Error) -> Self {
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
