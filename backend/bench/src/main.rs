//! The `bench` command. `tools/figures.sh` runs all of it.

mod cost;
mod interfaces;
mod kernels;
mod report;
mod scaling;

use std::process::ExitCode;

use clap::Parser;
use testkit::process::Tool;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Measures tdllc, and the kernels that it makes, beside llc.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Check seven CUDA kernels from both compilers, and time them if there is a GPU
    Kernels(kernels::Options),
    /// Time the command on text and on bitcode, and the library call, which must be built from the same source
    Interfaces(interfaces::Options),
    /// Check that time and memory are linear in the size of the input
    Scaling(scaling::Options),
    /// Give the time from IR to cubin, and draw the chart, from the tables of versus.py
    Report(report::Options),
}

#[derive(clap::Args)]
struct Compilers {
    #[arg(long, value_name = "COMMAND", default_value = "target/release/tdllc")]
    compiler: Tool,
    #[arg(long, value_name = "COMMAND", default_value = "llc-22 -O2")]
    llc: Tool,
}

fn main() -> ExitCode {
    let passed = match Command::parse() {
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
