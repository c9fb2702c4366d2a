//! Diagnostics that are rendered, and so need their sources no longer.

use std::fmt;

use annotate_snippets::renderer;

use crate::Diagnostic;
use crate::diagnostic::Severity;
use crate::lang::{Position, write_json_string};

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Rendered {
    pub severity: Severity,
    pub message: String,
    pub position: Option<Position>,
    /// The line of the root file that led to it.
    pub root_line: Option<usize>,
    pub plain: String,
    pub coloured: String,
}

/// Rendered diagnostics, ready to print. `{:#}` prints them in colour.
///
/// `Debug` gives the same text as `Display`, so it stays readable when a build script unwraps or returns it.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(pub(crate) Vec<Rendered>);

impl Error {
    /// For a problem that lies in no file.
    pub(crate) fn unlocated(Diagnostic { severity, message, notes, helps, .. }: Diagnostic) -> Self {
        let notes = notes.iter().map(|note| format!("\n  = note: {note}"));
        let rest: String = notes.chain(helps.iter().map(|help| format!("\n  = help: {help}"))).collect();
        let (word, style) = match severity {
            Severity::Error => ("error", renderer::DEFAULT_ERROR_STYLE),
            Severity::Warning => ("warning", renderer::DEFAULT_WARNING_STYLE),
            Severity::Note => ("note", renderer::DEFAULT_NOTE_STYLE),
        };
        let [plain, coloured] =
            [word, &format!("{style}{word}{style:#}")].map(|word| format!("{word}: {message}{rest}"));
        Self(vec![Rendered { severity, message, position: None, root_line: None, plain, coloured }])
    }

    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self::unlocated(Diagnostic::error(message.to_string()))
    }

    /// One object a line, with the keys that `tdllc` gives, and the whole text as `rendered`.
    pub(crate) fn to_json_lines(&self) -> String {
        let quoted = |text: &str| {
            let mut json = String::new();
            write_json_string(&mut json, text);
            json
        };
        let object = |Rendered { severity, message, position, plain, .. }: &Rendered| {
            let [column, file, line] = position.as_ref().map_or(["null"; 3].map(String::from), |position| {
                [position.column.to_string(), quoted(&position.path.to_string_lossy()), position.line.to_string()]
            });
            let [message, rendered, severity] =
                [message, plain, &format!("{severity:?}").to_lowercase()].map(|text| quoted(text));
            format!(
                r#"{{"column":{column},"file":{file},"line":{line},"message":{message},"rendered":{rendered},"severity":{severity}}}"#
            )
        };
        self.0.iter().map(object).collect::<Vec<_>>().join("\n")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let texts: Vec<&str> =
            self.0.iter().map(|one| if f.alternate() { &*one.coloured } else { &one.plain }).collect();
        f.write_str(&texts.join("\n\n"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The caller has already written something like "Error: " on this line.
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Error {}
