//! The commands that work on a target.

use std::path::PathBuf;

use lexopt::prelude::*;

use super::{Context, accept_one_dash, output};
use crate::extension::{Checked, TargetLoader};
use crate::{Error, Target};

const CHECK_HELP: &str = "\
Checks that a target's rules are total, terminating, unambiguous, live and typed, or that its kernel metadata has no
clashing numbers, names or offsets.

Usage: tdgen check FILE [-I DIR]...

FILE starts with `include \"nvptx/nvptx.td\"` or `include \"amdgpu/amdgpu.td\"`, which tdgen carries, and adds records.
Or it is a target's own main file, such as targets/nvptx/nvptx.td.

Includes are sought in each DIR, among the shipped targets, beside FILE, one folder up, and in the working directory.
";

const EXPLAIN_HELP: &str = "\
Shows how an operation is lowered, step by step, with the .td line of each step.

Usage: tdgen explain FILE OPERATION [T [U]] [OPTIONS]

OPERATION is a record's name or a spelling in IR. For an intrinsic, its signatures are shown.
T and U are its types, such as i24, f16, v4i8, '<4 x float>', ptr or p3. A conversion is to T from U.

Options:
  -I DIR          Search DIR for included files
  --mcpu NAME     The processor (default: the newest)
  --ptx VERSION   The PTX version, such as 8.7 (default: the lowest that will do)
  --with TRAITS   Flags, alignment, ordering and scope, such as align4,acquire

Example: tdgen explain targets/nvptx/nvptx.td load v3i16 p1 --mcpu sm_80 --with align2
";

const COVERAGE_HELP: &str = "\
Prints what each operation comes to on each type.

Usage: tdgen coverage FILE [OPTIONS]

Options:
  -I DIR          Search DIR for included files
  --mcpu NAME     The processor (default: the newest)
  --ptx VERSION   The PTX version, such as 8.7 (default: the lowest that will do)
  --types TYPES   The columns, such as i7,f16,v8bf16
  --html FILE     Write one page whose cells open their explanations

Example: tdgen coverage targets/nvptx/nvptx.td --mcpu sm_80 --types i7,f16
";

pub fn check(mut arguments: lexopt::Parser, mut context: Context) -> Result<(), Error> {
    let (mut file, mut include_dirs) = (None, Vec::new());
    while let Some(argument) = arguments.next()? {
        match argument {
            Short('h') | Long("help") => return output::print(CHECK_HELP),
            Short('I') => include_dirs.push(arguments.value()?.into()),
            Value(path) if file.is_none() => file = Some(PathBuf::from(path)),
            other => return Err(other.unexpected().into()),
        }
    }
    load(file, include_dirs, &mut context).map(drop)
}

pub fn explain(arguments: lexopt::Parser, mut context: Context) -> Result<(), Error> {
    let mut arguments = accept_one_dash(arguments, EXPLAIN_HELP)?;
    let (mut file, mut processor, mut version) = (None, None, None);
    let (mut words, mut traits, mut include_dirs) = (Vec::new(), String::new(), Vec::new());
    while let Some(argument) = arguments.next()? {
        match argument {
            Short('h') | Long("help") => return output::print(EXPLAIN_HELP),
            Long("mcpu") => processor = Some(arguments.value()?.string()?),
            Long("ptx") => version = Some(arguments.value()?.string()?),
            Long("with") => traits += &(arguments.value()?.string()? + ","),
            Short('I') => include_dirs.push(arguments.value()?.into()),
            Value(path) if file.is_none() => file = Some(PathBuf::from(path)),
            Value(word) => words.push(word.string()?),
            other => return Err(other.unexpected().into()),
        }
    }
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let [operation, ref types @ ..] = words[..] else {
        return Err(Error::new("name a target's file and an operation; `tdgen explain --help` has an example"));
    };
    let target = load_rules(file, include_dirs, &mut context)?;
    let mut explainer = target.explainer(processor.as_deref(), version.as_deref())?;
    output::print(&explainer.explain(operation, types, &items(&traits))?)
}

pub fn coverage(arguments: lexopt::Parser, mut context: Context) -> Result<(), Error> {
    let mut arguments = accept_one_dash(arguments, COVERAGE_HELP)?;
    let (mut file, mut processor, mut version, mut page, mut types) = (None, None, None, None, String::new());
    let mut include_dirs = Vec::new();
    while let Some(argument) = arguments.next()? {
        match argument {
            Short('h') | Long("help") => return output::print(COVERAGE_HELP),
            Long("mcpu") => processor = Some(arguments.value()?.string()?),
            Long("ptx") => version = Some(arguments.value()?.string()?),
            Long("types") => types += &(arguments.value()?.string()? + ","),
            Long("html") => page = Some(PathBuf::from(arguments.value()?)),
            Short('I') => include_dirs.push(arguments.value()?.into()),
            Value(path) if file.is_none() => file = Some(PathBuf::from(path)),
            other => return Err(other.unexpected().into()),
        }
    }
    let target = load_rules(file, include_dirs, &mut context)?;
    let coverage = target.explainer(processor.as_deref(), version.as_deref())?.coverage(&items(&types))?;
    match page {
        Some(path) => {
            output::stage(&path, &context.inputs, |out| out.write_all(coverage.to_html().as_bytes()))?.commit()
        }
        None => output::print(&coverage.to_string()),
    }
}

fn items(list: &str) -> Vec<&str> {
    list.split(',').filter(|item| !item.is_empty()).collect()
}

fn load_rules(file: Option<PathBuf>, include_dirs: Vec<PathBuf>, context: &mut Context) -> Result<Target, Error> {
    let target = load(file, include_dirs, context)?;
    target.ok_or_else(|| Error::new("this target describes kernel metadata, and has no lowering rules"))
}

/// Checks what a file describes, and gives its rules unless it has only metadata.
fn load(file: Option<PathBuf>, include_dirs: Vec<PathBuf>, context: &mut Context) -> Result<Option<Target>, Error> {
    let file = file.ok_or_else(|| Error::new("name a target's file"))?;
    let mut rules = None;
    for records in (TargetLoader { include_dirs, shipped: context.shipped.clone() }).load_all(&file)? {
        context.note(&records);
        if let Checked::Rules(target) = Checked::new(&records, &file)? {
            rules = Some(*target);
        }
    }
    context.inputs.extend(rules.iter().flat_map(Target::routine_paths).map(PathBuf::from));
    Ok(rules)
}
