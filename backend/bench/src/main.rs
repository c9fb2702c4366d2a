//! The `bench` command. `tools/figures.sh` runs all of it.

mod cost;
mod inputs;
mod interfaces;
mod kernels;
mod quality;
mod report;
mod scaling;
mod speed;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use testkit::corpus::{Run, read_runs};
use testkit::process::Tool;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Measures tdllc, and the kernels that it makes, beside llc.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Write the IR of the repository's own kernels to a folder, for the commands that take one
    Inputs(inputs::Options),
    /// Compare compile time and peak memory on a folder's inputs
    Speed(Comparison),
    /// Compare the machine code that ptxas makes of a folder's inputs, without running it
    Quality(Comparison),
    /// Check seven CUDA kernels from both compilers, and time them if there is a GPU
    Kernels(kernels::Options),
    /// Time the command on text and on bitcode, and the library call, which must be built from the same source
    Interfaces(interfaces::Options),
    /// Check that time and memory are linear in the size of the input
    Scaling(scaling::Options),
    /// Give the time from IR to cubin, and draw the chart, from the tables of `speed` and `quality`
    Report(report::Options),
}

#[derive(clap::Args)]
struct Compilers {
    #[arg(long, value_name = "COMMAND", default_value = "target/release/tdllc")]
    compiler: Tool,
    #[arg(long, value_name = "COMMAND", default_value = "llc-22 -O2")]
    llc: Tool,
}

#[derive(clap::Args)]
struct Comparison {
    #[command(flatten)]
    compilers: Compilers,
    /// Has the IR files, and runs.tsv with the flags of each
    folder: PathBuf,
}

impl Comparison {
    /// What `measure` gives for each input on which it succeeds, and whether that is all of them.
    fn each_input<T>(&self, mut measure: impl FnMut(&Run) -> Result<T>) -> Result<(Vec<T>, bool)> {
        let runs = read_runs(&self.folder, |_| true)?;
        let attempt = |run: &Run| measure(run).inspect_err(|error| println!("{}: FAILED: {error}", run.file)).ok();
        let results: Vec<T> = runs.iter().filter_map(attempt).collect();
        if results.is_empty() {
            return Err("no input could be measured".into());
        }
        let is_complete = results.len() == runs.len();
        Ok((results, is_complete))
    }
}

fn main() -> ExitCode {
    let passed = match Command::parse() {
        Command::Inputs(options) => inputs::run(&options).map(|()| true),
        Command::Speed(comparison) => speed::run(&comparison),
        Command::Quality(comparison) => quality::run(&comparison),
        Command::Kernels(options) => kernels::run(&options),
        Command::Interfaces(options) => interfaces::run(&options).map(|()| true),
        Command::Scaling(options) => scaling::run(&options),
        Command::Report(options) => report::run(&options).map(|()| true),
    };
    match passed {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// Reads a text file, and names it in any error.
fn read(path: &std::path::Path) -> Result<String> {
    Ok(std::fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?)
}
