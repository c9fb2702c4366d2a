//! `@FILE` arguments, with the quoting of LLVM's tools.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::system;

const DEEPEST: usize = 100;
/// Files that name each other twice would double at each level.
const MOST_FILES: usize = 1 << 16;
const MOST_BYTES: usize = 1 << 26;

/// Replaces each `@FILE` by the words in that file, which may name others, and also gives the files that it read. An
/// argument that names no file stays as it is.
pub fn expand_response_files(arguments: Vec<OsString>) -> Result<(Vec<OsString>, Vec<PathBuf>), String> {
    let mut expansion = Expansion::default();
    expansion.add(arguments, 0)?;
    Ok((expansion.arguments, expansion.files))
}

#[derive(Default)]
struct Expansion {
    arguments: Vec<OsString>,
    files: Vec<PathBuf>,
    bytes: usize,
}

impl Expansion {
    fn add(&mut self, arguments: Vec<OsString>, depth: usize) -> Result<(), String> {
        for argument in arguments {
            let name = argument.as_encoded_bytes().strip_prefix(b"@").map(|name| system::from_bytes(name.into()));
            let Some(path) = name.map(PathBuf::from).filter(|path| path.exists()) else {
                self.arguments.push(argument);
                continue;
            };
            let text = self.read(&path, depth).map_err(|why| format!("cannot read @{}: {why}", path.display()))?;
            self.files.push(path);
            self.add(words(&text), depth + 1)?;
        }
        Ok(())
    }

    fn read(&mut self, path: &Path, depth: usize) -> io::Result<Vec<u8>> {
        if depth == DEEPEST {
            return Err(io::Error::other(format!("it names itself, or is nested in {DEEPEST} other response files")));
        }
        let mut bytes = Vec::new();
        self.bytes += File::open(path)?.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        if self.bytes > MOST_BYTES || self.files.len() == MOST_FILES {
            return Err(io::Error::other(format!("the limits are {MOST_FILES} response files and {MOST_BYTES} bytes")));
        }
        match bytes.as_slice() {
            [0xEF, 0xBB, 0xBF, rest @ ..] => Ok(rest.into()),
            [0xFF, 0xFE, rest @ ..] => from_utf16(rest, u16::from_le_bytes),
            [0xFE, 0xFF, rest @ ..] => from_utf16(rest, u16::from_be_bytes),
            _ => Ok(bytes),
        }
    }
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> io::Result<Vec<u8>> {
    let (pairs, odd) = bytes.as_chunks();
    let text = String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>());
    text.ok().filter(|_| odd.is_empty()).map(String::into_bytes).ok_or_else(|| io::Error::other("it is not UTF-16"))
}

/// Unlike a shell, LLVM has no comments and no empty words, and a backslash escapes within either kind of quotes.
fn words(text: &[u8]) -> Vec<OsString> {
    let (mut words, mut word) = (Vec::new(), Vec::new());
    let mut quote = None;
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        match (byte, quote) {
            (b'\\', _) => word.push(bytes.next().unwrap_or(byte)),
            (_, Some(open)) if byte == open => quote = None,
            (b'"' | b'\'', None) => quote = Some(byte),
            (b' ' | b'\t' | b'\r' | b'\n', None) if word.is_empty() => {}
            (b' ' | b'\t' | b'\r' | b'\n', None) => words.push(std::mem::take(&mut word)),
            _ => word.push(byte),
        }
    }
    words.extend((!word.is_empty()).then_some(word));
    words.into_iter().map(system::from_bytes).collect()
}
