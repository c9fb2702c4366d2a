mod link_statically;

use std::path::PathBuf;

fn main() {
    println!("cargo::rerun-if-env-changed=TDGEN_TARGETS");
    let root = PathBuf::from(std::env::var_os("TDGEN_TARGETS").unwrap_or(tdgen_targets::ROOT.into()));
    tdgen::build_target(&root, "nvptx/nvptx.td", "nvptx.rs");
    tdgen::build_metadata(&root, "amdgpu/amdgpu.td", "amdgpu.rs");
    link_statically::link_statically();
}
