//! The program holds the PTX, and none of the compiler.

const PTX: &str = include_str!(concat!(env!("OUT_DIR"), "/scale.ptx"));

fn main() {
    print!("{PTX}");
}
