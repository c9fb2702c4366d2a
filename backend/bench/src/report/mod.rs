//! The figures that come from joining the tables of `bench speed` and `bench quality`.

mod chart;
mod tables;

use std::path::PathBuf;

use testkit::corpus::geometric_mean;

use crate::Result;
use chart::Dot;

#[derive(clap::Args)]
pub struct Options {
    /// What `bench speed` printed
    #[arg(long, value_name = "FILE")]
    speed: PathBuf,
    /// What `bench quality` printed, for the time from IR to cubin
    #[arg(long, value_name = "FILE")]
    quality: Option<PathBuf>,
    /// Draw speed-up against input size here
    #[arg(long, value_name = "FILE.svg")]
    chart: Option<PathBuf>,
    /// The inputs that were measured
    folder: PathBuf,
}

/// Milliseconds that one file takes, with one compiler.
#[derive(Clone, Copy)]
struct Stages {
    compile: f64,
    ptxas: f64,
}

pub fn run(options: &Options) -> Result<()> {
    let compile_times = tables::compile_times(&crate::read(&options.speed)?)?;
    if let Some(quality) = &options.quality {
        let ptxas_times = tables::ptxas_times(&crate::read(quality)?)?;
        let mut files = Vec::new();
        for (name, compile) in &compile_times {
            let ptxas = ptxas_times.get(name).ok_or(format!("{name} has no ptxas time"))?;
            files.push([0, 1].map(|side| Stages { compile: compile[side], ptxas: ptxas[side] }));
        }
        print_ir_to_cubin(&files);
    }
    if let Some(path) = &options.chart {
        let mut dots = Vec::new();
        for (name, [ours, theirs]) in &compile_times {
            let bytes = crate::read(&options.folder.join(name))?.len() as f64;
            dots.push(Dot { name, bytes, speed_up: theirs / ours });
        }
        std::fs::write(path, chart::draw(&dots)).map_err(|error| format!("{}: {error}", path.display()))?;
        println!("Drew {} files in {}", dots.len(), path.display());
    }
    Ok(())
}

fn print_ir_to_cubin(files: &[[Stages; 2]]) {
    println!("all files   compile ms   ptxas ms   total ms   ptxas's share");
    for (side, whose) in ["ours", "llc"].iter().enumerate() {
        let compile: f64 = files.iter().map(|file| file[side].compile).sum();
        let ptxas: f64 = files.iter().map(|file| file[side].ptxas).sum();
        let total = compile + ptxas;
        println!("{whose:9}{compile:13.1}{ptxas:11.0}{total:11.0}{:15.1}%", 100.0 * ptxas / total);
    }
    let speed_ups = files.iter().map(|[ours, llc]| (llc.compile + llc.ptxas) / (ours.compile + ours.ptxas));
    println!("{} files, IR to cubin: {:.2}x as fast, as a geometric mean", files.len(), geometric_mean(speed_ups));
}
