//! Output that appears whole or not at all.
//!
//! It is written to a file without a name, which no failure or signal can leave behind, and then takes the old file's
//! place. Where that is impossible, or would cut the old file off from its owner or its other names, the old file is
//! overwritten once the output is complete.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crate::{STANDARD, system};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Output that is written, but not yet under its name. Dropping it leaves everything as it was.
#[must_use]
pub struct Staged(State);

enum State {
    /// It went to a stream or a device.
    Sent,
    Unnamed {
        file: File,
        path: PathBuf,
        old: Option<File>,
    },
    InMemory {
        bytes: Vec<u8>,
        old: File,
    },
}

/// Has `write` produce what `path` is to hold, unless `path` is one of `inputs`. `-` is the standard stream.
pub fn stage<'a>(
    path: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<Staged> {
    let is_standard = path == Path::new(STANDARD);
    let existing = if is_standard { system::metadata_of(io::stdout()) } else { fs::metadata(path) }.ok();
    if let Some(existing) = existing.as_ref().filter(|existing| existing.is_file()) {
        refuse_inputs(path, existing, inputs)?;
    }
    if is_standard {
        return send(io::stdout().lock(), write);
    }
    match follow_links(path)? {
        End::OwnDescriptor(1) => send(io::stdout().lock(), write),
        End::OwnDescriptor(2) => send(io::stderr().lock(), write),
        End::Name(path) if existing.as_ref().is_none_or(Metadata::is_file) => {
            stage_file(path, existing, write).map(Staged)
        }
        _ => send(File::create(path)?, write),
    }
}

/// Whether two outputs would take each other's place.
pub fn is_same_output(first: &Path, second: &Path) -> bool {
    let place = |path| match follow_links(path) {
        Ok(End::Name(path)) => Some((folder_of(&path).canonicalize().ok()?, path.file_name()?.to_owned())),
        _ => None,
    };
    match (fs::metadata(first), fs::metadata(second)) {
        _ if first == Path::new(STANDARD) || second == Path::new(STANDARD) => false,
        (Ok(one), Ok(other)) => one.is_file() && system::is_same_file((first, &one), (second, &other)),
        _ => place(first).is_some_and(|first| Some(first) == place(second)),
    }
}

fn refuse_inputs<'a>(path: &Path, existing: &Metadata, inputs: impl IntoIterator<Item = &'a Path>) -> io::Result<()> {
    for input in inputs {
        let is_standard = input == Path::new(STANDARD);
        let metadata = if is_standard { system::metadata_of(io::stdin()) } else { fs::metadata(input) };
        if metadata.is_ok_and(|metadata| system::is_same_file((path, existing), (input, &metadata))) {
            let name = if is_standard { "standard input".into() } else { format!("the input {}", input.display()) };
            return Err(io::Error::other(format!("it is the same file as {name}")));
        }
    }
    Ok(())
}

/// Where a chain of symbolic links ends.
enum End {
    /// The file need not exist.
    Name(PathBuf),
    /// An open file, as `/dev/stdout` is. Whoever holds it would not see a new file under its name.
    OwnDescriptor(u32),
    OtherDescriptor,
}

fn follow_links(path: &Path) -> io::Result<End> {
    let mut path = path.to_owned();
    for _ in 0..=MOST_LINKS {
        let folder = folder_of(&path);
        if let Some(number) = path.file_name().and_then(|name| name.to_str()?.parse().ok()) {
            let real = folder.canonicalize()?;
            if Path::new("/dev/fd").canonicalize().is_ok_and(|own| own == real) {
                return Ok(End::OwnDescriptor(number));
            } else if real.starts_with("/proc") && real.ends_with("fd") {
                return Ok(End::OtherDescriptor);
            }
        }
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(End::Name(path)),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn send(mut stream: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<Staged> {
    match write(&mut stream).and_then(|()| stream.flush()) {
        // A reader that closes the pipe has all that it wants, as `head` does.
        Err(why) if why.kind() != ErrorKind::BrokenPipe => Err(why),
        _ => Ok(Staged(State::Sent)),
    }
}

fn stage_file(
    path: PathBuf,
    existing: Option<Metadata>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<State> {
    let unnamed = system::unnamed_file_in(folder_of(&path));
    let (mut file, old) = match existing {
        None => (unnamed?, None),
        // The system would let an administrator write even this.
        Some(metadata) if metadata.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        Some(metadata) => {
            let old = File::options().write(true).open(&path)?;
            match unnamed.ok().filter(|file| system::make_stand_in(file, &metadata).unwrap_or(false)) {
                Some(file) => (file, Some(old)),
                None => {
                    let mut bytes = Vec::new();
                    return write(&mut bytes).map(|()| State::InMemory { bytes, old });
                }
            }
        }
    };
    write(&mut file)?;
    Ok(State::Unnamed { file, path, old })
}

impl Staged {
    /// Gives the output its name. A signal that comes meanwhile waits.
    pub fn commit(self) -> io::Result<()> {
        match self.0 {
            State::Sent => Ok(()),
            State::InMemory { bytes, old } => system::without_signals(|| overwrite(old, &bytes)),
            State::Unnamed { file, path, old: None } if system::link(&file, &path).is_ok() => Ok(()),
            State::Unnamed { mut file, path, old } => system::without_signals(|| match (replace(&file, &path), old) {
                // A file that is mounted on its own cannot be replaced.
                (Err(_), Some(old)) => {
                    let mut bytes = Vec::new();
                    file.rewind().and_then(|()| file.read_to_end(&mut bytes))?;
                    overwrite(old, &bytes)
                }
                (outcome, _) => outcome,
            }),
        }
    }
}

fn replace(mut file: &File, path: &Path) -> io::Result<()> {
    let names = tempfile::Builder::new();
    let named = names.make_in(folder_of(path), |name| system::link(file, name)).map(|named| named.into_temp_path());
    let named = named.or_else(|_| {
        let mut copy = names.make_in(folder_of(path), |name| File::create_new(name))?;
        copy.as_file().set_permissions(file.metadata()?.permissions())?;
        file.rewind()?;
        io::copy(&mut file, copy.as_file_mut()).map(|_| copy.into_temp_path())
    })?;
    named.persist(path).map_err(|failure| failure.error)
}

/// Writes what makes the file longer first, so that a full disk leaves the old contents.
fn overwrite(mut old: File, bytes: &[u8]) -> io::Result<()> {
    let length = old.seek(SeekFrom::End(0))?;
    let (over, beyond) = bytes.split_at(length.min(bytes.len() as u64) as usize);
    old.write_all(beyond).inspect_err(|_| _ = old.set_len(length))?;
    old.rewind()?;
    old.write_all(over)?;
    old.set_len(bytes.len() as u64)
}
