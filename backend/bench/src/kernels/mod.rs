//! Runs the CUDA kernels in `kernels/` from llc's PTX and from ours.

mod gpu;
mod work;
mod workloads;

use ptxrun::{Device, Module};
use testkit::process::Tool;

use crate::{Compilers, Result};
use gpu::Gpu;
use work::{Argument, Work};

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/kernels");
const CLANG_FLAGS: &str = "-x cuda --cuda-device-only --cuda-gpu-arch=sm_80 --cuda-feature=+ptx70 \
                           -nocudainc -nocudalib -O3 -S -emit-llvm -o -";
/// The driver of any later GPU takes this too.
const TARGET: [&str; 2] = ["-mcpu=sm_80", "-mattr=+ptx70"];

/// The most that our time may be, over llc's.
const MOST_SLOWDOWN: f32 = 1.03;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    compilers: Compilers,
    #[arg(long, value_name = "COMMAND", default_value = "clang-22")]
    clang: Tool,
    /// Use the interpreter even if there is a GPU
    #[arg(long)]
    interpret: bool,
    /// How many rounds a time is the best of
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
}

pub fn run(options: &Options) -> Result<bool> {
    let gpu = if options.interpret { None } else { Gpu::open()? };
    let unit = if gpu.is_some() { "ms" } else { "PTX steps" };
    println!("{:12}{:>16}{:>16}  ours/llc", "kernel", format!("ours, {unit}"), format!("llc, {unit}"));
    let mut passed = 0;
    for (name, describe) in workloads::ALL {
        let outcome = compile(name, options).and_then(|ptx| match &gpu {
            Some(gpu) => on_gpu(gpu, name, &ptx, &describe(true), options.repeats),
            None => in_interpreter(name, &ptx, &describe(false)),
        });
        match outcome {
            Ok(()) => passed += 1,
            Err(error) => println!("{name}: FAILED: {error}"),
        }
    }
    let count = workloads::ALL.len();
    match gpu {
        Some(gpu) => println!("{passed} of {count} kernels are right, and at most 3% slower, on {}", gpu.name()?),
        None => println!("{passed} of {count} kernels are right in the interpreter; untimed, as no GPU ran them"),
    }
    Ok(passed == count)
}

/// Our PTX and llc's.
fn compile(name: &str, options: &Options) -> Result<[String; 2]> {
    let mut clang = options.clang.command();
    clang.args(CLANG_FLAGS.split_whitespace()).arg(format!("{SOURCES}/{name}.cu"));
    let output = clang.output().map_err(|error| format!("{}: {error}", clang.get_program().display()))?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    let ir = String::from_utf8(output.stdout)?;
    let Compilers { compiler, llc } = &options.compilers;
    Ok([compiler.compile(&ir, &TARGET)?, llc.compile(&ir, &TARGET)?])
}

/// Does the same with our PTX and with llc's, and says in an error whose it was.
fn for_both<T>([ours, theirs]: &[String; 2], action: impl Fn(&str) -> Result<T>) -> Result<[T; 2]> {
    let attempt = |whose, ptx| action(ptx).map_err(|error| format!("{whose} PTX: {error}"));
    Ok([attempt("our", ours)?, attempt("llc's", theirs)?])
}

fn on_gpu(gpu: &Gpu, name: &str, ptx: &[String; 2], work: &Work, repeats: u32) -> Result<()> {
    let functions = for_both(ptx, |ptx| {
        let function = gpu.load(ptx, name)?;
        work.check(&gpu.output(&function, work)?)?;
        Ok(function)
    })?;
    let [ours, theirs] = gpu.best_times(&functions, work, repeats)?;
    println!("{name:12}{ours:16.4}{theirs:16.4}{:10.3}", ours / theirs);
    if ours <= theirs * MOST_SLOWDOWN { Ok(()) } else { Err("slower than llc's".into()) }
}

fn in_interpreter(name: &str, ptx: &[String; 2], work: &Work) -> Result<()> {
    let [ours, theirs] = for_both(ptx, |ptx| {
        let module = Module::parse(ptx)?;
        let mut device = Device::new(&module);
        let output = device.allocate(&work.output)?;
        let mut arguments = vec![device.pointer(output)];
        for argument in &work.arguments {
            arguments.push(match argument {
                Argument::Buffer(bytes) => device.allocate(bytes).map(|address| device.pointer(address))?,
                Argument::Word(word) => word.to_le_bytes().into(),
            });
        }
        let steps = device.launch(name, &work.launch, &arguments)?.steps;
        work.check(device.read(output, work.output.len())?)?;
        Ok(steps)
    })?;
    println!("{name:12}{ours:16}{theirs:16}{:10.3}", ours as f64 / theirs as f64);
    Ok(())
}
