//! Compile time and peak memory of both compilers, each as a whole process.

use std::path::Path;
use std::time::{Duration, Instant};

use testkit::corpus::{Run, geometric_mean};
use testkit::process::Tool;

use crate::cost::{self, Cost};
use crate::{Comparison, Result};

/// A time is the best of 3 rounds, or of up to 15 if they fit in the time.
const ROUNDS: [u32; 2] = [3, 15];
const TIME_FOR_ROUNDS: Duration = Duration::from_millis(500);
/// A file is large if llc takes this long.
const LARGE_MS: f64 = 100.0;
const CPU_SECONDS: u64 = 600;

struct Row {
    file: String,
    ours: Cost,
    theirs: Cost,
}

impl Row {
    /// The speed-ups in wall and CPU time, and our share of llc's memory.
    fn ratios(&self) -> [f64; 3] {
        let Row { ours, theirs, .. } = self;
        [theirs.wall_ms / ours.wall_ms, theirs.cpu_ms / ours.cpu_ms, ours.peak_mib / theirs.peak_mib]
    }
}

pub fn run(comparison: &Comparison) -> Result<bool> {
    let scratch = tempfile::tempdir()?;
    println!("{:36}{:>27}{:>27}{:>27}", "ours, llc", "wall ms, speed-up", "CPU ms, speed-up", "peak MiB, ours/llc");
    let (rows, is_complete) = comparison.each_input(|run| {
        let row = measure(comparison, run, &scratch.path().join("out.ptx"))?;
        let [ours, theirs] = [row.ours, row.theirs].map(|cost| [cost.wall_ms, cost.cpu_ms, cost.peak_mib]);
        let cell = |at: usize| format!(" {:9.2} {:8.2} {:7.2}", ours[at], theirs[at], row.ratios()[at]);
        println!("{:36}{}{}{}", row.file, cell(0), cell(1), cell(2));
        Ok(row)
    })?;
    let [wall, cpu, memory] = [0, 1, 2].map(|at| geometric_mean(rows.iter().map(|row| row.ratios()[at])));
    let large: Vec<f64> = rows.iter().filter(|row| row.theirs.wall_ms >= LARGE_MS).map(|row| row.ratios()[0]).collect();
    if !large.is_empty() {
        println!("{} large files: wall {:.2}x", large.len(), geometric_mean(large.iter().copied()));
    }
    let worst = rows.iter().min_by(|a, b| a.ratios()[0].total_cmp(&b.ratios()[0])).ok_or("there are no inputs")?;
    println!(
        "{} files: wall {wall:.2}x, CPU {cpu:.2}x, worst {:.2}x ({}), memory {memory:.3} of llc's",
        rows.len(),
        worst.ratios()[0],
        worst.file
    );
    Ok(is_complete)
}

fn measure(Comparison { compilers, folder }: &Comparison, run: &Run, output: &Path) -> Result<Row> {
    let once = |tool: &Tool, is_confined: bool| {
        let mut command = tool.command();
        command.args(&run.flags).arg(folder.join(&run.file)).arg("-o").arg(output);
        if is_confined {
            cost::confine(&mut command, CPU_SECONDS, libc::RLIM_INFINITY);
        }
        std::fs::remove_file(output).ok();
        cost::best_of(1, &mut command)
    };
    let round = |is_confined| Result::Ok([once(&compilers.compiler, is_confined)?, once(&compilers.llc, is_confined)?]);
    // Only a confined run has its own peak of memory, and only the others start as fast as they can.
    let (mut best, start) = (round(true)?, Instant::now());
    for _ in (0..ROUNDS[1]).take_while(|&count| count < ROUNDS[0] || start.elapsed() < TIME_FOR_ROUNDS) {
        best.iter_mut()
            .zip(round(false)?)
            .for_each(|(best, next)| *best = Cost { peak_mib: best.peak_mib, ..best.least(next) });
    }
    Ok(Row { file: run.file.clone(), ours: best[0], theirs: best[1] })
}
