//! The entry point: options in, [`Records`] out.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::thread::{self, Scope, ScopedJoinHandle};

use bumpalo::Bump;

use super::eval::{Evaluator, Options, Recursion};
use super::limits::{ERRORS, STACK_BYTES};
use super::source::Sources;
use super::store::Store;
use super::syntax::{self, Parser, Preprocessor, Recognizer};
use super::{Folder, Records, Unsaved, report};
use crate::diagnostic::Severity;
use crate::{Diagnostic, Error};

/// How far the recognizer may run ahead of the evaluator.
const BATCHES_AHEAD: usize = 8;

/// Reads and evaluates `.td` files.
#[derive(Clone, Debug)]
#[must_use]
pub struct Loader {
    folders: Vec<Folder>,
    macros: Vec<String>,
    allow_unused_template_args: bool,
    keeps_writing: bool,
    owns_process: bool,
    /// Set for an editor.
    pub(super) unsaved: Option<Unsaved>,
}

impl Default for Loader {
    fn default() -> Self {
        Self::searching(vec![Folder::OnDisk(PathBuf::new())])
    }
}

impl Loader {
    /// A loader with no include directories and no macros.
    pub fn new() -> Self {
        Self::default()
    }

    /// A loader that looks for includes in just these places.
    pub(crate) fn searching(folders: Vec<Folder>) -> Self {
        Self {
            folders,
            macros: Vec::new(),
            allow_unused_template_args: false,
            keeps_writing: false,
            owns_process: false,
            unsaved: None,
        }
    }

    pub(crate) fn then_searching(mut self, folder: Folder) -> Self {
        self.folders.push(folder);
        self
    }

    /// Keeps the statements, and the arguments that each def's classes were given.
    pub(crate) fn keep_writing(mut self) -> Self {
        self.keeps_writing = true;
        self
    }

    /// The process loads one file and ends, so its heap may be tuned.
    pub(crate) fn own_process(mut self) -> Self {
        self.owns_process = true;
        self
    }

    /// Adds a directory to search for included files, like `-I`. The working directory is searched first.
    pub fn include_dir(self, dir: impl Into<PathBuf>) -> Self {
        self.then_searching(Folder::OnDisk(dir.into()))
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
        self.evaluate(path.as_ref(), syntax::read_file(path.as_ref()).map(Arc::new), true, finish)
    }

    /// Evaluates `text`, which messages call `name`.
    pub fn load_str(&self, name: impl AsRef<Path>, text: &str) -> Result<Records, Error> {
        self.load_reader(name, text.as_bytes())
    }

    /// Evaluates the text that `reader` gives, which messages call `name`.
    pub fn load_reader(&self, name: impl AsRef<Path>, reader: impl Read) -> Result<Records, Error> {
        self.evaluate(name.as_ref(), syntax::read_source(reader, 0).map(Arc::new), false, finish)
    }

    pub(super) fn evaluate<T: Send>(
        &self,
        path: &Path,
        text: io::Result<Arc<String>>,
        on_disk: bool,
        finish: fn((Parser, Evaluator)) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if let Some(name) = self.macros.iter().find(|name| !syntax::is_macro_name(name)) {
            return Err(Error::new(format_args!("`{name}` is not a valid macro name")));
        }
        let text = text.map_err(|why| Error::new(format_args!("cannot read `{}`: {why}", path.display())))?;
        let (unsaved, is_for_editor) = (self.unsaved.clone().unwrap_or_default(), self.unsaved.is_some());
        let attempt = |recursion| {
            let mut sources = Sources::default();
            let root = sources.add(path.to_owned(), text.clone(), on_disk, None);
            let preprocessor = Preprocessor::new(root, &self.folders, &unsaved, &self.macros);
            let store = Store::new(sources.clone(), syntax::symbols());
            let (warn_unused_parameters, keep_arguments) = (!self.allow_unused_template_args, self.keeps_writing);
            run(
                Recognizer::new(preprocessor, sources, is_for_editor),
                Parser::new(self.keeps_writing, is_for_editor),
                Evaluator::new(store, Options { warn_unused_parameters, keep_arguments, is_for_editor }, recursion),
            )
        };
        let work = || {
            if self.owns_process {
                tdgen_files::use_huge_pages();
            }
            let eager =
                Some(attempt(Recursion::Eager)?).filter(|(_, evaluator)| evaluator.recursion != Recursion::RanAway);
            finish(eager.map_or_else(|| attempt(Recursion::Lazy), Ok)?)
        };
        thread::scope(|scope| join(spawn(scope, work)?))
    }
}

/// The limits on depth are stated in levels, so they need a stack of known size.
fn spawn<'s, T: Send + 's>(
    scope: &'s Scope<'s, '_>,
    work: impl FnOnce() -> T + Send + 's,
) -> Result<ScopedJoinHandle<'s, T>, Error> {
    let started = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
    started.map_err(|why| Error::new(format_args!("cannot start a thread: {why}")))
}

fn join<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn run(mut recognizer: Recognizer, mut parser: Parser, mut evaluator: Evaluator) -> Result<(Parser, Evaluator), Error> {
    thread::scope(|scope| {
        let (sender, batches) = mpsc::sync_channel(BATCHES_AHEAD);
        let ahead = spawn(scope, move || {
            while recognizer.batch().is_some_and(|batch| sender.send(batch).is_ok()) {}
            recognizer
        })?;
        let mut arena = Bump::new();
        for batch in batches {
            let Store { sources, symbols, .. } = &mut evaluator.store;
            parser
                .statements(batch, &arena, sources, symbols)
                .iter()
                .for_each(|statement| evaluator.statement(statement));
            arena.reset();
            if evaluator.halted() || parser.errors.len() >= ERRORS {
                break;
            }
        }
        // After a halt, the links may lead to files that the evaluator has not reached.
        let Recognizer { preprocessor, sources, .. } = join(ahead);
        (parser.links, parser.tested_macros, evaluator.store.sources) =
            (preprocessor.links, preprocessor.tested, sources);
        Ok((parser, evaluator))
    })
}

fn finish((parser, Evaluator { store, mut diagnostics, .. }): (Parser, Evaluator)) -> Result<Records, Error> {
    diagnostics.extend(parser.errors);
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count();
    if errors == 0 {
        let (tokens, tested_macros) = (parser.kept.unwrap_or_default(), parser.tested_macros);
        return Ok(Records { store, warnings: diagnostics, tokens, tested_macros });
    }
    diagnostics.retain(|diagnostic| diagnostic.severity != Severity::Warning);
    if errors >= ERRORS {
        diagnostics.push(Diagnostic::new(Severity::Note, format!("stopped after {errors} errors")));
    }
    Err(report::render(&store, &diagnostics))
}
