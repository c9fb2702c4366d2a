//! TableGen input, which may include only the files that are listed here.

use std::path::{Path, PathBuf};

use tdgen::Error;
use tdgen::lang::{Loader, Records};

/// In `targets/` and `tools/fuzz/includes/`.
const FILES: [&str; 7] =
    ["schema/schema.td", "schema/metadata.td", "main.td", "guarded.td", "endless.td", "unclosed.td", "absent.td"];

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Nothing if the input could include another file, which might be any on the machine.
pub fn evaluate(bytes: &[u8]) -> Option<Result<Records, Error>> {
    let is_listed = |rest: &str| FILES.iter().any(|file| rest.starts_with(&format!(" \"{file}\"")));
    let loader = Loader::new().include_dir(repository().join("targets"));
    let loader = loader.include_dir(repository().join("tools/fuzz/includes"));
    String::from_utf8_lossy(bytes).split("include").skip(1).all(is_listed).then(|| loader.load_reader("input", bytes))
}
