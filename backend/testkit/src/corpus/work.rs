//! The work that both compilers' machine code does on one launch.

use std::fmt;

use ptxrun::Loaded;
use serde::{Deserialize, Serialize};

use super::builds::Builds;
use super::recipe::Recipe;

const SPACES: [&str; 3] = ["global", "shared", "local"];

/// Instructions that warps issued.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    pub instructions: u64,
    /// Those that touched global, shared and local memory.
    pub accesses: [u64; 3],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Work {
    pub reference: Counts,
    pub tested: Counts,
    /// How often a warp issues the reference's hottest instruction, on average.
    pub trips: u64,
}

impl Work {
    pub(crate) fn measure(builds: &Builds<Box<dyn Loaded>>, recipe: &Recipe) -> Result<Work, String> {
        let statistics = builds.run_as_written(recipe)?.map(|outcome| outcome.statistics);
        let trips = statistics[0].executions.iter().max().map_or(0, |most| most / recipe.warps());
        let [reference, tested] = statistics.map(|all| Counts { instructions: all.steps, accesses: all.accesses });
        Ok(Work { reference, tested, trips })
    }

    pub fn instruction_ratio(&self) -> f64 {
        self.tested.instructions as f64 / self.reference.instructions as f64
    }

    /// Infinite where only the tested code touches the space, and NaN where neither does.
    fn access_ratio(&self, space: usize) -> f64 {
        self.tested.accesses[space] as f64 / self.reference.accesses[space] as f64
    }
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub file: &'a str,
    pub kernel: &'a str,
    pub work: &'a Work,
}

/// NaN if there are no values.
pub fn geometric_mean(values: impl Iterator<Item = f64>) -> f64 {
    let (count, sum) = values.fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value.ln()));
    (sum / count).exp()
}

/// Their geometric mean, and the worst row.
pub fn instruction_ratios<'a>(rows: &[Row<'a>]) -> Option<(f64, Row<'a>)> {
    let worst = rows.iter().max_by(|a, b| a.work.instruction_ratio().total_cmp(&b.work.instruction_ratio()))?;
    Some((geometric_mean(rows.iter().map(|row| row.work.instruction_ratio())), *worst))
}

fn cell(ratio: f64) -> String {
    if ratio.is_nan() { "-".into() } else { format!("{ratio:.3}") }
}

pub fn write_table(f: &mut fmt::Formatter, rows: &[Row]) -> fmt::Result {
    if !rows.is_empty() {
        writeln!(
            f,
            "{:48}{:>7}{:>20}{:>9}{:>9}{:>9}{:>9}",
            "ours over the reference's", "trips", "warp instructions", "ratio", SPACES[0], SPACES[1], SPACES[2]
        )?;
    }
    for file_rows in rows.chunk_by(|a, b| a.file == b.file) {
        writeln!(f, "{}", file_rows[0].file)?;
        for Row { kernel, work, .. } in file_rows {
            let Work { reference, tested, trips } = work;
            write!(
                f,
                "  {kernel:46.46}{trips:7}{:10}{:10}{:9.3}",
                tested.instructions,
                reference.instructions,
                work.instruction_ratio()
            )?;
            (0..SPACES.len()).try_for_each(|space| write!(f, " {:>8}", cell(work.access_ratio(space))))?;
            writeln!(f)?;
        }
    }
    Ok(())
}

/// Each line starts a new one.
pub fn write_summary(f: &mut fmt::Formatter, rows: &[Row]) -> fmt::Result {
    let Some((mean, Row { file, kernel, work })) = instruction_ratios(rows) else { return Ok(()) };
    for (space, name) in SPACES.iter().enumerate() {
        let ratios = || rows.iter().map(|row| row.work.access_ratio(space));
        let in_both = || ratios().filter(|ratio| ratio.is_normal());
        let [only_ours, only_theirs] =
            [f64::INFINITY, 0.0].map(|extreme| ratios().filter(|&ratio| ratio == extreme).count());
        write!(
            f,
            "\n{name} accesses: geometric mean {} in {} kernels; {only_ours} more have them only in ours, {only_theirs} only in the reference's",
            cell(geometric_mean(in_both())),
            in_both().count(),
        )?;
    }
    let (count, worst) = (rows.len(), work.instruction_ratio());
    write!(
        f,
        "\nwarp instructions in {count} kernels: geometric mean {mean:.3}, worst {worst:.3} ({file}: {kernel:.46})"
    )
}
