//! Times each way into the compiler on the smallest and the largest of a folder's inputs.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::Instant;

use tdgen_backend::Input;
use tdgen_backend::command::Compiler;
use testkit::corpus::{Run, read_runs};
use testkit::process::Tool;

use crate::{Compilers, Result, cost};

/// A small input runs more often than `--repeats` says, until it has taken this long.
const LEAST_MS: f64 = 200.0;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    compilers: Compilers,
    #[arg(long, value_name = "COMMAND", default_value = "llvm-as-22")]
    llvm_as: Tool,
    /// The fewest runs that a time is the best of
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
    /// Has the IR files, and runs.tsv with the flags of each
    folder: PathBuf,
}

pub fn run(options: &Options) -> Result<()> {
    let mut inputs = read_runs(&options.folder, |_| true)?;
    inputs.sort_by_key(|run| run.ir.len());
    let (Some(small), Some(large)) = (inputs.first(), inputs.last()) else {
        return Err("runs.tsv lists no file".into());
    };
    if cfg!(debug_assertions) {
        println!("This is not a release build, so the library's times are too high.");
    }
    let scratch = tempfile::tempdir()?;
    for Run { file: name, ir: text, flags } in [small, large] {
        let bitcode = options.llvm_as.run(text, &["-o", "-"])?;
        println!("{name}: {} bytes of text, {} of bitcode", text.len(), bitcode.len());
        println!("  interface               wall ms     llc ms   speed-up   first call ms");
        for (form, bytes) in [("text", text.as_bytes()), ("bitcode", &bitcode)] {
            compare(form, bytes, flags, options, scratch.path()).map_err(|error| format!("{name}: {error}"))?;
        }
    }
    Ok(())
}

/// Prints the rows for one form of an input. llc's time is that of its whole process in both.
fn compare(form: &str, bytes: &[u8], flags: &[String], options: &Options, scratch: &Path) -> Result<()> {
    let (input, output) = (scratch.join("input"), scratch.join("output.ptx"));
    std::fs::write(&input, bytes)?;
    let time_command = |tool: &Tool| {
        let mut command = tool.command();
        command.args(flags).arg(&input).arg("-o").arg(&output);
        best_ms(options.repeats, || {
            // Replacing a file makes some file systems write to the disk at once.
            _ = std::fs::remove_file(&output);
            Ok(cost::best_of(1, &mut command)?.wall_ms)
        })
    };
    let (llc, command) = (time_command(&options.compilers.llc)?, time_command(&options.compilers.compiler)?);

    let compiler = Compiler::new(flags)?;
    let call = || -> Result<(Vec<u8>, f64)> {
        let start = Instant::now();
        let ptx = compiler.compile(&[Input { name: "input", bytes: black_box(bytes) }])?.bytes;
        Ok((ptx, start.elapsed().as_secs_f64() * 1e3))
    };
    let (ptx, first) = call()?;
    if ptx != std::fs::read(&output)? {
        return Err(format!("the library and the command give different PTX from {form}").into());
    }
    let library = best_ms(options.repeats, || Ok(call()?.1))?;

    let row = |way: &str, ms: f64| format!("  {:20}{ms:11.3}{llc:11.1}{:10.1}x", format!("{way}, {form}"), llc / ms);
    println!("{}\n{}{first:16.3}", row("command", command), row("library", library));
    Ok(())
}

fn best_ms(repeats: u32, mut run: impl FnMut() -> Result<f64>) -> Result<f64> {
    let (mut runs, mut total, mut best) = (0, 0.0, f64::INFINITY);
    while runs < repeats || total < LEAST_MS {
        let ms = run()?;
        (runs, total, best) = (runs + 1, total + ms, best.min(ms));
    }
    Ok(best)
}
