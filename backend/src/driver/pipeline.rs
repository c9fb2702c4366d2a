//! The passes of one compilation: the usual ones or those that `--passes` names, and how each is run and watched.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use indexmap::{IndexMap, IndexSet};

use super::passes::{self, GENERATING, ON_READING, OPTIMIZING, Pass, Task, When};
use crate::ir::{Function, Symbol, verify_after_pass};
use crate::rules::Workspace;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::options::Options;

#[derive(Clone, Copy)]
pub enum Phase {
    Reading,
    Optimizing,
    Generating,
}

struct Step {
    pass: &'static Pass,
    when: When,
    /// `--passes` put it here.
    is_named: bool,
    is_printed: bool,
}

pub struct Pipeline {
    /// For each `Phase`.
    phases: [Vec<Step>; 3],
    /// Each function as it was after the printed step.
    pub snapshots: Mutex<Vec<(Symbol, Function)>>,
    /// Of each pass, on all threads together, if `--time-passes` asks.
    times: Option<Mutex<IndexMap<&'static str, Duration>>>,
}

fn all_passes() -> impl Iterator<Item = &'static Pass> {
    [ON_READING, OPTIMIZING, GENERATING].into_iter().flatten().map(|&(pass, _)| pass)
}

pub fn pass_names() -> impl Iterator<Item = &'static str> {
    all_passes().map(|pass| pass.name).collect::<IndexSet<_>>().into_iter()
}

fn pass_named(name: &str) -> std::result::Result<&'static Pass, Diagnostic> {
    let unknown = || Diagnostic::new(format!("unknown pass `{name}`; --list-passes lists the known ones"));
    all_passes().find(|pass| pass.name == name).ok_or_else(unknown)
}

impl Pipeline {
    pub fn new(options: &Options) -> std::result::Result<Pipeline, Diagnostic> {
        let step = |&(pass, when)| Step { pass, when, is_named: false, is_printed: false };
        let mut phases = [ON_READING, OPTIMIZING, GENERATING].map(|list| list.iter().map(step).collect::<Vec<_>>());
        if let Some(names) = &options.passes {
            put_named(&mut phases, names)?;
        }
        if let Some(name) = &options.print_after {
            let name = pass_named(name)?.name;
            let last = phases.iter_mut().flatten().filter(|step| step.pass.name == name);
            // A required run may come after one that was asked for, and would hide what that did.
            let last = last.enumerate().max_by_key(|(place, step)| (step.is_named, *place));
            last.ok_or_else(|| Diagnostic::new(format!("--print-after names `{name}`, which --passes leaves out")))?
                .1
                .is_printed = true;
        }
        Ok(Pipeline { phases, snapshots: Mutex::default(), times: options.time_passes.then(Mutex::default) })
    }

    pub fn has(&self, pass: &Pass) -> bool {
        self.phases.iter().flatten().any(|step| step.pass.name == pass.name)
    }

    pub fn run(&self, phase: Phase, task: &mut Task) -> Result<()> {
        for &Step { pass, when, is_printed, .. } in &self.phases[phase as usize] {
            if when.holds(task) {
                self.time(pass.name, || (pass.run)(task))?;
                let Workspace { function, cfg, .. } = &*task.work;
                if cfg!(debug_assertions)
                    && let Err(fault) = verify_after_pass(function, cfg)
                {
                    panic!("after `{}`: {}", pass.name, task.context.module.diagnose(fault));
                }
            }
            if is_printed {
                self.snapshots
                    .lock()
                    .expect("no thread panics")
                    .push((task.context.symbol, task.work.function.clone()));
            }
        }
        Ok(())
    }

    #[inline]
    pub fn time<T>(&self, name: &'static str, work: impl FnOnce() -> T) -> T {
        let (start, outcome) = (self.times.as_ref().map(|times| (times, Instant::now())), work());
        if let Some((times, start)) = start {
            let time = start.elapsed();
            *times.lock().expect("no thread panics").entry(name).or_default() += time;
        }
        outcome
    }

    /// As comments, so that a printed module can be read back with them.
    pub fn report_times(&self) -> String {
        let Some(times) = &self.times else { return String::new() };
        let times = times.lock().expect("no thread panics");
        let total: Duration = times.values().sum();
        let line = |(name, time): (&&str, &Duration)| {
            format!("; {:9.3} ms {:5.1}%  {name}\n", time.as_secs_f64() * 1e3, 100.0 * time.div_duration_f64(total))
        };
        times.iter().chain([(&"total", &total)]).map(line).collect()
    }
}

/// Replaces the optional passes after reading. Those named run in their order: in the first phase up to the first that only code
/// generation has, and from there on after its required rewrites.
fn put_named(
    [_, optimizing, generating]: &mut [Vec<Step>; 3],
    names: &[String],
) -> std::result::Result<(), Diagnostic> {
    let is_in = |list: &[(&Pass, When)], pass: &Pass| list.iter().any(|(known, _)| known.name == pass.name);
    optimizing.clear();
    generating.retain(|step| step.when == When::Required);
    let (mut late, mut is_late) = (Vec::new(), false);
    for name in names {
        let pass = pass_named(name)?;
        // These run once, at their own places.
        if [passes::FLOAT_MODES.name, passes::REFLECT.name, passes::LEGALIZE.name].contains(&pass.name) {
            continue;
        }
        is_late |= !is_in(OPTIMIZING, pass);
        if is_late
            && [passes::DEAD_ARGUMENTS.name, passes::INLINE.name, passes::LIBRARY_CALLS.name].contains(&pass.name)
        {
            return Err(Diagnostic::new(format!("`{name}` must come before the passes of code generation")));
        }
        let steps = if is_late { &mut late } else { &mut *optimizing };
        // These go by the counts of uses.
        if [passes::EXTEND_LOADS.name, passes::ORIENT_LATCHES.name].contains(&pass.name) {
            steps.push(Step { pass: &passes::DEAD_CODE, when: When::Required, is_named: false, is_printed: false });
        }
        steps.push(Step { pass, when: When::Required, is_named: true, is_printed: false });
    }
    let first_optional = GENERATING.iter().take_while(|(_, when)| *when == When::Required).count();
    late.retain(|step| !is_in(&GENERATING[..first_optional], step.pass));
    generating.splice(first_optional..first_optional, late);
    Ok(())
}
