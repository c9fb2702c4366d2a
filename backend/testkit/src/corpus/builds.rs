//! One module from both compilers, and whether they agree on a launch.

use ptxrun::{Loaded, Runner};
use serde::{Deserialize, Serialize};

use super::compare;
use super::recipe::{Outcome, Recipe, within};
use super::search::STEP_LIMIT;
use crate::{Compiler, compile};

/// How much slower than the reference's the code under test may be.
const SLOWDOWN_LIMIT: u64 = 50;

/// Each pair is the reference's and then that of the compiler under test.
#[derive(Serialize, Deserialize)]
pub struct Builds<T> {
    /// Without fast-math flags.
    pub strict: [T; 2],
    /// With them, if the module has any.
    pub fused: Option<[T; 2]>,
}

impl<T> Builds<T> {
    /// What users would run.
    pub fn as_written(&self) -> &[T; 2] {
        self.fused.as_ref().unwrap_or(&self.strict)
    }
}

fn blame_reference<T>([reference, tested]: [Result<T, String>; 2]) -> Result<[T; 2], String> {
    Ok([reference.map_err(|error| format!("the reference: {error}"))?, tested?])
}

impl Builds<String> {
    pub fn compile(compiler: Compiler, reference: Compiler, ir: &str, flags: &[&str]) -> Result<Self, String> {
        // Compilers differ in what they tell libdevice unless they are told.
        let exact_roots = ir.contains("__CUDA_PREC_SQRT").then_some("-nvvm-reflect-add=__CUDA_PREC_SQRT=1");
        let flags = Vec::from_iter(flags.iter().copied().chain(exact_roots));
        let both = |ir| blame_reference([reference, compiler].map(|compiler| compile(compiler, ir, &flags)));
        let strict_ir = without_fast_math(ir);
        Ok(Builds { strict: both(&strict_ir)?, fused: (strict_ir != ir).then(|| both(ir)).transpose()? })
    }

    pub fn load(&self, runner: Runner) -> Result<Builds<Box<dyn Loaded>>, String> {
        let both = |pair: &[String; 2]| blame_reference(pair.each_ref().map(|ptx| crate::load(runner, ptx)));
        Ok(Builds { strict: both(&self.strict)?, fused: self.fused.as_ref().map(both).transpose()? })
    }
}

pub fn run(recipe: &Recipe, module: &dyn Loaded) -> Result<Outcome, String> {
    recipe.run(module, &within(SLOWDOWN_LIMIT * STEP_LIMIT)).map_err(|error| error.to_string())
}

impl Builds<Box<dyn Loaded>> {
    /// The outcome of each compiler's code as users would run it.
    pub fn run_as_written(&self, recipe: &Recipe) -> Result<[Outcome; 2], String> {
        blame_reference(self.as_written().each_ref().map(|module| run(recipe, &**module)))
    }

    pub fn check(&self, recipe: &Recipe) -> Result<(), String> {
        let compare = || {
            let [unfused, actual] = blame_reference(self.strict.each_ref().map(|module| run(recipe, &**module)))?;
            compare::exactly(&unfused, &actual).map_err(|error| format!("without fast math: {error}"))?;
            // Fusing may steer the reference itself out of bounds.
            let fused = self.fused.as_ref();
            match fused.and_then(|[reference, tested]| Some((run(recipe, &**reference).ok()?, tested))) {
                Some((expected, tested)) => compare::within_fusing(&expected, &unfused, &run(recipe, &**tested)?),
                None => Ok(()),
            }
        };
        let Recipe { grid, block, arguments, .. } = recipe;
        compare().map_err(|error| format!("{error}\n  grid {grid:?}, block {block:?}, {arguments:?}"))
    }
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
