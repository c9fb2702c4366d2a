//! The `ptxrun` command.

mod gpu;

use std::error::Error;
use std::io::{BufRead, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use ptxrun::{Device, Launch, Module};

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
    #[arg(value_name = "FILE.ptx")]
    file: PathBuf,
}

struct Job<'a> {
    kernel: &'a str,
    input: Vec<u8>,
    output_size: usize,
}

impl<'a> Job<'a> {
    fn parse(line: &'a str) -> Result<Self> {
        let [kernel, input, output_size] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            return Err("a job is `KERNEL INPUT_HEX OUTPUT_LENGTH`".into());
        };
        let input =
            hex::decode(if input == "-" { "" } else { input }).map_err(|error| format!("bad input: {error}"))?;
        let output_size = output_size.parse().map_err(|error| format!("bad output length: {error}"))?;
        Ok(Job { kernel, input, output_size })
    }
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
    if options.gpu {
        let gpu = gpu::Gpu::load(&text)?;
        return serve(|job| gpu.run(job));
    }
    let module = Module::parse(&text)?;
    let mut device = Device::new(&module);
    serve(|job| {
        let output = device.run(job.kernel, &Launch::linear(1, 1), &job.input, job.output_size);
        eprint!("{}", device.take_printed());
        Ok(output?)
    })
}

fn serve(mut execute: impl FnMut(&Job) -> Result<Vec<u8>>) -> Result<bool> {
    let (mut out, mut all_succeeded) = (std::io::stdout().lock(), true);
    for line in std::io::stdin().lock().lines() {
        let line = line?;
        if line.trim().is_empty() {
            continue;
        }
        match Job::parse(&line).and_then(|job| execute(&job)) {
            Ok(output) => writeln!(out, "{}", hex::encode(output))?,
            Err(error) => {
                all_succeeded = false;
                writeln!(out, "error: {}", error.to_string().replace('\n', " "))?;
            }
        }
    }
    Ok(all_succeeded)
}
