//! The bounds that turn runaway input into an error. `docs/limits.md` lists them.

use crate::Diagnostic;

#[derive(Clone, Copy)]
pub struct Limit {
    pub most: usize,
    what: &'static str,
}

impl Limit {
    pub fn exceeded(self) -> Diagnostic {
        Diagnostic::error(format!("more than {} {}", self.most, self.what)).note("this is a fixed limit of tdgen")
    }
}

pub const SOURCE_BYTES: Limit = Limit { most: 1 << 28, what: "bytes of source text" };
pub const INCLUDE_DEPTH: Limit = Limit { most: 100, what: "nested includes" };
pub const INCLUDES: Limit = Limit { most: 1 << 16, what: "includes" };
pub const NESTING: Limit = Limit { most: 256, what: "nested brackets or statements" };
pub const INSTANCE_DEPTH: Limit = Limit { most: 2_000, what: "nested class instances" };
pub const EVALUATION_DEPTH: Limit = Limit { most: 20_000, what: "nested evaluations" };
pub const VALUE_DEPTH: Limit = Limit { most: 1_000, what: "levels in one value" };
pub const VALUE_SIZE: Limit = Limit { most: 1 << 26, what: "parts and characters in one value" };
pub const LIST_LENGTH: Limit = Limit { most: 1 << 20, what: "elements in one list or range" };
pub const STRING_BYTES: Limit = Limit { most: 1 << 24, what: "bytes in one string" };
pub const BITS_WIDTH: Limit = Limit { most: 1 << 16, what: "bits in one value" };
pub const MEMBERS: Limit = Limit { most: 4_096, what: "fields, template arguments or superclasses in one record" };
pub const RECORDS: Limit = Limit { most: 1 << 21, what: "records" };
pub const LOOP_TURNS: Limit = Limit { most: 1 << 25, what: "turns of loops and list operators" };
pub const STEPS: Limit = Limit { most: 1 << 28, what: "steps of evaluation" };
pub const STORAGE_BYTES: Limit = Limit { most: 1 << 30, what: "bytes of values and fields" };

/// Errors reported before the run stops.
pub const ERRORS: usize = 20;
/// For an editor it goes on in silence, as what lies past a mistake should still be found.
pub const EDITOR_ERRORS: usize = 1_000;

/// Warnings and `dump` notes kept in one run.
pub const WARNINGS: usize = 10_000;

/// Room for `EVALUATION_DEPTH` in an unoptimized build. Only the pages that are used cost memory.
pub const STACK_BYTES: usize = 256 << 20;
