//! The entry point: options in, [`Records`] out.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bumpalo::Bump;

use super::eval::{Evaluator, Recursion};
use super::limits::{ERRORS, STACK_BYTES};
use super::source::Sources;
use super::store::Store;
use super::syntax::{self, Parser, Preprocessor};
use super::{Records, report};
use crate::diagnostic::Severity;
use crate::{Diagnostic, Error};

/// Reads and evaluates `.td` files.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Loader {
    include_dirs: Vec<PathBuf>,
    macros: Vec<String>,
    allow_unused_template_args: bool,
}

impl Loader {
    /// A loader with no include directories and no macros.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a directory to search for included files, like `-I`. The working directory is searched first.
    pub fn include_dir(mut self, dir: impl Into<PathBuf>) -> Self {
        self.include_dirs.push(dir.into());
        self
    }

    /// Defines a macro for `#ifdef`, like `-D`.
    pub fn define(mut self, name: impl Into<String>) -> Self {
        self.macros.push(name.into());
        self
    }

    /// Leaves unused template arguments out of [`Records::warnings`].
    pub fn allow_unused_template_args(mut self) -> Self {
        self.allow_unused_template_args = true;
        self
    }

    /// Evaluates the file at `path`.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Records, Error> {
        self.evaluate(path.as_ref(), syntax::read_file(path.as_ref()), true)
    }

    /// Evaluates `text`, which messages call `name`.
    pub fn load_str(&self, name: impl AsRef<Path>, text: &str) -> Result<Records, Error> {
        self.load_reader(name, text.as_bytes())
    }

    /// Evaluates the text that `reader` gives, which messages call `name`.
    pub fn load_reader(&self, name: impl AsRef<Path>, reader: impl Read) -> Result<Records, Error> {
        self.evaluate(name.as_ref(), syntax::read_source(reader, 0), false)
    }

    fn evaluate(&self, path: &Path, text: io::Result<String>, on_disk: bool) -> Result<Records, Error> {
        if let Some(name) = self.macros.iter().find(|name| !syntax::is_macro_name(name)) {
            return Err(Error::new(format_args!("`{name}` is not a valid macro name")));
        }
        let text = Arc::new(text.map_err(|why| Error::new(format_args!("cannot read `{}`: {why}", path.display())))?);
        let attempt = |recursion| {
            let mut store = Store::new(Sources::default(), syntax::symbols());
            let root = store.sources.add(path.to_owned(), text.clone(), on_disk);
            let parser = Parser::new(Preprocessor::new(root, &self.include_dirs, &self.macros));
            run(parser, Evaluator::new(store, !self.allow_unused_template_args, recursion))
        };
        let work = || {
            let eager = Some(attempt(Recursion::Eager)).filter(|evaluator| evaluator.recursion != Recursion::RanAway);
            finish(eager.unwrap_or_else(|| attempt(Recursion::Lazy)))
        };
        // The limits on depth are stated in levels, so they need a stack of known size.
        std::thread::scope(|scope| {
            let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
            let worker = worker.map_err(|why| Error::new(format_args!("cannot start a thread: {why}")))?;
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}

fn run(mut parser: Parser, mut evaluator: Evaluator) -> Evaluator {
    let mut arena = Bump::new();
    while !evaluator.halted() {
        let Some(statements) = parser.batch(&arena, &mut evaluator.store.sources, &mut evaluator.store.symbols) else {
            break;
        };
        statements.iter().for_each(|statement| evaluator.statement(statement));
        arena.reset();
    }
    evaluator.diagnostics.append(&mut parser.errors);
    evaluator
}

fn finish(Evaluator { store, mut diagnostics, .. }: Evaluator) -> Result<Records, Error> {
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count();
    if errors == 0 {
        return Ok(Records::new(store, diagnostics));
    }
    diagnostics.retain(|diagnostic| diagnostic.severity != Severity::Warning);
    if errors >= ERRORS {
        diagnostics.push(Diagnostic::new(Severity::Note, format!("stopped after {errors} errors")));
    }
    Err(report::render(&store, &diagnostics))
}
