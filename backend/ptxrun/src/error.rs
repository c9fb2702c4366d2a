//! Errors, and the macros that return one.

use std::fmt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a module did not load or a kernel did not finish.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    /// The line of the PTX text, from 1.
    pub line: Option<u32>,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The text is not valid PTX, or a request does not fit the module.
    Invalid,
    /// The interpreter does not implement the instruction with this name.
    UnknownInstruction(String),
    /// The kernel did something that a GPU traps on or leaves undefined.
    Trap,
    /// The kernel ran past [`Launch::step_limit`](crate::Launch::step_limit).
    StepLimit,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, line: None, message: message.into() }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn trap(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Trap, message)
    }

    /// Sets the line, unless a more precise one is known.
    pub(crate) fn at(mut self, line: u32) -> Self {
        self.line.get_or_insert(line);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

macro_rules! invalid {
    ($($format:tt)*) => { return Err($crate::Error::invalid(format!($($format)*))) };
}
macro_rules! trap {
    ($($format:tt)*) => { return Err($crate::Error::trap(format!($($format)*))) };
}
pub(crate) use {invalid, trap};
