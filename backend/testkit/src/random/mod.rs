//! Seeded random programs, whose expected output comes from [`reference`](crate::reference) and needs no LLVM.

mod evaluate;
mod generate;
mod native;
mod print;
mod program;
mod warp;

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

pub use native::Llvm;
use ptxrun::Launch;
use rayon::prelude::*;

use crate::Compiler;

pub(crate) const PROGRAMS_PER_MODULE: usize = 50;
const STEP_LIMIT: u64 = 200_000_000;
/// In machine code, a step is an instruction of a whole warp.
pub(crate) const WARP_STEP_LIMIT: u64 = 10_000_000;

/// Something that programs use unless it is turned off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Feature {
    /// Widths that are not 1 or a power of two from 8
    OddIntegers,
    /// Widths above 64
    WideIntegers,
    Vectors,
    /// Vectors whose lanes are not 8, 16, 32 or 64 bits wide, in memory, calls and bitcasts
    PackedVectors,
    Half,
    Bfloat,
    Fp128,
    /// frem, ldexp, and minimumnum and maximumnum
    FloatLibrary,
    /// Between floats and integers of 1 bit or over 64, to bfloat from anything but float, and 16-bit floats to vectors of sub-byte lanes
    RareConversions,
    /// Funnel shifts of odd widths above 64, minimum and maximum of fp128, and fma of bfloat
    RareIntrinsics,
    Aggregates,
    Calls,
    Atomics,
    Memmove,
    Irreducible,
    /// Blocks that nothing reaches, some of which lead to blocks that run
    Unreachable,
    /// Stack variables that are accessed at several types
    Unions,
    /// Lifetime markers
    Lifetimes,
    /// Markers that cover a part of their variable, or reach it through a cast, select, phi or call, as before LLVM 22
    IndirectLifetimes,
    /// One program in eight has two warps that diverge and meet again
    Threads,
}

/// A program with its input and expected output.
pub struct Case {
    pub seed: u64,
    /// How many threads the one block has.
    pub threads: u32,
    pub input: Vec<u8>,
    pub expected: Vec<u8>,
    text: print::Text,
    observations: Vec<(u32, String)>,
}

impl Case {
    /// The same seed and features always give the same program.
    pub fn generate(seed: u64, without: &[Feature]) -> Case {
        let program = generate::generate(seed, without);
        let expected = evaluate::run(&program);
        let text = print::print(&program, &kernel_name(seed));
        Case {
            seed,
            threads: program.threads,
            input: program.input,
            expected,
            text,
            observations: program.observations,
        }
    }

    /// The name of the kernel, which takes the input and the output.
    pub fn kernel(&self) -> String {
        kernel_name(self.seed)
    }

    /// A module of this program alone.
    pub fn ir(&self) -> String {
        let (input, output) = (hex::encode(&self.input), hex::encode(&self.expected));
        format!("; threads: {}\n; in: {input}\n; out: {output}\n\n{}", self.threads, module(&[self]))
    }

    /// Names the first observed value that is wrong.
    pub fn check(&self, output: &[u8]) -> Result<(), String> {
        if output.len() != self.expected.len() {
            return Err(format!("the output has {} bytes, not {}", output.len(), self.expected.len()));
        }
        let Some(wrong) = output.iter().zip(&self.expected).position(|(got, wanted)| got != wanted) else {
            return Ok(());
        };
        let stride = output.len() / self.threads as usize;
        let (thread, offset) = (wrong / stride, wrong % stride);
        let following = self.observations.partition_point(|&(start, _)| start as usize <= offset);
        let (start, name) = &self.observations[following - 1];
        let end = self.observations.get(following).map_or(stride, |&(next, _)| next as usize);
        let [got, wanted] =
            [output, &self.expected].map(|bytes| hex::encode(&bytes[thread * stride..][*start as usize..end]));
        Err(format!("thread {thread}, out+{start}: {name} has bytes {got}, not {wanted}"))
    }
}

fn kernel_name(seed: u64) -> String {
    format!("k{seed}")
}

pub(crate) fn module(cases: &[&Case]) -> String {
    format!("target triple = \"nvptx64-nvidia-cuda\"\n\n{}", module_body(cases))
}

fn module_body(cases: &[&Case]) -> String {
    let declarations: BTreeSet<&String> = cases.iter().flat_map(|case| &case.text.declarations).collect();
    let parts = cases.iter().map(|case| &case.text.definitions).chain(declarations);
    parts.flat_map(|part| [part, "\n"]).collect()
}

