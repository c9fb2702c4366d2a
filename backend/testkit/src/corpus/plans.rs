//! Keeps the launches of a module between runs, as finding them takes longer than running them.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Options, Plans};
use ptxrun::Runner;

/// The plans depend only on the reference's PTX and on the options of the search.
pub fn kept_or(ptx: &str, options: &Options, search: impl FnOnce() -> Result<Plans, String>) -> Result<Plans, String> {
    let Some(folder) = &options.plans else { return search() };
    let mut hasher = DefaultHasher::new();
    (ptx, options.seed, options.attempts, options.runner == Runner::Ptx).hash(&mut hasher);
    let path = folder.join(format!("{:016x}.json", hasher.finish()));
    if let Some(plans) = std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
        return Ok(plans);
    }
    let plans = search()?;
    let bytes = serde_json::to_vec(&plans).map_err(|error| error.to_string())?;
    let written = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&path, bytes));
    written.map(|()| plans).map_err(|error| format!("{}: {error}", path.display()))
}
