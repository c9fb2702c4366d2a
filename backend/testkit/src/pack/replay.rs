//! Runs a pack's checks.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use ptxrun::{Driver, Launch, Loaded, Runner};

use super::times::{self, Timing};
use super::{Check, Job, Kernel, SUFFIX, stems};
use crate::corpus::builds::{self, Builds};
use crate::corpus::compare;

/// A time is the best of this many launches, each on fresh buffers.
const ROUNDS: usize = 5;

/// What came of a part of the pack, such as its random programs.
#[derive(Default)]
struct Score {
    launches: usize,
    failures: usize,
}

struct Replay<'a> {
    runner: Runner,
    out: &'a mut dyn Write,
    scores: BTreeMap<String, Score>,
    timings: Vec<Timing>,
}

/// Prints each failure, each time and then the scores. Gives whether everything passed.
pub fn replay(pack: &Path, runner: Runner, is_wanted: impl Fn(&str) -> bool, out: &mut dyn Write) -> io::Result<bool> {
    let names: Vec<String> =
        stems(pack, SUFFIX).map_err(io::Error::other)?.into_iter().filter(|name| is_wanted(name)).collect();
    if names.is_empty() {
        return Err(io::Error::other(format!("{} has no such checks", pack.display())));
    }
    if runner == Runner::Gpu {
        writeln!(out, "On {}", ptxrun::gpu_name().map_err(io::Error::other)?)?;
    }
    let mut replay = Replay { runner, out, scores: BTreeMap::new(), timings: Vec::new() };
    for name in &names {
        replay.check(pack, name)?;
        if replay.has_lost_device() {
            // The pack's script reads this line, and goes on in a new process.
            writeln!(replay.out, "stopped by a fault in {name}")?;
            break;
        }
    }
    times::write_summary(replay.out, &replay.timings)?;
    for (part, Score { launches, failures }) in &replay.scores {
        writeln!(replay.out, "{part}: {} of {launches} launches pass", launches - failures)?;
    }
    Ok(replay.scores.values().all(|score| score.failures == 0))
}

impl Replay<'_> {
    fn has_lost_device(&self) -> bool {
        self.runner == Runner::Gpu && ptxrun::gpu_name().is_err()
    }

    fn record(&mut self, name: &str, kernel: &str, outcome: Result<(), String>) -> io::Result<()> {
        let score = self.scores.entry(name.split('.').next().unwrap_or(name).into()).or_default();
        score.launches += 1;
        score.failures += usize::from(outcome.is_err());
        outcome.or_else(|message| writeln!(self.out, "{name}: {kernel}: FAILED: {message}"))
    }

    fn check(&mut self, pack: &Path, name: &str) -> io::Result<()> {
        let loaded = Check::open(pack, name).and_then(|check| match check {
            Check::Jobs { ptx, jobs } => {
                crate::load(self.runner, &ptx).map(|module| self.run_jobs(name, &*module, &jobs))
            }
            Check::Kernels { builds, kernels } => {
                builds.load(self.runner).map(|builds| self.run_kernels(name, &builds, &kernels))
            }
        });
        loaded.unwrap_or_else(|message| self.record(name, "the module", Err(message)))
    }

    fn run_jobs(&mut self, name: &str, module: &dyn Loaded, jobs: &[Job]) -> io::Result<()> {
        let mut driver = module.driver();
        for job in jobs {
            let outcome = run_job(&mut *driver, job);
            let must_stop = outcome.is_err() && self.has_lost_device();
            if outcome == Ok(Match::OtherNan) {
                writeln!(self.out, "{name}: {}: gives another NaN for {}", job.kernel, job.input)?;
            }
            self.record(name, &job.kernel, outcome.map(|_| ()))?;
            if must_stop {
                break;
            }
        }
        Ok(())
    }

    fn run_kernels(&mut self, name: &str, builds: &Builds<Box<dyn Loaded>>, kernels: &[Kernel]) -> io::Result<()> {
        for Kernel { launches, timed, work } in kernels {
            for recipe in launches {
                let outcome = builds.check(recipe);
                // A GPU leaves other things in memory that was never written.
                let rerun = || builds::run(recipe, &*builds.strict[0]);
                if outcome.is_err()
                    && rerun().and_then(|first| Ok(compare::exactly(&first, &rerun()?).is_err())) == Ok(true)
                {
                    writeln!(self.out, "{name}: {}: not compared, as the reference's results vary", recipe.kernel)?;
                } else {
                    self.record(name, &recipe.kernel, outcome)?;
                }
            }
            let rounds = if self.runner == Runner::Gpu { ROUNDS } else { 1 };
            let rounds: Result<Vec<_>, _> = (0..rounds).map(|_| builds.run_as_written(timed)).collect();
            let best = |side: usize| rounds.iter().flatten().filter_map(|round| round[side].statistics.time).min();
            if let (Some(reference), Some(tested)) = (best(0), best(1)) {
                let timing = Timing { reference, tested, work: work.clone() };
                writeln!(self.out, "{name}: {:.46}: {timing}", timed.kernel)?;
                self.timings.push(timing);
            }
            self.record(name, &timed.kernel, rounds.map(|_| ()))?;
            if self.has_lost_device() {
                break;
            }
        }
        Ok(())
    }
}

#[derive(PartialEq)]
enum Match {
    Exact,
    /// Outputs have no types, so this is listed, in case the NaN is really an integer.
    OtherNan,
}

fn run_job(driver: &mut dyn Driver, job: &Job) -> Result<Match, String> {
    let input = hex::decode(&job.input).map_err(|error| format!("bad input: {error}"))?;
    let output = driver.run(&job.kernel, &Launch::linear(1, job.threads), &input, job.output.len() / 2);
    let output = output.map_err(|error| error.to_string())?;
    let digits = hex::encode(&output);
    let is_other_nan = || hex::decode(&job.output).is_ok_and(|wanted| compare::differ_only_in_nans(&wanted, &output));
    match digits.bytes().zip(job.output.bytes()).position(|(got, wanted)| got != wanted && wanted != b'?') {
        None => Ok(Match::Exact),
        Some(_) if job.allows_any_nan && is_other_nan() => Ok(Match::OtherNan),
        Some(wrong) => {
            let start = wrong / 16 * 16;
            let [got, wanted] = [&digits, &job.output].map(|text| text.get(start..).unwrap_or_default());
            Err(format!("for {:.96}, out+{} has {got:.32}, not {wanted:.32}", job.input, start / 2))
        }
    }
}
