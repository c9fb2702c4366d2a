//! The `ptxrun` command.

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use ptxrun::{Breakpoint, Launch, Module, Runner, jobs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Runs kernels of a PTX file.
///
/// Each line of standard input is a job, `KERNEL INPUT_HEX OUTPUT_LENGTH`, which launches `KERNEL(in, out)` on one
/// thread. An input of `-` is empty. Each job prints one line: `out` in hex, or `error: ` and the reason.
#[derive(Parser)]
#[command(version)]
struct Options {
    /// Run on the first CUDA device instead of the interpreter
    #[arg(long)]
    gpu: bool,
    /// Assemble with `ptxas -O3` for sm_90, and interpret the machine code. Needs ptxas and nvdisasm
    #[arg(long, conflicts_with = "gpu")]
    sass: bool,
    /// Print the variables to standard error each time that a source line is reached. Needs DWARF, as from `tdllc -O0`
    #[arg(long = "break", value_name = "FILE:LINE", conflicts_with_all = ["gpu", "sass"])]
    breakpoints: Vec<Breakpoint>,
    #[arg(value_name = "FILE.ptx")]
    file: PathBuf,
}

fn main() -> ExitCode {
    let options = Options::parse();
    match run(&options) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {}: {error}", options.file.display());
            ExitCode::FAILURE
        }
    }
}

/// Whether every job succeeded.
fn run(options: &Options) -> Result<bool> {
    let text = std::fs::read_to_string(&options.file)?;
    let runner = match (options.gpu, options.sass) {
        (true, _) => Runner::Gpu,
        (_, true) => Runner::Sass,
        _ => Runner::Ptx,
    };
    let module = match &options.breakpoints[..] {
        [] => runner.load(&text)?,
        breakpoints => Box::new(Module::parse_with_breakpoints(&text, breakpoints)?),
    };
    let mut driver = module.driver();
    Ok(jobs::serve(|job| {
        let output = driver.run(job.kernel, &Launch::linear(1, 1), &job.input, job.output_size);
        eprint!("{}", driver.take_printed());
        output
    })?)
}
