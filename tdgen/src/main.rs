//! The `tdgen` command.

mod cli;

use std::io::Write;
use std::process::ExitCode;

fn main() -> ExitCode {
    let after_command = || lexopt::Parser::from_args(std::env::args_os().skip(2));
    let outcome = match std::env::args_os().nth(1).as_ref().and_then(|word| word.to_str()) {
        Some("check") => cli::target::check(after_command()),
        Some("explain") => cli::target::explain(after_command()),
        Some("coverage") => cli::target::coverage(after_command()),
        _ => cli::evaluate::run(lexopt::Parser::from_env()),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            // If standard error is closed, the status is all that can be said.
            let _ = writeln!(std::io::stderr(), "{failure}");
            ExitCode::FAILURE
        }
    }
}
