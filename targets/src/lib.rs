//! The target files, as a package so that they travel with `cargo package` and git installs.

/// The folder that holds the files, and that their includes are relative to.
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
