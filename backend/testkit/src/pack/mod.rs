//! Checks that are stored with their PTX, so that a machine with nothing but a GPU and its driver can run them.
//!
//! A pack is a folder of compressed JSON files, each of which has one module and what to do with it.

mod add;
mod replay;
mod times;

use std::fs::File;
use std::io::{BufReader, BufWriter, Write};
use std::path::Path;

pub use add::{add_cases, add_corpus, add_jobs, add_random};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
pub use replay::replay;
use serde::{Deserialize, Serialize};

use crate::corpus::Work;
use crate::corpus::builds::Builds;
use crate::corpus::recipe::Recipe;

const SUFFIX: &str = ".json.gz";

#[derive(Serialize, Deserialize)]
enum Check {
    /// Launches whose outputs are known.
    Jobs { ptx: String, jobs: Vec<Job> },
    /// Launches on which two compilers must agree.
    Kernels { builds: Builds<String>, kernels: Vec<Kernel> },
}

/// A launch of `kernel(in, out)` on one block.
#[derive(Serialize, Deserialize)]
struct Job {
    kernel: String,
    threads: u32,
    /// In hex.
    input: String,
    /// In hex, where `?` is any digit.
    output: String,
    /// Whether the output has the interpreter's NaNs, where any NaN is right.
    allows_any_nan: bool,
}

#[derive(Serialize, Deserialize)]
struct Kernel {
    /// The IR fixes the results of each.
    launches: Vec<Recipe>,
    timed: Recipe,
    /// What the interpreter counts for that one.
    work: Work,
}

impl Check {
    fn save(&self, pack: &Path, name: &str) -> Result<(), String> {
        let path = pack.join(format!("{}{SUFFIX}", name.replace('/', "-")));
        let write = || {
            std::fs::create_dir_all(pack)?;
            let mut writer = BufWriter::new(GzEncoder::new(File::create(&path)?, Compression::default()));
            serde_json::to_writer(&mut writer, self)?;
            writer.into_inner()?.finish()?.flush()
        };
        write().map_err(|error: std::io::Error| format!("{}: {error}", path.display()))
    }

    fn open(pack: &Path, name: &str) -> Result<Check, String> {
        let file = File::open(pack.join(format!("{name}{SUFFIX}"))).map_err(|error| error.to_string())?;
        serde_json::from_reader(BufReader::new(GzDecoder::new(file))).map_err(|error| error.to_string())
    }
}

/// The names of a folder's files that have a suffix, without it and in order.
fn stems(folder: &Path, suffix: &str) -> Result<Vec<String>, String> {
    let entries = std::fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    let names = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let mut stems: Vec<String> = names.filter_map(|name| name.strip_suffix(suffix).map(String::from)).collect();
    stems.sort_unstable();
    Ok(stems)
}
