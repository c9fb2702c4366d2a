use std::path::PathBuf;
use std::{env, fs};

use tdgen_backend::{Compilation, Options};

const KERNEL: &str = "src/scale.ll";

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed={KERNEL}");
    let mut options = Options::default();
    options.processor = Some("sm_80".into());
    match Compilation::new(&options).input(KERNEL, &fs::read(KERNEL)?).to_ptx() {
        Ok(ptx) => fs::write(PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join("scale.ptx"), ptx)?,
        Err(error) => error.to_string().lines().for_each(|line| println!("cargo::error={line}")),
    }
    Ok(())
}
