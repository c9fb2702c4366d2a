//! Errors and warnings on standard error: as text, in colour on a terminal, or as JSON.

use std::ffi::OsString;
use std::io::Write;

use serde_json::json;

use crate::support::diagnostic::{Diagnostic, Warning};

pub const JSON_FLAG: &str = "json-diagnostics";

#[derive(Clone, Copy)]
pub struct Reporter {
    as_json: bool,
}

impl Reporter {
    /// Looks ahead, so that a mistake in an earlier flag is reported as asked too.
    pub fn for_arguments(arguments: &[OsString]) -> Reporter {
        let mut flags = arguments.iter().filter_map(|argument| argument.to_str()?.strip_prefix('-'));
        Reporter { as_json: flags.any(|flag| flag.trim_start_matches('-') == JSON_FLAG) }
    }

    pub fn error(self, error: &Diagnostic) {
        self.report("error", error, error);
    }

    pub fn warning(self, warning: &Warning) {
        self.report("warning", &warning.0, warning);
    }

    pub fn of_rules(self, found: &tdgen::Error) {
        _ = writeln!(anstream::stderr(), "{}", if self.as_json { found.to_json_lines() } else { format!("{found:#}") });
    }

    fn report(self, severity: &str, diagnostic: &Diagnostic, text: &dyn std::fmt::Display) {
        let Diagnostic { message, file, location } = diagnostic;
        let line = if self.as_json {
            let (line, column) = location.as_ref().map(|location| (location.line, location.column)).unzip();
            json!({ "severity": severity, "message": message, "file": file, "line": line, "column": column })
                .to_string()
        } else {
            format!("{}{text:#}", if file.is_some() { "" } else { "tdllc: " })
        };
        // If standard error is closed, the status is all that can be said.
        _ = writeln!(anstream::stderr(), "{line}");
    }
}
