//! Z3, as a child process that is started when it is first needed.

use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use super::smtlib::{declarations, expression};
use super::terms::{Substitution, Term, Terms};

/// Z3's resource units in one unit of effort. They count steps, so a verdict does not depend on the machine's load.
const STEPS_PER_EFFORT: u64 = 1_000_000;
/// In case Z3 fails to count. It is a hundred times what the steps take.
const MILLISECONDS_PER_EFFORT: u64 = 30_000;
const MEGABYTES: u32 = 4096;
const END_OF_REPLY: &str = "end of reply";

pub enum Answer {
    /// With a constant for each variable.
    Satisfiable(Substitution),
    Unsatisfiable,
    Unknown,
}

pub struct Solver<'a> {
    program: &'a Path,
    process: Option<Process>,
}

struct Process {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Process {
    fn start(program: &Path) -> io::Result<Process> {
        let mut command = Command::new(program);
        command.args(["-in", "-smt2", &format!("-memory:{MEGABYTES}")]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        Ok(Process { child, input, output: BufReader::new(output) })
    }

    fn ask(&mut self, commands: &str) -> io::Result<String> {
        self.input.write_all(format!("{commands}\n(echo \"{END_OF_REPLY}\")\n").as_bytes())?;
        let mut reply = String::new();
        loop {
            if self.output.read_line(&mut reply)? == 0 {
                return Err(io::Error::other(format!("it stopped {}", reply.trim())));
            }
            if let Some(reply) = reply.trim_end().strip_suffix(END_OF_REPLY) {
                return Ok(reply.trim().to_owned());
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It may have ended already.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl<'a> Solver<'a> {
    pub fn new(program: &'a Path) -> Self {
        Solver { program, process: None }
    }

    pub fn version(&mut self) -> io::Result<String> {
        self.ask("(get-info :version)")
    }

    /// Looks for values of the variables that make a condition true.
    pub fn solve(&mut self, terms: &mut Terms, condition: Term, effort: u32) -> io::Result<Answer> {
        if terms.value(condition) == Some(0) {
            return Ok(Answer::Unsatisfiable);
        }
        if effort == 0 {
            return Ok(Answer::Unknown);
        }
        let [steps, milliseconds] =
            [STEPS_PER_EFFORT, MILLISECONDS_PER_EFFORT].map(|unit| (unit * u64::from(effort)).min(u32::MAX.into()));
        let (declarations, expression) = (declarations(terms, condition), expression(terms, condition));
        let limits = format!("(set-option :rlimit {steps}) (set-option :timeout {milliseconds})");
        let reply = self.ask(&format!("(reset) {declarations} (assert (= #b1 {expression})) {limits} (check-sat)"));
        // The steps left over must not limit what is asked next.
        let unlimited = "(set-option :rlimit 0)";
        match reply {
            Ok(reply) if reply == "unsat" => self.ask(unlimited).map(|_| Answer::Unsatisfiable),
            Ok(reply) if reply == "sat" => {
                self.ask(unlimited)?;
                self.model(terms, condition).map(Answer::Satisfiable)
            }
            Ok(reply) if reply == "unknown" || is_exhaustion(&reply) => Ok(self.give_up()),
            Err(error) if is_exhaustion(&error.to_string()) => Ok(self.give_up()),
            Ok(reply) => Err(unexpected(&reply)),
            Err(error) => Err(error),
        }
    }

    /// The value of a term that has no variables, unless the logic leaves it open.
    pub fn evaluate(&mut self, terms: &Terms, term: Term) -> io::Result<Option<u128>> {
        if let Some(value) = terms.value(term) {
            return Ok(Some(value));
        }
        if !declarations(terms, term).is_empty() {
            return Ok(None);
        }
        match self.ask(&format!("(simplify {})", expression(terms, term)))? {
            reply if reply.starts_with("(error") => Err(unexpected(&reply)),
            reply => Ok(literal(&reply)),
        }
    }

    fn model(&mut self, terms: &mut Terms, condition: Term) -> io::Result<Substitution> {
        let mut model = Substitution::default();
        for variable in terms.variables(condition) {
            let reply = self.ask(&format!("(eval {variable} :completion true)"))?;
            let value = literal(&reply).ok_or_else(|| unexpected(&reply))?;
            model.insert(variable, terms.constant(terms.width(variable), value));
        }
        Ok(model)
    }

    /// A process that was interrupted is not trusted with the next question.
    fn give_up(&mut self) -> Answer {
        self.process = None;
        Answer::Unknown
    }

    fn ask(&mut self, commands: &str) -> io::Result<String> {
        let process = match &mut self.process {
            Some(process) => process,
            none => none.insert(Process::start(self.program)?),
        };
        process.ask(commands)
    }
}

fn is_exhaustion(reply: &str) -> bool {
    ["resource limit", "canceled", "out of memory", "timeout"].iter().any(|words| reply.contains(words))
}

fn unexpected(reply: &str) -> io::Error {
    io::Error::other(format!("it answered {}", reply.lines().next().unwrap_or("nothing")))
}

fn literal(text: &str) -> Option<u128> {
    let digits = |prefix, radix| u128::from_str_radix(text.strip_prefix(prefix)?, radix).ok();
    digits("#x", 16).or_else(|| digits("#b", 2))
}
