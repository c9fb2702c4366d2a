//! The text of every file read, in one space of offsets.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::Folder;

/// A range of offsets into [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }
}

/// A place in a file, for people.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// The file, as it was found.
    pub path: PathBuf,
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
}

impl std::fmt::Display for Position {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.path.display(), self.line, self.column)
    }
}

#[derive(Clone)]
pub struct File {
    pub path: PathBuf,
    pub text: Arc<String>,
    /// The offset of the first byte.
    pub base: u32,
    /// False for text that the caller passed in.
    pub on_disk: bool,
    /// Nothing for the root.
    pub inclusion: Option<Inclusion>,
    line_starts: OnceLock<Vec<u32>>,
}

/// How a file was first reached.
#[derive(Clone)]
pub struct Inclusion {
    /// The offset of the `include`.
    pub at: u32,
    pub name: String,
    pub folder: Folder,
}

impl File {
    pub fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text.as_bytes());
            std::iter::once(0).chain(breaks.map(|at| at as u32 + 1)).collect()
        })
    }

    /// The line, counted from 1, that holds `offset`.
    pub fn line(&self, offset: u32) -> usize {
        self.line_starts().partition_point(|&start| start <= offset - self.base)
    }
}

#[derive(Clone, Default)]
pub struct Sources {
    files: Vec<File>,
}

impl Sources {
    pub fn add(&mut self, path: PathBuf, text: Arc<String>, on_disk: bool, inclusion: Option<Inclusion>) -> &File {
        // The gap gives each file an offset of its own for its end.
        let base = self.files.last().map_or(0, |last| last.base + last.text.len() as u32 + 1);
        self.files.push(File { path, text, base, on_disk, inclusion, line_starts: OnceLock::new() });
        &self.files[self.files.len() - 1]
    }

    /// Adds files that another `Sources` has after these.
    pub fn extend(&mut self, files: Vec<File>) {
        self.files.extend(files);
    }

    pub fn files(&self) -> &[File] {
        &self.files
    }

    pub fn file_at(&self, offset: u32) -> &File {
        &self.files[self.files.partition_point(|file| file.base <= offset) - 1]
    }

    pub fn text(&self, span: Span) -> &str {
        let file = self.file_at(span.start);
        &file.text[(span.start - file.base) as usize..(span.end - file.base) as usize]
    }

    pub fn line_at(&self, offset: u32) -> &str {
        let file = self.file_at(offset);
        file.text[file.line_starts()[file.line(offset) - 1] as usize..].lines().next().unwrap_or_default()
    }

    pub fn position(&self, offset: u32) -> Position {
        let file = self.file_at(offset);
        let line = file.line(offset);
        let before = &file.text[file.line_starts()[line - 1] as usize..(offset - file.base) as usize];
        Position { path: file.path.clone(), line, column: before.chars().count() + 1 }
    }
}
