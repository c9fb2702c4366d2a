//! Links the release command statically, since loading shared libraries is a quarter of a small compilation's time.
//!
//! `-C target-feature=+crt-static` cannot be set for one binary, and would break the procedural macros.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

pub fn link_statically() {
    let is = |name, wanted: &str| env::var(name).is_ok_and(|value| value == wanted);
    let is_native = env::var("HOST").is_ok_and(|host| is("TARGET", &host) && host.ends_with("linux-gnu"));
    let archive = || Command::new("cc").arg("-print-file-name=libc.a").output();
    let has_archive =
        || archive().is_ok_and(|found| Path::new(String::from_utf8_lossy(&found.stdout).trim()).is_file());
    if !is("PROFILE", "release") || !is_native || !has_archive() {
        return;
    }
    // rustc asks for these as shared libraries. Scripts of the same names give the linker the archives instead.
    let folder = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    for (library, archives) in
        [("gcc_s", "-l:libgcc_eh.a -l:libgcc.a"), ("m", "-l:libm.a"), ("c", "-l:libc.a -l:libgcc_eh.a -l:libgcc.a")]
    {
        fs::write(folder.join(format!("lib{library}.so")), format!("GROUP({archives})")).expect("OUT_DIR is writable");
    }
    println!("cargo::rustc-link-arg-bins=-L{}", folder.display());
    println!("cargo::rustc-link-arg-bins=-static");
    println!("cargo::rustc-link-arg-bins=-no-pie");
}
