//! `cargo insta review` looks only inside packages, so this folder is one. It has no code.
