//! Outside programs: compilers with llc's command line, and `lli`.

use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::str::FromStr;
use std::time::Duration;

use wait_timeout::ChildExt;

const TIME_LIMIT: Duration = Duration::from_secs(120);

/// A program and its first arguments, parsed from words as a shell would split them.
#[derive(Clone, Debug)]
pub struct Tool {
    program: String,
    arguments: Vec<String>,
}

impl FromStr for Tool {
    type Err = String;

    fn from_str(command: &str) -> Result<Tool, String> {
        let words = shlex::split(command).ok_or("the command has an unclosed quote")?;
        let (program, arguments) = words.split_first().ok_or("the command is empty")?;
        Ok(Tool { program: program.clone(), arguments: arguments.to_vec() })
    }
}

impl Tool {
    /// The program with its first arguments, ready for more.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments);
        command
    }

    /// Runs `TOOL FLAGS FILE.ll -o -`.
    pub fn compile(&self, ir: &str, flags: &[&str]) -> Result<String, String> {
        Ok(String::from_utf8_lossy(&self.run(ir, &[flags, &["-o", "-"]].concat())?).into_owned())
    }

    /// Runs `TOOL FLAGS FILE.ll`, and gives its standard output.
    pub fn run(&self, ir: &str, flags: &[&str]) -> Result<Vec<u8>, String> {
        self.try_run(ir, flags).map_err(|error| format!("{}: {error}", self.program))
    }

    fn try_run(&self, ir: &str, flags: &[&str]) -> std::io::Result<Vec<u8>> {
        let source = tempfile::Builder::new().suffix(".ll").tempfile()?;
        std::fs::write(&source, ir)?;
        let (output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let mut command = self.command();
        command.args(flags).arg(source.path());
        let mut child = command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(errors.try_clone()?).spawn()?;
        let Some(status) = child.wait_timeout(TIME_LIMIT)? else {
            child.kill()?;
            child.wait()?;
            return Err(std::io::Error::other(format!("not finished after {TIME_LIMIT:?}")));
        };
        let (mut written, mut bytes) = (if status.success() { output } else { errors }, Vec::new());
        written.rewind()?;
        written.read_to_end(&mut bytes)?;
        if !status.success() {
            let message = String::from_utf8_lossy(&bytes);
            return Err(std::io::Error::other(format!("{} ({status})", message.lines().next().unwrap_or_default())));
        }
        Ok(bytes)
    }
}
