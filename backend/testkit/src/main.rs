//! The `testkit` command.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgGroup, Args, Parser, Subcommand};
use ptxrun::Runner;
use regex_lite::Regex;
use testkit::process::Tool;
use testkit::random::{Case, Feature};
use testkit::{Compiler, corpus, pack, random, shapes};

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
        /// Interpret the machine code that ptxas makes of the compiler's PTX
        #[arg(long, requires = "compiler")]
        sass: bool,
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
        #[command(flatten)]
        corpus: Corpus,
        /// Interpret the machine code that ptxas makes, and compare the work that it does
        #[arg(long)]
        sass: bool,
        /// Fail if the geometric mean of the ratios of instructions executed is above this
        #[arg(long, value_name = "RATIO", requires = "sass")]
        mean: Option<f64>,
        /// Fail if any kernel's ratio is above this
        #[arg(long, value_name = "RATIO", requires = "sass")]
        worst: Option<f64>,
    },
    /// Add checks to a folder that `replay` runs on a GPU. tools/gpu-pack.sh makes a whole one
    Pack {
        #[arg(value_name = "PACK")]
        pack: PathBuf,
        #[command(subcommand)]
        part: Part,
    },
    /// Run the checks of a pack on the first CUDA device
    Replay {
        /// Use an interpreter instead
        #[arg(long, value_parser = ["ptx", "sass"])]
        interpret: Option<String>,
        /// Just the checks whose name matches
        #[arg(long, value_name = "REGEX", default_value = "")]
        only: Regex,
        /// Just the checks whose name sorts after this
        #[arg(long, value_name = "NAME", default_value = "", hide_default_value = true)]
        after: String,
        pack: PathBuf,
    },
}

#[derive(Args)]
#[group(skip)]
struct Corpus {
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
    /// Keep the launches that are found here, and use those that are there already
    #[arg(long, value_name = "FOLDER")]
    plans: Option<PathBuf>,
    /// Compare just the launch whose work is measured
    #[arg(long)]
    only_hottest: bool,
    /// Has the IR files, and runs.tsv with the flags of each
    folder: PathBuf,
}

impl Corpus {
    /// Calls `action` with the compiler, the reference, the modules and the options.
    fn with<T>(
        &self,
        runner: Runner,
        action: impl FnOnce(Compiler, Compiler, &[corpus::Run], &corpus::Options) -> T,
    ) -> Result<T, String> {
        Ok(action(
            &|ir, flags| self.compiler.compile(ir, flags),
            &|ir, flags| self.reference.compile(ir, flags),
            &corpus::read_runs(&self.folder, |file| self.only.is_match(file))?,
            &corpus::Options {
                seed: self.seed,
                attempts: self.attempts,
                runner,
                plans: self.plans.clone(),
                only_hottest: self.only_hottest,
            },
        ))
    }
}

#[derive(Subcommand)]
enum Part {
    /// Serve jobs as ptxrun does, and keep them with their outputs. Whoever sends them must check those
    Jobs {
        #[arg(value_name = "FILE.ptx")]
        file: PathBuf,
    },
    /// IR files with comments that give `flags:`, and `in:` and `out:` of a kernel `k`
    Cases {
        #[arg(long, value_name = "COMMAND")]
        compiler: Tool,
        folder: PathBuf,
    },
    /// Random programs
    Random {
        #[arg(long, value_name = "COMMAND")]
        compiler: Tool,
        #[arg(long, default_value_t = 1000)]
        count: u64,
    },
    /// Real kernels from both compilers, to compare and to time
    Corpus(Corpus),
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

fn runner(sass: bool) -> Runner {
    if sass { Runner::Sass } else { Runner::Ptx }
}

/// Whether everything passed.
fn run(command: Command) -> Result<bool, Box<dyn std::error::Error>> {
    let mut out = std::io::stdout();
    match command {
        Command::Random { compiler, lli, opt, sass, seed, count, without, keep } => {
            let options = random::Options { seeds: seed..seed.saturating_add(count), without, keep: Some(keep) };
            let mut passes = true;
            if let Some(lli) = lli {
                let report = random::check_natively(&random::Llvm { lli, opt }, &options);
                writeln!(out, "{report} natively")?;
                passes &= report.failures.is_empty();
            }
            if let Some(compiler) = compiler {
                let report = random::check_on(runner(sass), &|ir, flags| compiler.compile(ir, flags), &[], &options);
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
        Command::Corpus { corpus, sass, mean, worst } => {
            let report = corpus.with(runner(sass), corpus::check_runs)?;
            writeln!(out, "{report}")?;
            let mut ratios = report.instruction_ratios().into_iter().flatten().zip([mean, worst]);
            Ok(report.passes() && ratios.all(|(ratio, limit)| limit.is_none_or(|limit| ratio <= limit)))
        }
        Command::Pack { pack, part } => {
            let notes = match part {
                Part::Jobs { file } => return Ok(pack::add_jobs(&pack, &file)?),
                Part::Cases { compiler, folder } => {
                    pack::add_cases(&pack, &|ir, flags| compiler.compile(ir, flags), &folder)
                }
                Part::Random { compiler, count } => {
                    pack::add_random(&pack, &|ir, flags| compiler.compile(ir, flags), count, Runner::Sass)
                }
                Part::Corpus(corpus) => corpus.with(Runner::Sass, |compiler, reference, runs, options| {
                    pack::add_corpus(&pack, &corpus.folder, [compiler, reference], runs, options)
                })?,
            };
            notes?.iter().try_for_each(|note| writeln!(out, "{note}"))?;
            Ok(true)
        }
        Command::Replay { interpret, only, after, pack } => {
            let runner = interpret.map_or(Runner::Gpu, |name| runner(name == "sass"));
            Ok(pack::replay(&pack, runner, |name| only.is_match(name) && *name > *after, &mut out)?)
        }
    }
}

#[test]
fn the_arguments_are_well_formed() {
    <Command as clap::CommandFactory>::command().debug_assert();
}
