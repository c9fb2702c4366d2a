//! Errors, as the phases raise them and as users see them.

use std::any::Any;
use std::fmt;

use anstyle::{AnsiColor, Style};

/// An offset into the inputs, laid end to end.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub(crate) struct Position(pub u32);

/// An error whose line and column have not been worked out yet.
#[derive(Debug)]
pub(crate) struct Fault(pub Box<(Position, String)>);

pub(crate) type Result<T> = std::result::Result<T, Fault>;

impl Position {
    #[cold]
    pub fn fault(self, message: impl Into<String>) -> Fault {
        Fault(Box::new((self, message.into())))
    }

    #[cold]
    pub fn fail<T>(self, message: impl Into<String>) -> Result<T> {
        Err(self.fault(message))
    }
}

/// Why a compilation failed. The alternate format, `{:#}`, has a terminal's colours.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Diagnostic {
    /// The cause, without the place.
    pub message: String,
    /// The input concerned. An error in the options has none.
    pub file: Option<String>,
    /// Absent for an input that is not text.
    pub location: Option<Location>,
}

/// A place in a text input.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Location {
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in characters.
    pub column: usize,
    /// The line, or the part of a long line around the column.
    pub excerpt: String,
    /// How many characters of the excerpt lie before the column.
    pub caret: usize,
}

impl Diagnostic {
    /// An error that concerns no input.
    pub fn new(message: impl Into<String>) -> Diagnostic {
        Diagnostic { message: message.into(), file: None, location: None }
    }

    /// Describes a panic of the compiler, for an interface that must not unwind.
    pub fn from_panic(panic: Box<dyn Any + Send>) -> Diagnostic {
        let reason = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
        Diagnostic::new(format!("a fault in the compiler: {}", reason.unwrap_or("unknown")))
    }
}

impl Location {
    pub(crate) fn in_text(text: &[u8], offset: usize) -> Location {
        const CONTEXT: usize = 100;
        let (before, after) = text.split_at(offset.min(text.len()));
        let start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        let end = memchr::memchr2(b'\n', b'\r', after).unwrap_or(after.len());
        let [left, right] = [&before[start..], &after[..end]].map(String::from_utf8_lossy);
        let column = left.chars().count();
        let shown = left.chars().skip(column.saturating_sub(CONTEXT)).chain(right.chars().take(CONTEXT));
        Location {
            line: memchr::memchr_iter(b'\n', before).count() + 1,
            column: column + 1,
            excerpt: shown.map(|c| if c.is_control() { ' ' } else { c }).collect(),
            caret: column.min(CONTEXT),
        }
    }
}

/// A doubt about the input that did not stop the work.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Warning(pub Diagnostic);

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.write("warning", AnsiColor::Yellow, f)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write("error", AnsiColor::Red, f)
    }
}

impl Diagnostic {
    fn write(&self, severity: &str, colour: AnsiColor, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let style = if f.alternate() { colour.on_default().bold() } else { Style::new() };
        let (severity, message) = (format!("{style}{severity}{style:#}"), &self.message);
        match (&self.file, &self.location) {
            (Some(file), Some(Location { line, column, excerpt, caret })) => {
                write!(f, "{file}:{line}:{column}: {severity}: {message}\n{excerpt}\n{:caret$}{style}^{style:#}", "")
            }
            (Some(file), None) => write!(f, "{file}: {severity}: {message}"),
            (None, _) => write!(f, "{severity}: {message}"),
        }
    }
}

impl std::error::Error for Diagnostic {}

/// Names and tokens from the input, for messages. What cannot be seen, such as a no-break space, is escaped.
pub(crate) fn show(bytes: &[u8]) -> String {
    let visible = |c: char| if matches!(c, ' '..='~') { c.to_string() } else { c.escape_debug().to_string() };
    String::from_utf8_lossy(&bytes[..bytes.len().min(200)]).chars().map(visible).collect()
}
