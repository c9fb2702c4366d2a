//! The `tdgen` command, as a function.

mod evaluate;
#[cfg(feature = "lsp")]
mod lsp;
mod migrate;
mod output;
mod prove;
mod target;

use std::ffi::OsString;
use std::path::PathBuf;

use output::Reporter;
use tdgen_files::expand_response_files;

use crate::Error;
use crate::lang::{Folder, Records};

type Command = fn(lexopt::Parser, Context) -> Result<(), Error>;

/// What each command has besides its arguments.
struct Context {
    reporter: Reporter,
    /// The files read so far, which no output may replace.
    inputs: Vec<PathBuf>,
    shipped: Folder,
}

impl Context {
    /// Reports the warnings of an evaluation, and notes its files.
    fn note(&mut self, records: &Records) {
        records.rendered_warnings().iter().for_each(|warnings| self.reporter.report(warnings));
        self.inputs.extend(records.files().map(PathBuf::from));
    }
}

/// Runs the command with the arguments that follow its name, and gives its exit status. `shipped` has the name and text of
/// each target file, as `tdgen_targets::files!` gives them.
pub fn main(mut arguments: Vec<OsString>, shipped: &[(&str, &str)]) -> u8 {
    let mut reporter = Reporter::default();
    reporter.take_flag(&mut arguments);
    let outcome = expand_response_files(arguments).map_err(Error::new).and_then(|(mut arguments, inputs)| {
        reporter.take_flag(&mut arguments);
        let context = Context { reporter, inputs, shipped: Folder::of_files(shipped.iter().copied()) };
        let (command, skipped): (Command, usize) = match arguments.first().and_then(|word| word.to_str()) {
            Some("check") => (target::check, 1),
            Some("prove") => (prove::run, 1),
            Some("explain") => (target::explain, 1),
            Some("coverage") => (target::coverage, 1),
            Some("migrate") => (migrate::run, 1),
            #[cfg(feature = "lsp")]
            Some("lsp") => (lsp::run, 1),
            _ => (evaluate::run, 0),
        };
        command(lexopt::Parser::from_args(arguments.drain(skipped..)), context)
    });
    let Err(failure) = outcome else { return 0 };
    reporter.report(&failure);
    1
}

/// LLVM's tools also take long options with one dash, where `-dump-json` would otherwise mean `-d ump-json`.
fn accept_one_dash(mut arguments: lexopt::Parser, help: &str) -> Result<lexopt::Parser, Error> {
    let with_two_dashes = |argument: OsString| {
        let long = format!("-{}", argument.to_string_lossy());
        let name = long.split('=').next().unwrap_or_default();
        let is_long = name.len() > 3 && help.split_whitespace().any(|word| word == name);
        if is_long { ["-".as_ref(), argument.as_os_str()].into_iter().collect() } else { argument }
    };
    Ok(lexopt::Parser::from_args(arguments.raw_args()?.map(with_two_dashes)))
}

impl From<lexopt::Error> for Error {
    fn from(error: lexopt::Error) -> Self {
        Self::new(format_args!("{error}\nRun `tdgen --help` for the options."))
    }
}
