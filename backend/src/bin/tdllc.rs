//! The `tdllc` command.

fn main() -> std::process::ExitCode {
    tdgen_backend::command::main(std::env::args_os().skip(1).collect()).into()
}
