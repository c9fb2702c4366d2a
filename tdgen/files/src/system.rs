//! What differs between operating systems.

use std::ffi::OsString;
use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

#[cfg(not(unix))]
pub use other::*;
#[cfg(unix)]
pub use unix::*;

/// A file with the permissions of any new one.
pub fn unnamed_file_in(folder: &Path) -> io::Result<File> {
    #[cfg(target_os = "linux")]
    {
        use std::os::unix::fs::OpenOptionsExt;
        match File::options().read(true).write(true).custom_flags(libc::O_TMPFILE).open(folder) {
            // Some file systems and old kernels have no such files.
            Err(why) if matches!(why.raw_os_error(), Some(libc::EOPNOTSUPP | libc::EISDIR)) => {}
            outcome => return outcome,
        }
    }
    without_signals(|| Ok(tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?.into_file()))
}

/// Names a file that has never had a name, where the system can.
#[cfg(target_os = "linux")]
pub fn link(file: &File, name: &Path) -> io::Result<()> {
    use std::ffi::CString;
    use std::os::fd::AsRawFd;

    let from = CString::new(format!("/proc/self/fd/{}", file.as_raw_fd()))?;
    let to = CString::new(name.as_os_str().as_encoded_bytes())?;
    // SAFETY: both strings end in a zero, and outlive the call.
    let status =
        unsafe { libc::linkat(libc::AT_FDCWD, from.as_ptr(), libc::AT_FDCWD, to.as_ptr(), libc::AT_SYMLINK_FOLLOW) };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

#[cfg(not(target_os = "linux"))]
pub fn link(_: &File, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(unix)]
mod unix {
    use std::os::fd::AsFd;
    use std::os::unix::ffi::OsStringExt;
    use std::os::unix::fs::MetadataExt;

    use super::*;

    pub fn from_bytes(bytes: Vec<u8>) -> OsString {
        OsString::from_vec(bytes)
    }

    pub fn metadata_of(stream: impl AsFd) -> io::Result<Metadata> {
        File::from(stream.as_fd().try_clone_to_owned()?).metadata()
    }

    pub fn is_same_file((_, first): (&Path, &Metadata), (_, second): (&Path, &Metadata)) -> bool {
        (first.dev(), first.ino()) == (second.dev(), second.ino())
    }

    /// Gives a new file the permissions of an old one, and says whether it can then take its place with nothing lost.
    pub fn make_stand_in(new: &File, old: &Metadata) -> io::Result<bool> {
        let made = new.metadata()?;
        if made.permissions() != old.permissions() {
            new.set_permissions(old.permissions())?;
        }
        Ok(old.nlink() == 1 && (made.uid(), made.gid()) == (old.uid(), old.gid()))
    }

    /// Holds back the signals of this thread, which is a command's only one by the time that it writes.
    pub fn without_signals<T>(work: impl FnOnce() -> T) -> T {
        // SAFETY: zeros are a valid set of signals, and each call gets pointers to such sets or null.
        let before = unsafe {
            let (mut all, mut before) = std::mem::zeroed::<(libc::sigset_t, libc::sigset_t)>();
            libc::sigfillset(&mut all);
            libc::pthread_sigmask(libc::SIG_BLOCK, &all, &mut before);
            before
        };
        let result = work();
        // SAFETY: as above.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut()) };
        result
    }
}

#[cfg(not(unix))]
mod other {
    use super::*;

    pub fn from_bytes(bytes: Vec<u8>) -> OsString {
        String::from_utf8_lossy(&bytes).into_owned().into()
    }

    pub fn metadata_of<T>(_: T) -> io::Result<Metadata> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn is_same_file((first, _): (&Path, &Metadata), (second, _): (&Path, &Metadata)) -> bool {
        first.canonicalize().is_ok_and(|first| second.canonicalize().is_ok_and(|second| first == second))
    }

    pub fn make_stand_in(_: &File, _: &Metadata) -> io::Result<bool> {
        Ok(true)
    }

    pub fn without_signals<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
}