/// Which programs to run.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub seeds: Range<u64>,
    pub without: Vec<Feature>,
    /// Where to keep the IR of each program that fails, as `SEED.ll`.
    pub keep: Option<PathBuf>,
}

#[derive(Debug)]
pub struct Failure {
    pub seed: u64,
    pub message: String,
}

/// It displays as a line for each failure, and then the score.
#[derive(Debug, Default)]
pub struct Report {
    pub programs: usize,
    pub failures: Vec<Failure>,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.failures.iter().try_for_each(|Failure { seed, message }| writeln!(f, "seed {seed}: {message}"))?;
        write!(f, "{} of {} programs pass", self.programs - self.failures.len(), self.programs)
    }
}

/// Compiles the programs with llc's flags, which must name sm_70 or later, and runs them in the interpreter.
pub fn check(compiler: Compiler, flags: &[&str], options: &Options) -> Report {
    check_on(ptxrun::Runner::Ptx, compiler, flags, options)
}

/// The same on any runner.
pub fn check_on(runner: ptxrun::Runner, compiler: Compiler, flags: &[&str], options: &Options) -> Report {
    check_with(options, |_| true, &|cases| {
        let module = crate::load(runner, &crate::compile(compiler, &module(cases), flags)?)?;
        let mut device = module.driver();
        let run = |case: &&Case| {
            let step_limit = if runner == ptxrun::Runner::Sass { WARP_STEP_LIMIT } else { STEP_LIMIT };
            let launch = Launch { step_limit, ..Launch::linear(1, case.threads) };
            device.run(&case.kernel(), &launch, &case.input, case.expected.len()).map_err(|error| error.to_string())
        };
        cases.iter().map(run).collect()
    })
}

/// Runs the single-threaded programs on the host.
pub fn check_natively(llvm: &Llvm, options: &Options) -> Report {
    check_with(options, |case| case.threads == 1, &|cases| native::run(llvm, cases))
}

/// The output of each program of a module.
type Runner<'a> = &'a (dyn Fn(&[&Case]) -> Result<Vec<Vec<u8>>, String> + Sync);

fn check_with(options: &Options, is_wanted: fn(&Case) -> bool, runner: Runner) -> Report {
    let Range { start, end } = options.seeds;
    let batches = (0..end.saturating_sub(start).div_ceil(PROGRAMS_PER_MODULE as u64)).into_par_iter().map(|batch| {
        let seeds = (start + batch * PROGRAMS_PER_MODULE as u64..end).take(PROGRAMS_PER_MODULE);
        let cases: Vec<Case> = seeds.map(|seed| Case::generate(seed, &options.without)).filter(is_wanted).collect();
        let failures = failures(runner, &cases.iter().collect::<Vec<_>>()).into_iter();
        Report {
            programs: cases.len(),
            failures: failures.map(|(case, message)| keep(case, message, options.keep.as_deref())).collect(),
        }
    });
    batches.reduce(Report::default, |mut total, batch| {
        total.programs += batch.programs;
        total.failures.extend(batch.failures);
        total
    })
}

/// A module that fails as a whole is halved until each fault has a program to itself.
fn failures<'c>(runner: Runner, cases: &[&'c Case]) -> Vec<(&'c Case, String)> {
    if cases.is_empty() {
        return Vec::new();
    }
    match (runner(cases), cases) {
        (Ok(outputs), _) => {
            cases.iter().zip(outputs).filter_map(|(&case, output)| Some((case, case.check(&output).err()?))).collect()
        }
        (Err(message), &[case]) => vec![(case, message)],
        (Err(message), _) => {
            let found: Vec<_> = cases.chunks(cases.len().div_ceil(2)).flat_map(|half| failures(runner, half)).collect();
            if found.is_empty() {
                vec![(cases[0], format!("only in a module of {} programs: {message}", cases.len()))]
            } else {
                found
            }
        }
    }
}

fn keep(case: &Case, mut message: String, folder: Option<&Path>) -> Failure {
    if let Some(folder) = folder {
        let path = folder.join(format!("{}.ll", case.seed));
        message += &match std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&path, case.ir())) {
            Ok(()) => format!(" ({})", path.display()),
            Err(error) => format!(" (cannot write {}: {error})", path.display()),
        };
    }
    Failure { seed: case.seed, message }
}
