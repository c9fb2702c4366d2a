//! The target files of each release, since a user's copy does not say what it was before the edits.

use std::io::{self, Read};
use std::path::PathBuf;

use crate::lang::Folder;

/// A folder for each release. `tools/check-released-targets.sh` compares it with the history, and can write it anew.
const ARCHIVE: &[u8] = include_bytes!("releases.tar.xz");

pub struct Release {
    /// As messages call it.
    pub name: String,
    pub files: Folder,
}

pub fn releases() -> Vec<Release> {
    let files = unpack().expect("the archive is sound");
    let release = |files: &[(String, PathBuf, String)]| Release {
        name: format!("release {}", files[0].0),
        files: Folder::of_files(files.iter().map(|(_, name, text)| (name, text))),
    };
    files.chunk_by(|one, next| one.0 == next.0).map(release).collect()
}

/// The release, name and text of each file.
fn unpack() -> io::Result<Vec<(String, PathBuf, String)>> {
    let (mut bytes, mut files) = (Vec::new(), Vec::new());
    lzma_rs::xz_decompress(&mut { ARCHIVE }, &mut bytes).map_err(io::Error::other)?;
    for entry in tar::Archive::new(bytes.as_slice()).entries()? {
        let (mut entry, mut text) = (entry?, String::new());
        entry.read_to_string(&mut text)?;
        if let Some((release, name)) = entry.path()?.to_string_lossy().split_once('/') {
            files.push((release.to_owned(), name.into(), text));
        }
    }
    Ok(files)
}
