//! The `tdgen` command.

fn main() -> std::process::ExitCode {
    tdgen::cli::main(std::env::args_os().skip(1).collect(), &tdgen_targets::files!()).into()
}
