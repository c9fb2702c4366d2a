//! The target files, as a package so that they travel with `cargo package` and git installs.

#[doc(hidden)]
pub use include_dir;

/// The folder that holds the files, and that their includes are relative to.
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

include!(concat!(env!("OUT_DIR"), "/files.rs"));

#[doc(hidden)]
pub fn files_in(folder: &'static include_dir::Dir) -> Vec<(&'static str, &'static str)> {
    let own = folder.files().filter_map(|file| Some((file.path().to_str()?, file.contents_utf8()?)));
    let own = own.filter(|(name, _)| name.ends_with(".td") || name.ends_with(".ll"));
    own.chain(folder.dirs().flat_map(files_in)).collect()
}
