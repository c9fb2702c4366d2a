//! Runs real kernels from a reference compiler's PTX and from that of the compiler under test, on the same buffers.
//!
//! Each module is compiled without its fast-math flags, where the results must be the same bits. If it had any, it is
//! also compiled as it is, where floats must be close. In machine code, the work of one long launch is counted too.

pub(crate) mod builds;
pub(crate) mod compare;
mod contents;
mod hot;
mod plans;
pub(crate) mod recipe;
mod report;
mod search;
mod signature;
mod trial;
mod unspecified;
mod work;

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use builds::Builds;
use fastrand::Rng;
use ptxrun::{ErrorKind, Module, Runner};
use rayon::prelude::*;
use recipe::Recipe;
pub use report::{Report, Verdict};
use serde::{Deserialize, Serialize};
use trial::Trial;
pub(crate) use unspecified::is_unspecified;
pub use work::{Counts, Work, geometric_mean};

use crate::Compiler;

#[derive(Clone, Debug)]
pub struct Options {
    pub seed: u64,
    /// How many launches to try for each kernel.
    pub attempts: u32,
    pub runner: Runner,
    /// A folder that keeps the launches that were found, for the next run.
    pub plans: Option<PathBuf>,
    /// Compare just the launch whose work is measured.
    pub only_hottest: bool,
}

impl Default for Options {
    fn default() -> Self {
        Options { seed: 0, attempts: 100, runner: Runner::Ptx, plans: None, only_hottest: false }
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

/// The launches that the search finds for a kernel.
#[derive(Serialize, Deserialize)]
pub(crate) struct Plan {
    pub launches: Vec<Recipe>,
    /// The one whose work is measured. It is also the last of the others.
    pub hottest: Option<Recipe>,
    steps_reached: usize,
    steps: usize,
}

/// Each kernel's plan, or its verdict if it has none.
pub(crate) type Plans = Vec<(String, Result<Plan, Verdict>)>;

/// Searches in the interpreter of PTX, which is the stricter, whatever runs the launches later.
pub(crate) fn plan_module(reference: &Module, ir: &str, options: &Options) -> Result<Plans, String> {
    let (kernels, variables) = (reference.kernels(), signature::host_variables(ir));
    let layouts: Vec<_> = kernels.iter().map(|kernel| signature::parameters(ir, &kernel.name)).collect();
    let (mut earlier, mut plans) = (Vec::new(), Vec::new());
    for (kernel, layouts) in kernels.iter().zip(&layouts) {
        let layouts = layouts.as_ref().ok_or_else(|| format!("cannot read the parameters of {}", kernel.name))?;
        let (blank, rng) = (Trial::new(kernel, layouts, &variables), &mut Rng::with_seed(options.seed));
        let plan = match search::search(reference, &blank, &earlier, options.attempts, rng) {
            Ok(found) => {
                let start = found.hot.filter(|_| options.runner != Runner::Ptx);
                let hottest = start.map(|(start, _)| hot::hottest(reference, start, options.attempts, rng).recipe());
                earlier.extend(found.richest);
                Ok(Plan {
                    launches: found.trials.iter().map(Trial::recipe).chain(hottest.clone()).collect(),
                    hottest,
                    steps_reached: found.reached.iter().filter(|&&reached| reached).count(),
                    steps: found.reached.len(),
                })
            }
            Err(error) => Err(match error.kind {
                ErrorKind::UnknownInstruction(name) if needs_special_hardware(&name) => Verdict::LeftOut(name),
                _ => Verdict::Fails(format!("found no arguments that the reference runs on: {error}")),
            }),
        };
        plans.push((kernel.name.clone(), plan));
    }
    Ok(plans)
}

/// The reference's PTX without fast math, which the search runs.
pub(crate) fn parse_reference(builds: &Builds<String>) -> Result<Module, String> {
    Module::parse(&builds.strict[0]).map_err(|error| format!("the reference: bad PTX: {error}"))
}

/// The verdict on each kernel of a module.
pub fn check_module(
    compiler: Compiler,
    reference: Compiler,
    ir: &str,
    flags: &[&str],
    options: &Options,
) -> Result<Vec<(String, Verdict)>, String> {
    let builds = Builds::compile(compiler, reference, ir, flags)?;
    let reference = parse_reference(&builds)?;
    // A module of which every kernel is left out may be for another processor.
    let loaded = LazyCell::new(|| builds.load(options.runner));
    let judge = |Plan { launches, hottest, steps_reached, steps }| {
        let (loaded, mut agreeing) = (loaded.as_ref().map_err(Clone::clone)?, 0);
        let launches = if options.only_hottest { hottest.as_slice() } else { &launches };
        for recipe in launches {
            match loaded.check(recipe) {
                Ok(()) => agreeing += 1,
                Err(_) if options.runner != Runner::Ptx && is_unspecified(&reference, recipe) => {}
                Err(message) => return Err(message),
            }
        }
        let work = hottest.as_ref().map(|recipe| Work::measure(loaded, recipe).map(Box::new)).transpose()?;
        Ok(Verdict::Agrees { launches: agreeing, excused: launches.len() - agreeing, steps_reached, steps, work })
    };
    let verdict = |plan| judge(plan).unwrap_or_else(Verdict::Fails);
    let plans = plans::kept_or(&builds.strict[0], options, || plan_module(&reference, ir, options))?.into_iter();
    Ok(plans.map(|(kernel, plan)| (kernel, plan.map_or_else(|verdict| verdict, verdict))).collect())
}

fn needs_special_hardware(instruction: &str) -> bool {
    let families =
        ["mma", "wmma", "wgmma", "tcgen05", "ldmatrix", "stmatrix", "movmatrix", "cp", "tensormap", "mbarrier"];
    instruction.split('.').next().is_some_and(|family| families.contains(&family))
}
