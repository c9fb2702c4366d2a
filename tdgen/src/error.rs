//! Diagnostics that are rendered, and so need their sources no longer.

use std::fmt;

use annotate_snippets::renderer;
use serde::{Deserialize, Serialize};

use crate::Diagnostic;
use crate::diagnostic::Severity;
use crate::lang::{Position, Span, write_json_string};

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Rendered {
    pub severity: Severity,
    pub message: String,
    pub position: Option<Position>,
    /// The line of the root file that led to it.
    pub root_line: Option<usize>,
    /// Each place that it shows and the words beside it, the primary one first.
    pub marks: Vec<(Span, String)>,
    /// The line at `position`.
    pub excerpt: String,
    /// Its notes and helps, each on a new line.
    pub advice: String,
    pub plain: String,
    pub coloured: String,
}

/// Rendered diagnostics, ready to print. `{:#}` prints them in colour.
///
/// `Debug` gives the same text as `Display`, so it stays readable when a build script unwraps or returns it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error(pub(crate) Vec<Rendered>);

/// A diagnostic with only its first place.
pub struct Summary<'e> {
    /// The headline, and then a line for each note.
    pub message: String,
    /// Where it lies, if in a file.
    pub position: Option<&'e Position>,
    /// That line.
    pub excerpt: &'e str,
}

impl Error {
    /// For a problem that lies in no file.
    pub(crate) fn unlocated(diagnostic: Diagnostic) -> Self {
        let (advice, Diagnostic { severity, message, .. }) = (diagnostic.advice(), diagnostic);
        let (word, style) = match severity {
            Severity::Error => ("error", renderer::DEFAULT_ERROR_STYLE),
            Severity::Warning => ("warning", renderer::DEFAULT_WARNING_STYLE),
            Severity::Note => ("note", renderer::DEFAULT_NOTE_STYLE),
        };
        let [plain, coloured] =
            [word, &format!("{style}{word}{style:#}")].map(|word| format!("{word}: {message}{advice}"));
        Self(vec![Rendered {
            severity,
            message,
            position: None,
            root_line: None,
            marks: Vec::new(),
            excerpt: String::new(),
            advice,
            plain,
            coloured,
        }])
    }

    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self::unlocated(Diagnostic::error(message.to_string()))
    }

    /// Each diagnostic in brief.
    pub fn summaries(&self) -> impl Iterator<Item = Summary<'_>> {
        self.0.iter().map(|Rendered { message, advice, position, excerpt, .. }| Summary {
            message: format!("{message}{advice}"),
            position: position.as_ref(),
            excerpt,
        })
    }

    /// One object a line, with the keys that `tdllc` gives, and the whole text as `rendered`.
    pub fn to_json_lines(&self) -> String {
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
