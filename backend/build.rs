use std::path::Path;

fn main() {
    let root = Path::new(tdgen_targets::ROOT);
    tdgen::build_target(root, "nvptx/nvptx.td", "nvptx.rs");
    tdgen::build_metadata(root, "amdgpu/amdgpu.td", "amdgpu.rs");
}
