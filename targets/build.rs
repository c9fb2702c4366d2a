//! Writes the macro that embeds this folder, as that needs its path as a literal.

use std::path::PathBuf;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let root = env::var("CARGO_MANIFEST_DIR").expect("the folder's name is UTF-8");
    let text = format!(
        "/// The name and text of each target file, embedded in the crate that uses this. An edit to a file rebuilds that
         /// crate alone, and not all that depend on this one.
         #[macro_export]
         macro_rules! files {{
             () => {{{{
                 use $crate::include_dir;
                 static ROOT: include_dir::Dir = include_dir::include_dir!({root:?});
                 $crate::files_in(&ROOT)
             }}}};
         }}"
    );
    let path = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join("files.rs");
    fs::write(path, text.replace("\n         ", "\n")).expect("OUT_DIR is writable");
}
