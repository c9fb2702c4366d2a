//! The target files, as a package so that they travel with `cargo package` and git installs.
