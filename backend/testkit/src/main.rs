//! The `testkit` command.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgGroup, Parser};
use regex_lite::Regex;
use testkit::process::Tool;
use testkit::random::{Case, Feature};
use testkit::{corpus, random, shapes};

/// Tests a compiler from LLVM IR to PTX by running its output.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Check random programs against the reference evaluator
    #[command(group(ArgGroup::new("subject").required(true).multiple(true)))]
    Random {
        /// A compiler with llc's command line, with -mcpu=sm_70 or later
        #[arg(long, value_name = "COMMAND", group = "subject")]
        compiler: Option<Tool>,
        /// Run the single-threaded programs on the host
        #[arg(long, value_name = "COMMAND", group = "subject", num_args = 0..=1, default_missing_value = "lli")]
        lli: Option<Tool>,
        /// With --lli, gives a second opinion on a program that disagrees
        #[arg(long, value_name = "COMMAND", default_value = "opt")]
        opt: Tool,
        /// The first seed
        #[arg(long, default_value_t = 0)]
        seed: u64,
        #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..))]
        count: u64,
        #[arg(long, value_name = "FEATURES", value_delimiter = ',')]
        without: Vec<Feature>,
        /// Where the IR of programs that fail goes
        #[arg(long, value_name = "FOLDER", default_value = "target/failures")]
        keep: PathBuf,
    },
    /// Print one random program, with its input and expected output
    Show {
        seed: u64,
        #[arg(long, value_name = "FEATURES", value_delimiter = ',')]
        without: Vec<Feature>,
    },
    /// Print a module that is large in one way, or with no name, list the ways
    Shape {
        name: Option<String>,
        #[arg(default_value_t = 1000)]
        size: usize,
    },
    /// Check that real kernels give the same results as from a reference compiler
    Corpus {
        /// A compiler with llc's command line
        #[arg(long, value_name = "COMMAND")]
        compiler: Tool,
        #[arg(long, value_name = "COMMAND", default_value = "llc-22 -O2")]
        reference: Tool,
        /// Just the files whose name matches
        #[arg(long, value_name = "REGEX", default_value = "")]
        only: Regex,
        #[arg(long, default_value_t = 0)]
        seed: u64,
        /// How many launches to try for each kernel
        #[arg(long, default_value_t = corpus::Options::default().attempts, value_parser = clap::value_parser!(u32).range(1..))]
        attempts: u32,
        /// Has the IR files, and runs.tsv with the flags of each
        folder: PathBuf,
    },
}

fn main() -> ExitCode {
    match run(Command::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// Whether everything passed.
fn run(command: Command) -> Result<bool, Box<dyn std::error::Error>> {
    let mut out = std::io::stdout();
    match command {
        Command::Random { compiler, lli, opt, seed, count, without, keep } => {
            let options = random::Options { seeds: seed..seed.saturating_add(count), without, keep: Some(keep) };
            let mut passes = true;
            if let Some(lli) = lli {
                let report = random::check_natively(&random::Llvm { lli, opt }, &options);
                writeln!(out, "{report} natively")?;
                passes &= report.failures.is_empty();
            }
            if let Some(compiler) = compiler {
                let report = random::check(&|ir, flags| compiler.compile(ir, flags), &[], &options);
                writeln!(out, "{report}")?;
                passes &= report.failures.is_empty();
            }
            Ok(passes)
        }
        Command::Show { seed, without } => {
            write!(out, "{}", Case::generate(seed, &without).ir())?;
            Ok(true)
        }
        Command::Shape { name: None, .. } => {
            Ok(shapes::ALL.iter().try_for_each(|shape| writeln!(out, "{}", shape.name)).map(|()| true)?)
        }
        Command::Shape { name: Some(name), size } => {
            let shape =
                shapes::ALL.iter().find(|shape| shape.name == name).ok_or(format!("no shape is named `{name}`"))?;
            write!(out, "{}", (shape.generate)(size.max(1)))?;
            Ok(true)
        }
        Command::Corpus { compiler, reference, only, seed, attempts, folder } => {
            let report = corpus::check_runs(
                &|ir, flags| compiler.compile(ir, flags),
                &|ir, flags| reference.compile(ir, flags),
                &corpus::read_runs(&folder, |file| only.is_match(file))?,
                &corpus::Options { seed, attempts },
            );
            writeln!(out, "{report}")?;
            Ok(report.passes())
        }
    }
}
