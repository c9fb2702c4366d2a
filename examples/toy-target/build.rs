fn main() {
    tdgen::build_own_target(tdgen_targets::ROOT.as_ref(), "toy.td".as_ref(), "toy.rs");
}
