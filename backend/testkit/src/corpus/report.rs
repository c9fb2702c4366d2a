//! What came of each kernel.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// With how many of the reference kernel's steps those launches reached, and how many it has.
    Agrees {
        launches: usize,
        steps_reached: usize,
        steps: usize,
    },
    /// It needs tensor cores or bulk asynchronous copies, of which this instruction is the first.
    LeftOut(String),
    Fails(String),
}

/// It displays as a line for each kernel that fails or is left out, and then the score.
#[derive(Debug, Default)]
pub struct Report {
    /// The file, the kernel and its verdict. A file that cannot be built has one entry with no kernel.
    pub kernels: Vec<(String, String, Verdict)>,
}

impl Report {
    pub fn passes(&self) -> bool {
        !self.kernels.is_empty() && !self.kernels.iter().any(|(.., verdict)| matches!(verdict, Verdict::Fails(_)))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (mut agreeing, mut left_out, mut all_launches, mut all_reached, mut all_steps) = (0, 0, 0, 0, 0);
        for (file, kernel, verdict) in &self.kernels {
            match verdict {
                Verdict::Agrees { launches, steps_reached, steps } => {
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
        write!(f, "{agreeing} of {} kernels agree, and {left_out} more are left out", self.kernels.len() - left_out)
    }
}
