//! The `tdllc` command.

// Rust's own start-up reads `/proc/self/maps`, which a small compilation notices. Only glibc gives arguments without it.
#![cfg_attr(all(target_os = "linux", target_env = "gnu", not(test)), no_main)]

fn run() -> u8 {
    tdgen_backend::command::main(std::env::args_os().skip(1).collect())
}

#[cfg(all(target_os = "linux", target_env = "gnu", not(test)))]
#[unsafe(no_mangle)]
extern "C" fn main() -> std::ffi::c_int {
    // SAFETY: no handler is installed. A closed pipe must be an error that we see, and not a signal.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    run().into()
}

#[cfg(not(all(target_os = "linux", target_env = "gnu", not(test))))]
fn main() -> std::process::ExitCode {
    run().into()
}
