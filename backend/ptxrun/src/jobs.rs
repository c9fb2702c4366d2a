//! The command's protocol: a job on each line of standard input, and a line of output for each.

use std::io::{self, BufRead, Write};

use crate::error::{Error, Result, invalid};

/// A launch of `kernel(in, out)` on one thread.
pub struct Job<'a> {
    pub kernel: &'a str,
    pub input: Vec<u8>,
    pub output_size: usize,
}

impl<'a> Job<'a> {
    fn parse(line: &'a str) -> Result<Self> {
        let [kernel, input, output_size] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            invalid!("a job is `KERNEL INPUT_HEX OUTPUT_LENGTH`");
        };
        let input = hex::decode(if input == "-" { "" } else { input });
        let input = input.map_err(|error| Error::invalid(format!("bad input: {error}")))?;
        let output_size = output_size.parse().map_err(|error| Error::invalid(format!("bad output length: {error}")))?;
        Ok(Job { kernel, input, output_size })
    }
}

/// Answers each job with its output in hex, or `error: ` and the reason. Gives whether all succeeded.
pub fn serve(mut execute: impl FnMut(&Job) -> Result<Vec<u8>>) -> io::Result<bool> {
    let (mut out, mut all_succeeded) = (io::stdout().lock(), true);
    for line in io::stdin().lock().lines() {
        let line = line?;
        if line.trim().is_empty() {
            continue;
        }
        match Job::parse(&line).and_then(|job| execute(&job)) {
            Ok(output) => writeln!(out, "{}", hex::encode(output))?,
            Err(error) => {
                all_succeeded = false;
                writeln!(out, "error: {}", error.to_string().replace('\n', " "))?;
            }
        }
    }
    Ok(all_succeeded)
}
