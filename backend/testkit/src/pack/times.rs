//! Times on a GPU, and how well the instructions that the interpreter counts predict them.

use std::fmt;
use std::io::{self, Write};
use std::time::Duration;

use crate::corpus::{Work, geometric_mean};

/// A shorter time is mostly that of starting a kernel.
const SHORTEST_TELLING_TIME: Duration = Duration::from_micros(20);

pub struct Timing {
    pub reference: Duration,
    pub tested: Duration,
    pub work: Work,
}

impl Timing {
    fn time_ratio(&self) -> f64 {
        self.tested.div_duration_f64(self.reference)
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (time, instructions) = (self.time_ratio(), self.work.instruction_ratio());
        write!(
            f,
            "{:.1?} for {:.1?}; ratio of times {time:.3}, of instructions {instructions:.3}",
            self.tested, self.reference
        )
    }
}

/// Pearson's coefficient.
fn correlation(pairs: &[[f64; 2]]) -> f64 {
    let means = [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).sum::<f64>() / pairs.len() as f64);
    let covariance =
        |a: usize, b: usize| pairs.iter().map(|pair| (pair[a] - means[a]) * (pair[b] - means[b])).sum::<f64>();
    covariance(0, 1) / (covariance(0, 0) * covariance(1, 1)).sqrt()
}

pub fn write_summary(out: &mut dyn Write, timings: &[Timing]) -> io::Result<()> {
    let telling = timings.iter().filter(|timing| timing.reference >= SHORTEST_TELLING_TIME);
    let ratios: Vec<_> = telling.map(|timing| [timing.time_ratio(), timing.work.instruction_ratio()]).collect();
    if ratios.is_empty() {
        return Ok(());
    }
    let [time, instructions] = [0, 1].map(|side| geometric_mean(ratios.iter().map(|pair| pair[side])));
    let logarithms: Vec<_> = ratios.iter().map(|pair| pair.map(f64::ln)).collect();
    let error = geometric_mean(logarithms.iter().map(|[time, instructions]| (time - instructions).abs().exp()));
    writeln!(
        out,
        "{} of {} kernels take {SHORTEST_TELLING_TIME:?} or more: ratio of times {time:.3}, of instructions {instructions:.3}; \
         their logarithms correlate by {:.2}, and instructions miss the time by {error:.3}x",
        ratios.len(),
        timings.len(),
        correlation(&logarithms),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::corpus::Counts;

    fn timing(microseconds: [u64; 2], instructions: [u64; 2]) -> Timing {
        let [tested, reference] = instructions.map(|instructions| Counts { instructions, accesses: [0; 3] });
        let [tested_time, reference_time] = microseconds.map(Duration::from_micros);
        Timing { reference: reference_time, tested: tested_time, work: Work { reference, tested, trips: 1 } }
    }

    #[test]
    fn the_summary_leaves_out_short_times() {
        let timings = [timing([100, 100], [5, 5]), timing([400, 100], [80, 5]), timing([9, 3], [1, 5])];
        let mut text = Vec::new();
        write_summary(&mut text, &timings).unwrap();
        assert_eq!(
            String::from_utf8(text).unwrap(),
            "2 of 3 kernels take 20µs or more: ratio of times 2.000, of instructions 4.000; \
             their logarithms correlate by 1.00, and instructions miss the time by 2.000x\n"
        );
    }
}
