//! Compiles each of the test kit's shapes at three sizes, and compares what a byte of input costs.

use std::path::Path;

use testkit::process::Tool;
use testkit::shapes::{self, Shape};

use crate::Result;
use crate::cost::{self, Cost};

const SCALES: [usize; 3] = [1, 10, 100];

/// How much dearer a byte may be in ten times the input. Cache misses can double it; n^1.5 gives 3.2, and n^2 10.
const MOST_GROWTH: f64 = 2.5;

const CPU_SECONDS: u64 = 10;
const ADDRESS_SPACE: u64 = 8 << 30;

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, value_name = "COMMAND", default_value = "target/release/tdllc")]
    compiler: Tool,
    /// The count at 1x. The default makes an initializer of 100 MB at 100x
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
    size: u32,
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
    /// By default, all that `testkit shape` lists
    #[arg(value_parser = shapes::ALL.map(|shape| shape.name))]
    shapes: Vec<String>,
}

struct Sample {
    input_mib: f64,
    cost: Cost,
}

impl Sample {
    /// How many times more CPU time and memory each byte takes than it did in `smaller`.
    fn growth(&self, smaller: &Sample) -> [f64; 2] {
        [self.cost.cpu_ms / smaller.cost.cpu_ms, self.cost.peak_mib / smaller.cost.peak_mib]
            .map(|ratio| ratio * smaller.input_mib / self.input_mib)
    }
}

pub fn run(options: &Options) -> Result<bool> {
    let scratch = tempfile::tempdir()?;
    let wanted = |shape: &&Shape| options.shapes.is_empty() || options.shapes.iter().any(|name| name == shape.name);
    let (mut count, mut linear) = (0, 0);
    println!("shape                 count  input MiB    wall ms     CPU ms   peak MiB  growth per byte: CPU, memory");
    for shape in shapes::ALL.iter().filter(wanted) {
        count += 1;
        match check(shape, options, scratch.path()) {
            Ok(()) => linear += 1,
            Err(error) => println!("{}: FAILED: {error}", shape.name),
        }
    }
    println!("{linear} of {count} shapes are linear");
    Ok(linear == count)
}

fn check(shape: &Shape, options: &Options, scratch: &Path) -> Result<()> {
    let input = scratch.join("shape.ll");
    let mut smaller = None;
    for count in SCALES.map(|scale| scale * options.size as usize) {
        std::fs::write(&input, (shape.generate)(count))?;
        let mut command = options.compiler.command();
        command.arg("-mcpu=sm_80").arg(&input).arg("-o").arg(scratch.join("shape.ptx"));
        cost::confine(&mut command, CPU_SECONDS, ADDRESS_SPACE);
        let cost = cost::best_of(options.repeats, &mut command).map_err(|error| format!("at {count}: {error}"))?;
        let sample = Sample { input_mib: input.metadata()?.len() as f64 / f64::from(1 << 20), cost };
        let growth = smaller.map(|smaller| sample.growth(&smaller));
        let cells = [sample.input_mib, cost.wall_ms, cost.cpu_ms, cost.peak_mib].map(|cell| format!("{cell:11.1}"));
        let ratios = growth.map(|[cpu, memory]| format!("{cpu:22.2}{memory:8.2}")).unwrap_or_default();
        println!("{:18}{count:9}{}{ratios}", shape.name, cells.concat());
        if growth.is_some_and(|growth| !is_linear(growth)) {
            return Err("worse than linear".into());
        }
        smaller = Some(sample);
    }
    Ok(())
}

fn is_linear(growth: [f64; 2]) -> bool {
    growth.iter().all(|&ratio| ratio <= MOST_GROWTH)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_linear_from_worse() {
        let passes = |time: fn(f64) -> f64, memory: fn(f64) -> f64| {
            let at = |n| Sample { input_mib: n, cost: Cost { wall_ms: 0.0, cpu_ms: time(n), peak_mib: memory(n) } };
            is_linear(at(1e5).growth(&at(1e4)))
        };
        assert!(passes(|n| n * n.ln(), |n| n));
        assert!(!passes(|n| n.powf(1.5), |n| n));
        assert!(!passes(|n| n, |n| n * n));
    }
}
