//! `tdgen prove`.

use std::num::NonZero;
use std::path::PathBuf;

use lexopt::prelude::*;

use super::{Context, output};
use crate::extension::{TargetLoader, root_of};
use crate::{Error, Metadata, Prover};

const HELP: &str = "\
Checks a target, and proves with the Z3 solver that each combine and lowering refines what it matches. For a file that
extends a shipped target, it proves just that file's rules.

Usage: tdgen prove FILE [OPTIONS]

A wrong rule is an error, with a counterexample. A rule that is not fully proved is listed with the reason.

Options:
  -I DIR            Search DIR for included files
  --strict          Fail unless every rule is fully proved
  --only NAMES      Prove only the rules for these operations, such as fshl,fshr
  --effort N        Give up on a question after N million steps of the solver (default: 16)
  --jobs N          Run N solvers at once (default: one for each core)
  --solver PROGRAM  Where Z3 is (default: z3)
";

pub fn run(mut arguments: lexopt::Parser, mut context: Context) -> Result<(), Error> {
    let (mut file, mut include_dirs, mut only, mut is_strict) = (None, Vec::new(), Vec::new(), false);
    let (mut effort, mut jobs, mut solver) = (None::<NonZero<u32>>, None, None::<PathBuf>);
    while let Some(argument) = arguments.next()? {
        match argument {
            Short('h') | Long("help") => return output::print(HELP),
            Short('I') => include_dirs.push(arguments.value()?.into()),
            Long("strict") => is_strict = true,
            Long("only") => only.extend(arguments.value()?.string()?.split(',').map(String::from)),
            Long("effort") => effort = Some(arguments.value()?.parse()?),
            Long("jobs") => jobs = Some(arguments.value()?.parse()?),
            Long("solver") => solver = Some(arguments.value()?.into()),
            Value(path) if file.is_none() => file = Some(PathBuf::from(path)),
            other => return Err(other.unexpected().into()),
        }
    }
    let file = file.ok_or_else(|| Error::new("name a target's file"))?;
    for records in (TargetLoader { include_dirs, shipped: context.shipped.clone() }).load_all(&file)? {
        context.note(&records);
        if Metadata::is_in(&records) {
            Metadata::from_records(&records)?;
            output::print("kernel metadata has no rules to prove\n")?;
            continue;
        }
        let mut prover = Prover::new(&records, &root_of(&file), &file)?;
        prover.effort = effort.map_or(prover.effort, NonZero::get);
        prover.jobs = jobs.unwrap_or(prover.jobs);
        prover.solver = solver.clone().unwrap_or(prover.solver);
        prover.only.clone_from(&only);
        let proofs = prover.prove()?;
        output::print(&proofs.to_string())?;
        if is_strict && !proofs.are_complete() {
            return Err(Error::new("not every rule is fully proved"));
        }
    }
    Ok(())
}
