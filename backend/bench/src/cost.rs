//! What one run of a process costs.

use std::io::{self, Read};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Instant;

use crate::Result;

#[derive(Clone, Copy, Debug)]
pub struct Cost {
    pub wall_ms: f64,
    pub cpu_ms: f64,
    /// Only right for a command that went through [`confine`].
    pub peak_mib: f64,
}

impl Cost {
    pub fn least(self, other: Cost) -> Cost {
        Cost {
            wall_ms: self.wall_ms.min(other.wall_ms),
            cpu_ms: self.cpu_ms.min(other.cpu_ms),
            peak_mib: self.peak_mib.min(other.peak_mib),
        }
    }
}

/// The least of each cost over some runs, which is the least disturbed by other work.
pub fn best_of(repeats: u32, command: &mut Command) -> Result<Cost> {
    let program = command.get_program().display().to_string();
    let mut run = || once(command).map_err(|error| format!("{program}: {error}"));
    (1..repeats).try_fold(run()?, |best, _| Ok(best.least(run()?)))
}

/// Has the system stop the command if it runs away. This also makes it start by `fork`, so that its peak memory
/// counts from what we hold now, and not from the most that we ever held.
pub fn confine(command: &mut Command, cpu_seconds: u64, bytes: u64) {
    // SAFETY: this only gives freed memory back.
    #[cfg(target_env = "gnu")]
    unsafe {
        libc::malloc_trim(0)
    };
    let limit = move || {
        for (resource, most) in [(libc::RLIMIT_CPU, cpu_seconds), (libc::RLIMIT_AS, bytes), (libc::RLIMIT_CORE, 0)] {
            // SAFETY: the limits outlive the call.
            if unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most }) } != 0 {
                return Err(io::Error::last_os_error());
            }
        }
        Ok(())
    };
    // SAFETY: the closure neither allocates nor takes a lock.
    unsafe { command.pre_exec(limit) };
}

fn once(command: &mut Command) -> io::Result<Cost> {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    let (start, mut errors) = (Instant::now(), Vec::new());
    let mut child = command.spawn()?;
    child.stderr.take().expect("it was piped").read_to_end(&mut errors)?;
    // SAFETY: `rusage` is plain integers, and nothing else waits for this child.
    let (status, usage) = unsafe {
        let (mut status, mut usage) = (0, std::mem::zeroed::<libc::rusage>());
        if libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage) < 0 {
            return Err(io::Error::last_os_error());
        }
        (ExitStatus::from_raw(status), usage)
    };
    let wall_ms = start.elapsed().as_secs_f64() * 1e3;
    let milliseconds = |time: libc::timeval| time.tv_sec as f64 * 1e3 + time.tv_usec as f64 / 1e3;
    let cpu_ms = milliseconds(usage.ru_utime) + milliseconds(usage.ru_stime);
    if !status.success() {
        let errors = String::from_utf8_lossy(&errors);
        let message = errors.trim_start().lines().next().unwrap_or("no message");
        return Err(io::Error::other(format!("{message} ({status}, after {cpu_ms:.0} ms of CPU time)")));
    }
    Ok(Cost { wall_ms, cpu_ms, peak_mib: usage.ru_maxrss as f64 / 1024.0 })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str) -> Result<Cost> {
        let mut command = Command::new("sh");
        confine(command.args(["-c", script]), 1, 1 << 30);
        best_of(1, &mut command)
    }

    #[test]
    fn a_failure_gives_its_message() {
        let error = shell("echo broken >&2; exit 3").unwrap_err().to_string();
        assert!(error.starts_with("sh: broken (exit status: 3"), "{error}");
    }

    #[test]
    fn a_runaway_is_stopped() {
        assert!(shell("while :; do :; done").unwrap_err().to_string().contains("signal"));
    }
}
