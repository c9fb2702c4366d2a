//! What an editor asks of a file and its includes, which may have errors.

mod complete;
mod cursor;
mod describe;
mod navigate;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use navigate::{Named, NamedKind};

use super::eval::Evaluator;
use super::index::Index;
use super::source::{File, Span};
use super::store::Store;
use super::syntax::{self, Parser};
use super::{Loader, Records, Unsaved, canonical, report};
use crate::Error;
use crate::diagnostic::Severity;

pub struct Analysis {
    /// Those that could be evaluated.
    pub records: Records,
    /// Errors and warnings. With an error of syntax there are no others, as they may only follow from it.
    pub problems: Error,
    index: Index,
    links: Vec<(Span, u32)>,
    /// The canonical path of each file.
    paths: Vec<PathBuf>,
}

/// A line and a column in UTF-16 units, both from 0.
pub type Point = (u32, u32);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub path: PathBuf,
    pub start: Point,
    pub end: Point,
}

impl Loader {
    pub(crate) fn analyze(mut self, path: &Path, unsaved: &Unsaved) -> Result<Analysis, Error> {
        self.unsaved = Some(unsaved.clone());
        let text = unsaved.text_of(path).map_or_else(|| syntax::read_file(path).map(Arc::new), Ok);
        self.evaluate(path, text, true, |(parser, evaluator)| Ok(Analysis::new(parser, evaluator)))
    }
}

/// A point past the end of its line, or of the text, stands for that end.
pub fn offset_in(text: &str, (line, column): Point) -> usize {
    let start: usize = text.split_inclusive('\n').take(line as usize).map(str::len).sum();
    let mut units = 0;
    let is_before = |letter: &char| {
        units += letter.len_utf16() as u32;
        units <= column
    };
    start
        + text[start..]
            .lines()
            .next()
            .unwrap_or_default()
            .chars()
            .take_while(is_before)
            .map(char::len_utf8)
            .sum::<usize>()
}

impl Analysis {
    fn new(parser: Parser, Evaluator { store, diagnostics, index, .. }: Evaluator) -> Analysis {
        let problems = report::render(&store, if parser.errors.is_empty() { &diagnostics } else { &parser.errors });
        let paths = store.sources.files().iter().map(|file| canonical(&file.path)).collect();
        let (links, tested_macros) = (parser.links, parser.tested_macros);
        let records = Records { store, warnings: Vec::new(), tokens: Vec::new(), tested_macros };
        Analysis { records, problems, index: index.unwrap_or_default(), links, paths }
    }

    fn store(&self) -> &Store {
        &self.records.store
    }

    pub fn error_count(&self) -> usize {
        self.problems.0.iter().filter(|problem| problem.severity == Severity::Error).count()
    }

    fn file(&self, path: &Path) -> Option<&File> {
        self.store().sources.files().get(self.paths.iter().position(|known| known == path)?)
    }

    fn path_at(&self, offset: u32) -> &Path {
        &self.paths[self.store().sources.files().partition_point(|file| file.base <= offset) - 1]
    }

    pub fn reads(&self, path: &Path) -> bool {
        self.file(path).is_some()
    }

    pub fn offset(&self, path: &Path, point: Point) -> Option<u32> {
        self.file(path).map(|file| file.base + offset_in(&file.text, point) as u32)
    }

    /// A span that runs on into an included file stops at the end of its own.
    pub fn place(&self, span: Span) -> Place {
        let file = self.store().sources.file_at(span.start);
        let point = |offset: u32| {
            let offset = offset.clamp(span.start, file.base + file.text.len() as u32);
            let line = file.line(offset) - 1;
            let before = &file.text[file.line_starts()[line] as usize..(offset - file.base) as usize];
            (line as u32, before.encode_utf16().count() as u32)
        };
        Place { path: self.path_at(span.start).into(), start: point(span.start), end: point(span.end) }
    }

    /// The name in each `include` of a file, and the file that it led to.
    pub fn links(&self, path: &Path) -> impl Iterator<Item = (Span, &Path)> {
        let own = self.links.iter().filter(move |(span, _)| self.path_at(span.start) == path);
        own.map(|&(span, base)| (span, self.path_at(base)))
    }

    /// The `include` in a file that leads to some text, directly or not.
    pub fn include_leading_to(&self, path: &Path, span: Span) -> Option<Span> {
        let includer = |offset| Some(self.store().sources.file_at(offset).inclusion.as_ref()?.at);
        let at =
            std::iter::successors(includer(span.start), |&at| includer(at)).find(|&at| self.path_at(at) == path)?;
        self.links.iter().map(|&(span, _)| span).find(|span| span.start == at)
    }
}
