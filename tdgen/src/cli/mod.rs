//! The `tdgen` command, as a function.

mod evaluate;
mod output;
mod target;

use std::ffi::OsString;

use output::Reporter;

use crate::Error;

/// Runs the command with the arguments that follow its name, and gives its exit status.
pub fn main(mut arguments: Vec<OsString>) -> u8 {
    let reporter = Reporter::take_flag(&mut arguments);
    let outcome = match arguments.split_first() {
        Some((word, rest)) if word == "check" => target::check(lexopt::Parser::from_args(rest), reporter),
        Some((word, rest)) if word == "explain" => target::explain(lexopt::Parser::from_args(rest), reporter),
        Some((word, rest)) if word == "coverage" => target::coverage(lexopt::Parser::from_args(rest), reporter),
        _ => evaluate::run(lexopt::Parser::from_args(arguments), reporter),
    };
    let Err(failure) = outcome else { return 0 };
    reporter.report(&failure);
    1
}

/// LLVM's tools also take long options with one dash, where `-dump-json` would otherwise mean `-d ump-json`.
fn accept_one_dash(mut arguments: lexopt::Parser, help: &str) -> Result<lexopt::Parser, Error> {
    let with_two_dashes = |argument: OsString| {
        let long = format!("-{}", argument.to_string_lossy());
        let name = long.split('=').next().unwrap_or_default();
        if name.len() > 3 && help.split_whitespace().any(|word| word == name) { long.into() } else { argument }
    };
    Ok(lexopt::Parser::from_args(arguments.raw_args()?.map(with_two_dashes)))
}

impl From<lexopt::Error> for Error {
    fn from(error: lexopt::Error) -> Self {
        Self::new(format_args!("{error}\nRun `tdgen --help` for the options."))
    }
}
