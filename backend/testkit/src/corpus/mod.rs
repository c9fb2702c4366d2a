//! Runs real kernels from a reference compiler's PTX and from that of the compiler under test, on the same buffers.
//!
//! Each module is compiled without its fast-math flags, where the results must be the same bits. If it had any, it is
//! also compiled as it is, where floats must be close.

mod compare;
mod contents;
mod report;
mod search;
mod signature;
mod trial;

use std::path::Path;

use fastrand::Rng;
use ptxrun::{ErrorKind, Module};
use rayon::prelude::*;
pub use report::{Report, Verdict};
use trial::Trial;

use crate::{Compiler, build};

/// How much slower than the reference's the code under test may be.
const SLOWDOWN_LIMIT: u64 = 50;

#[derive(Clone, Debug)]
pub struct Options {
    pub seed: u64,
    /// How many launches to try for each kernel.
    pub attempts: u32,
}

impl Default for Options {
    fn default() -> Self {
        Options { seed: 0, attempts: 100 }
    }
}

/// A module of a folder.
pub struct Run {
    pub file: String,
    pub ir: String,
    pub flags: Vec<String>,
}

/// Reads the files that a folder's `runs.tsv` lists, each on a line with a tab and its flags, and `is_wanted` accepts.
pub fn read_runs(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<Run>, String> {
    let read = |name: &str| {
        std::fs::read_to_string(folder.join(name)).map_err(|error| format!("{}: {error}", folder.join(name).display()))
    };
    let run = |(file, flags): (&str, &str)| {
        Ok(Run { file: file.into(), ir: read(file)?, flags: flags.split_whitespace().map(String::from).collect() })
    };
    let list = read("runs.tsv")?;
    let lines = list.lines().map(|line| line.split_once('\t').unwrap_or((line, "")));
    lines.filter(|(file, _)| !file.is_empty() && is_wanted(file)).map(run).collect()
}

pub fn check_runs(compiler: Compiler, reference: Compiler, runs: &[Run], options: &Options) -> Report {
    let kernels = runs.par_iter().with_max_len(1).flat_map_iter(|Run { file, ir, flags }| {
        let flags: Vec<&str> = flags.iter().map(String::as_str).collect();
        let verdicts = check_module(compiler, reference, ir, &flags, options);
        let verdicts = verdicts.unwrap_or_else(|message| vec![(String::new(), Verdict::Fails(message))]);
        verdicts.into_iter().map(|(kernel, verdict)| (file.clone(), kernel, verdict))
    });
    Report { kernels: kernels.collect() }
}

/// The reference's module and the one under test.
type Pair = [Module; 2];

/// The verdict on each kernel of a module.
pub fn check_module(
    compiler: Compiler,
    reference: Compiler,
    ir: &str,
    flags: &[&str],
    options: &Options,
) -> Result<Vec<(String, Verdict)>, String> {
    let build_both = |ir: &str| -> Result<Pair, String> {
        Ok([
            build(reference, ir, flags).map_err(|error| format!("the reference: {error}"))?,
            build(compiler, ir, flags)?,
        ])
    };
    let strict_ir = without_fast_math(ir);
    let (strict, fused) = (build_both(&strict_ir)?, (strict_ir != ir).then(|| build_both(ir)).transpose()?);
    let (kernels, variables) = (strict[0].kernels(), signature::host_variables(ir));
    let layouts: Vec<_> = kernels.iter().map(|kernel| signature::parameters(ir, &kernel.name)).collect();
    let (mut earlier, mut verdicts) = (Vec::new(), Vec::new());
    for (kernel, layouts) in kernels.iter().zip(&layouts) {
        let layouts = layouts.as_ref().ok_or_else(|| format!("cannot read the parameters of {}", kernel.name))?;
        let blank = Trial::new(kernel, layouts, &variables);
        let verdict =
            match search::search(&strict[0], &blank, &earlier, options.attempts, &mut Rng::with_seed(options.seed)) {
                Ok(found) => {
                    earlier.extend(found.richest);
                    let steps_reached = found.reached.iter().filter(|&&reached| reached).count();
                    let agrees =
                        Verdict::Agrees { launches: found.trials.len(), steps_reached, steps: found.reached.len() };
                    found
                        .trials
                        .iter()
                        .find_map(|trial| disagreement(trial, &strict, fused.as_ref()))
                        .map_or(agrees, Verdict::Fails)
                }
                Err(error) => match error.kind {
                    ErrorKind::UnknownInstruction(name) if needs_special_hardware(&name) => Verdict::LeftOut(name),
                    _ => Verdict::Fails(format!("found no arguments that the reference runs on: {error}")),
                },
            };
        verdicts.push((kernel.name.clone(), verdict));
    }
    Ok(verdicts)
}

fn disagreement(trial: &Trial, strict: &Pair, fused: Option<&Pair>) -> Option<String> {
    let run = |module| trial.run(module, SLOWDOWN_LIMIT * search::STEP_LIMIT).map_err(|error| error.to_string());
    let compare = || {
        let unfused = run(&strict[0])?;
        run(&strict[1])
            .and_then(|actual| compare::exactly(&unfused, &actual))
            .map_err(|error| format!("without fast math: {error}"))?;
        // Fusing may steer the reference itself out of bounds.
        match fused.and_then(|[reference, tested]| Some((run(reference).ok()?, tested))) {
            Some((expected, tested)) => compare::within_fusing(&expected, &unfused, &run(tested)?),
            None => Ok(()),
        }
    };
    let Trial { launch, arguments, .. } = trial;
    compare().err().map(|error| format!("{error}\n  grid {:?}, block {:?}, {arguments:?}", launch.grid, launch.block))
}

fn needs_special_hardware(instruction: &str) -> bool {
    let families =
        ["mma", "wmma", "wgmma", "tcgen05", "ldmatrix", "stmatrix", "movmatrix", "cp", "tensormap", "mbarrier"];
    instruction.split('.').next().is_some_and(|family| families.contains(&family))
}

/// A module that leaves a compiler no choice in how to round.
fn without_fast_math(ir: &str) -> String {
    const FLAGS: [&str; 8] = ["fast", "contract", "reassoc", "arcp", "afn", "nsz", "nnan", "ninf"];
    let mut declared = std::collections::HashSet::new();
    let strict_line = |line: &str| {
        let line = line.replace(r#"-fp-math"="true""#, r#"-fp-math"="false""#).replace("@llvm.fmuladd.", "@llvm.fma.");
        let is_repeated = line.starts_with("declare ")
            && !declared
                .insert(line.split(['@', '(']).find(|part| part.starts_with("llvm.fma.")).unwrap_or(&line).to_string());
        let words = line.split(' ').filter(|word| !(line.starts_with(' ') && FLAGS.contains(word)));
        (!is_repeated).then(|| words.collect::<Vec<_>>().join(" "))
    };
    ir.split_inclusive('\n').filter_map(strict_line).collect()
}
