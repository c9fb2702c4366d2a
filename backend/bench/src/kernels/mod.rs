//! Runs the CUDA kernels in `kernels/` from llc's PTX and from ours.

mod work;
mod workloads;

use ptxrun::{Driver, Loaded, Runner, Statistics};
use testkit::process::Tool;

use crate::{Compilers, Result};
use work::{Argument, Work};

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/kernels");
const CLANG_FLAGS: &str = "-x cuda --cuda-device-only --cuda-gpu-arch=sm_80 --cuda-feature=+ptx70 \
                           -nocudainc -nocudalib -O3 -S -emit-llvm -o -";
/// The driver of any later GPU takes this too.
pub const TARGET: [&str; 2] = ["-mcpu=sm_80", "-mattr=+ptx70"];

/// The most that our time may be, over llc's.
const MOST_SLOWDOWN: f64 = 1.03;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    compilers: Compilers,
    #[arg(long, value_name = "COMMAND", default_value = "clang-22")]
    clang: Tool,
    /// Interpret the machine code even if there is a GPU
    #[arg(long)]
    interpret: bool,
    /// How many launches a time is the best of
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
}

pub fn run(options: &Options) -> Result<bool> {
    let gpu =
        if options.interpret { None } else { ptxrun::gpu_name().inspect_err(|why| println!("No GPU: {why}")).ok() };
    let (runner, unit) = if gpu.is_some() { (Runner::Gpu, "ms") } else { (Runner::Sass, "issued") };
    println!("{:12}{:>16}{:>16}  ours/llc", "kernel", format!("ours, {unit}"), format!("llc, {unit}"));
    let mut passed = 0;
    for (name, describe) in workloads::ALL {
        match compare(name, &describe(gpu.is_some()), runner, options) {
            Ok(()) => passed += 1,
            Err(error) => println!("{name}: FAILED: {error}"),
        }
    }
    let count = workloads::ALL.len();
    match gpu {
        Some(gpu) => println!("{passed} of {count} kernels are right, and at most 3% slower, on {gpu}"),
        None => println!("{passed} of {count} kernels are right in the interpreter; untimed, as no GPU ran them"),
    }
    Ok(passed == count)
}

/// The name and the IR of each kernel.
pub fn sources(clang: &Tool) -> impl Iterator<Item = Result<(&'static str, String)>> {
    workloads::ALL.into_iter().map(|(name, _)| Ok((name, to_ir(name, clang)?)))
}

fn to_ir(name: &str, clang: &Tool) -> Result<String> {
    let mut clang = clang.command();
    clang.args(CLANG_FLAGS.split_whitespace()).arg(format!("{SOURCES}/{name}.cu"));
    let output = clang.output().map_err(|error| format!("{}: {error}", clang.get_program().display()))?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// A kernel whose buffers are in place.
struct Ready<'m> {
    driver: Box<dyn Driver + 'm>,
    arguments: Vec<Vec<u8>>,
    /// Those of its first launch, whose result was right.
    statistics: Statistics,
}

fn launch_and_check<'m>(module: &'m dyn Loaded, name: &str, work: &Work) -> Result<Ready<'m>> {
    let mut driver = module.driver();
    let output = driver.allocate(&work.output)?;
    let mut arguments = vec![driver.pointer(output)];
    for argument in &work.arguments {
        arguments.push(match argument {
            Argument::Buffer(bytes) => driver.allocate(bytes).map(|address| driver.pointer(address))?,
            Argument::Word(word) => word.to_le_bytes().into(),
        });
    }
    let statistics = driver.launch(name, &work.launch, &arguments)?;
    work.check(&driver.copy_out(output, work.output.len())?)?;
    Ok(Ready { driver, arguments, statistics })
}

fn compare(name: &str, work: &Work, runner: Runner, options: &Options) -> Result<()> {
    let (ir, Compilers { compiler, llc }) = (to_ir(name, &options.clang)?, &options.compilers);
    let [ours, theirs] = [runner.load(&compiler.compile(&ir, &TARGET)?)?, runner.load(&llc.compile(&ir, &TARGET)?)?];
    let check = |whose, module| launch_and_check(module, name, work).map_err(|error| format!("{whose} PTX: {error}"));
    let mut both = [check("our", &*ours)?, check("llc's", &*theirs)?];
    if runner != Runner::Gpu {
        let [ours, theirs] = both.map(|ready| ready.statistics.steps);
        println!("{name:12}{ours:16}{theirs:16}{:10.3}", ours as f64 / theirs as f64);
        return Ok(());
    }
    // The two take turns, so that the clocks favour neither.
    let mut best = [f64::INFINITY; 2];
    for _ in 0..options.repeats {
        for (Ready { driver, arguments, .. }, best) in both.iter_mut().zip(&mut best) {
            let time = driver.launch(name, &work.launch, arguments)?.time.ok_or("the launch was not timed")?;
            *best = best.min(time.as_secs_f64() * 1e3);
        }
    }
    let [ours, theirs] = best;
    println!("{name:12}{ours:16.4}{theirs:16.4}{:10.3}", ours / theirs);
    if ours <= theirs * MOST_SLOWDOWN { Ok(()) } else { Err("slower than llc's".into()) }
}
