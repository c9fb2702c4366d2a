//! Makes a folder of inputs from the kernels that the repository holds.

use std::path::{Path, PathBuf};

use testkit::corpus::{Run, read_runs};
use testkit::process::Tool;

use crate::{Result, kernels};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, value_name = "COMMAND", default_value = "clang-22")]
    clang: Tool,
    /// Gets the IR files, and runs.tsv with the flags of each
    folder: PathBuf,
}

pub fn run(Options { clang, folder }: &Options) -> Result<()> {
    let mut runs = read_runs(Path::new(EXAMPLES), |_| true)?;
    for source in kernels::sources(clang) {
        let (name, ir) = source?;
        runs.push(Run { file: format!("cuda-{name}.ll"), ir, flags: kernels::TARGET.map(String::from).into() });
    }
    let write = || {
        std::fs::create_dir_all(folder)?;
        runs.iter().try_for_each(|run| std::fs::write(folder.join(&run.file), &run.ir))?;
        let lines = runs.iter().map(|run| format!("{}\t{}\n", run.file, run.flags.join(" ")));
        std::fs::write(folder.join("runs.tsv"), lines.collect::<String>())
    };
    Ok(write().map_err(|error| format!("{}: {error}", folder.display()))?)
}
