//! What came of each kernel.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::work::{self, Work};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Verdict {
    /// With how many of the reference kernel's steps those launches reached, and how many it has.
    Agrees {
        launches: usize,
        /// How many more gave different results, where races or undefined values decide them.
        excused: usize,
        steps_reached: usize,
        steps: usize,
        work: Option<Box<Work>>,
    },
    /// It needs tensor cores or bulk asynchronous copies, of which this instruction is the first.
    LeftOut(String),
    Fails(String),
}

/// It displays as a line for each kernel that fails or is left out, and then the score. Any work has a table
/// before that, and a summary after.
#[derive(Debug, Default)]
pub struct Report {
    /// The file, the kernel and its verdict. A file that cannot be built has one entry with no kernel.
    pub kernels: Vec<(String, String, Verdict)>,
}

impl Report {
    fn work(&self) -> Vec<work::Row<'_>> {
        let rows = self.kernels.iter().filter_map(|(file, kernel, verdict)| match verdict {
            Verdict::Agrees { work: Some(work), .. } => Some(work::Row { file, kernel, work }),
            _ => None,
        });
        rows.collect()
    }

    /// The geometric mean and the worst of the ratios of instructions executed.
    pub fn instruction_ratios(&self) -> Option<[f64; 2]> {
        work::instruction_ratios(&self.work()).map(|(mean, worst)| [mean, worst.work.instruction_ratio()])
    }

    pub fn passes(&self) -> bool {
        !self.kernels.is_empty() && !self.kernels.iter().any(|(.., verdict)| matches!(verdict, Verdict::Fails(_)))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (mut agreeing, mut left_out, mut all_launches, mut all_reached, mut all_steps) = (0, 0, 0, 0, 0);
        let (work, mut all_excused, mut uncompared) = (self.work(), 0, 0);
        work::write_table(f, &work)?;
        for (file, kernel, verdict) in &self.kernels {
            match verdict {
                Verdict::Agrees { launches: 0, excused, .. } => {
                    (all_excused, uncompared) = (all_excused + excused, uncompared + 1);
                    writeln!(f, "{file}: {kernel}: not compared, as races or undefined values decide every result")?;
                }
                Verdict::Agrees { launches, excused, steps_reached, steps, .. } => {
                    all_excused += excused;
                    (agreeing, all_launches) = (agreeing + 1, all_launches + launches);
                    (all_reached, all_steps) = (all_reached + steps_reached, all_steps + steps);
                }
                Verdict::LeftOut(instruction) => {
                    left_out += 1;
                    writeln!(f, "{file}: {kernel}: left out, as it needs {instruction}")?;
                }
                Verdict::Fails(message) => writeln!(f, "{file}: {kernel}: {message}")?,
            }
        }
        writeln!(
            f,
            "{all_launches} launches reach {}% of the code of the kernels that agree",
            100 * all_reached / all_steps.max(1)
        )?;
        if all_excused != 0 {
            writeln!(
                f,
                "{all_excused} more launches differ, but have races or undefined values; {uncompared} kernels have no others"
            )?;
        }
        write!(f, "{agreeing} of {} kernels agree, and {left_out} more are left out", self.kernels.len() - left_out)?;
        work::write_summary(f, &work)
    }
}
