//! What becomes of each kind of file that an output may name.

#![cfg(target_os = "linux")]

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use tdgen_files::{is_same_output, stage};
use tempfile::TempDir;

/// A folder with the file `old`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        fs::write(folder.path("old"), "old text").unwrap();
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) -> io::Result<()> {
        stage(&self.path(name), [], |out| out.write_all(text.as_bytes()))?.commit()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn set_mode(&self, name: &str, mode: u32) {
        fs::set_permissions(self.path(name), Permissions::from_mode(mode)).unwrap();
    }

    fn mode(&self, name: &str) -> u32 {
        fs::metadata(self.path(name)).unwrap().mode() & 0o777
    }

    fn count(&self) -> usize {
        fs::read_dir(&self.0).unwrap().count()
    }
}

/// Runs `work` on a thread that permissions bind, even if the tests run as root.
fn unprivileged(work: impl FnOnce() + Send) {
    const NOBODY: libc::uid_t = 65534;
    std::thread::scope(|scope| {
        scope.spawn(|| {
            // SAFETY: it takes no pointer. It concerns only this thread, and does nothing for other users than root.
            unsafe { libc::setfsuid(NOBODY) };
            work();
        });
    });
}

#[test]
fn nothing_shows_before_the_commit() {
    let folder = Folder::new();
    for name in ["old", "new"] {
        let staged = stage(&folder.path(name), [], |out| out.write_all(b"half")).unwrap();
        assert_eq!((folder.count(), folder.read("old").as_str()), (1, "old text"));
        drop(staged);
        assert!(stage(&folder.path(name), [], |out| out.write_all(b"half").and(Err(io::Error::other("")))).is_err());
    }
    assert_eq!((folder.count(), folder.read("old").as_str()), (1, "old text"));
}

#[test]
fn permissions_are_the_usual_ones_or_the_old_ones() {
    let folder = Folder::new();
    folder.write("new", "a").unwrap();
    assert_eq!(folder.mode("new"), folder.mode("old"));
    folder.set_mode("old", 0o710);
    folder.write("old", "b").unwrap();
    assert_eq!((folder.mode("old"), folder.read("old").as_str(), folder.count()), (0o710, "b", 2));
}

#[test]
fn links_stay() {
    let folder = Folder::new();
    fs::create_dir(folder.path("inner")).unwrap();
    for (link, target) in [("first", "inner/second"), ("inner/second", "../absent"), ("loop", "loop"), ("lost", "a/b")]
    {
        symlink(target, folder.path(link)).unwrap();
    }
    assert!(is_same_output(&folder.path("first"), &folder.path("absent")));
    folder.write("first", "through").unwrap();
    assert_eq!(folder.read("absent"), "through");
    assert!(
        folder.write("loop", "").is_err() && folder.write("lost", "").is_err() && folder.write("inner", "").is_err()
    );
    assert!(["first", "inner/second", "loop", "lost"].iter().all(|link| folder.path(link).is_symlink()));

    fs::hard_link(folder.path("old"), folder.path("twin")).unwrap();
    for text in ["longer than the old text", "short"] {
        folder.write("old", text).unwrap();
        assert_eq!(folder.read("twin"), text);
    }
}

#[test]
fn a_read_only_file_is_refused() {
    let folder = Folder::new();
    folder.set_mode("", 0o777);
    folder.set_mode("old", 0o444);
    assert_eq!(folder.write("old", "new").unwrap_err().to_string(), "it is read-only");
    // Only its group may write it.
    folder.set_mode("old", 0o464);
    unprivileged(|| {
        // SAFETY: as in `unprivileged`.
        unsafe { libc::setfsgid(65534) };
        assert_eq!(folder.write("old", "new").unwrap_err().kind(), io::ErrorKind::PermissionDenied);
    });
    assert_eq!(folder.read("old"), "old text");
}

#[test]
fn a_file_in_a_read_only_folder_is_written() {
    let folder = Folder::new();
    folder.set_mode("old", 0o666);
    folder.set_mode("", 0o555);
    unprivileged(|| {
        folder.write("old", "new").unwrap();
        assert_eq!(folder.write("other", "new").unwrap_err().kind(), io::ErrorKind::PermissionDenied);
    });
    folder.set_mode("", 0o755);
    assert_eq!((folder.read("old").as_str(), folder.count()), ("new", 1));
}

#[test]
fn an_input_is_refused_under_any_name() {
    let folder = Folder::new();
    symlink("old", folder.path("soft")).unwrap();
    fs::hard_link(folder.path("old"), folder.path("hard")).unwrap();
    for (output, input) in [("old", "old"), ("soft", "old"), ("old", "soft"), ("hard", "soft")] {
        let refusal = stage(&folder.path(output), [&*folder.path(input)], |_| Ok(())).err().unwrap();
        assert!(refusal.to_string().starts_with("it is the same file as the input"));
    }
    let device = Path::new("/dev/null");
    assert!(stage(device, [device], |out| out.write_all(b"x")).is_ok());
}
