//! The `tdgen` command.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &[u8])]) -> Self {
        let dir = tempfile::tempdir().unwrap();
        fs::create_dir(dir.path().join("lib")).unwrap();
        files.iter().for_each(|(name, bytes)| fs::write(dir.path().join(name), bytes).unwrap());
        Self(dir)
    }

    /// Runs with `in.td` as standard input, and gives standard output or, on exit 1, standard error.
    fn run(&self, arguments: &str) -> Result<String, String> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tdgen"));
        command.args(arguments.split_whitespace()).current_dir(&self.0);
        let output = command.stdin(fs::File::open(self.0.path().join("in.td")).unwrap()).output().unwrap();
        match output.status.code() {
            Some(0) => Ok(String::from_utf8(output.stdout).unwrap()),
            Some(1) if output.stdout.is_empty() => Err(String::from_utf8(output.stderr).unwrap()),
            _ => panic!("{output:?}"),
        }
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

const ONE_DEF: &str = "------------- Classes -----------------\n------------- Defs -----------------\ndef A {\n}\n";

#[test]
fn actions_and_inputs() {
    let folder = Folder::with(&[("in.td", b"def A;")]);
    for arguments in ["", "-", "in.td", "--print-records in.td -o -", "-print-records"] {
        assert_eq!(folder.run(arguments).unwrap(), ONE_DEF);
    }
    assert!(folder.run("--dump-json").unwrap().contains(r#""!locs":["<stdin>:1"]"#));
    assert!(folder.run("-dump-json in.td").unwrap().contains(r#""!locs":["in.td:1"]"#));
    assert_eq!(folder.run("--null-backend").unwrap(), "");
    assert!(folder.run("--help").unwrap().contains("--dump-json"));
    assert_eq!(folder.run("--version").unwrap(), concat!("tdgen ", env!("CARGO_PKG_VERSION"), "\n"));
}

#[test]
fn output_and_dependency_files() {
    let folder = Folder::with(&[("in.td", b"include \"a b.td\""), ("lib/a b.td", b"#ifdef X\ndef A;\n#endif")]);
    assert_eq!(folder.run("in.td -Ilib -D X -o out -d out.d").unwrap(), "");
    assert_eq!(folder.read("out"), ONE_DEF);
    assert_eq!(folder.read("out.d"), "out: lib/a\\ b.td\n");
}

#[test]
fn a_failure_leaves_no_trace() {
    let folder = Folder::with(&[("in.td", b"def A : B;"), ("good.td", b"def A;"), ("out", b"old")]);
    assert!(folder.run("in.td -o out -d out.d").unwrap_err().contains("unknown class `B`"));
    assert!(folder.run("good.td -o out -d missing/out.d").unwrap_err().contains("cannot write `missing/out.d`"));
    assert!(folder.run("good.td -o missing/out -d out.d").unwrap_err().contains("cannot write `missing/out`"));
    assert_eq!(folder.read("out"), "old");
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 4);
}

#[test]
fn no_input_can_be_an_output() {
    let files: [(&str, &[u8]); 3] = [("in.td", b"include \"a.td\""), ("lib/a.td", b"def A;"), ("flags", b"-I lib")];
    let folder = Folder::with(&files);
    for arguments in ["in.td -o in.td", "-o in.td", "-o lib/a.td", "-o flags", "-o out -d lib/../lib/a.td"] {
        let error = folder.run(&format!("@flags {arguments}")).unwrap_err();
        assert!(error.contains("it is the same file as"), "{arguments}: {error}");
    }
    assert!(folder.run("@flags -o out -d lib/../out").unwrap_err().contains("name the same file"));
    files.iter().for_each(|(name, bytes)| assert_eq!(folder.read(name).as_bytes(), *bytes));
    assert!(!folder.0.path().join("out").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn names_need_not_be_utf8() {
    use std::os::unix::ffi::OsStrExt;
    let (folder, name) = (Folder::with(&[("in.td", b"def A;")]), std::ffi::OsStr::from_bytes);
    let mut command = Command::new(env!("CARGO_BIN_EXE_tdgen"));
    command.args([name(b"in.td"), name(b"-o=\xff"), name(b"-d=rule")]).current_dir(&folder.0);
    assert!(command.status().unwrap().success());
    assert_eq!(fs::read_to_string(folder.0.path().join(name(b"\xff"))).unwrap(), ONE_DEF);
    assert_eq!(fs::read(folder.0.path().join("rule")).unwrap(), b"\xff:\n");
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_leaves_no_trace() {
    let folder = Folder::with(&[("in.td", b"foreach i = 0...99999 in def A # i;"), ("out", b"old")]);
    // The limit on a file's size sends its signal in the middle of the writing.
    let script = r#"ulimit -c 0; ulimit -f 16; exec "$0" in.td -o out -d out.d"#;
    let shell = Command::new("sh").args(["-c", script, env!("CARGO_BIN_EXE_tdgen")]).current_dir(&folder.0).status();
    assert_eq!(shell.unwrap().code(), None);
    assert_eq!((folder.read("out").as_str(), fs::read_dir(&folder.0).unwrap().count()), ("old", 3));
}

#[test]
fn bad_command_lines_and_files() {
    let folder = Folder::with(&[
        ("in.td", b"include \"in.td\""),
        ("latin1.td", b"\n// caf\xe9"),
        ("lib/a.td", b"include \"b.td\""),
        ("lib/b.td", b""),
    ]);
    for (arguments, expected) in [
        ("--gen-nothing", "--gen-nothing"),
        ("-o", "missing argument"),
        ("a.td b.td", "unexpected argument"),
        ("-d out.d", "`-d` needs `-o`"),
        ("-D1x", "`1x` is not a valid macro name"),
        ("absent.td", "cannot read `absent.td`"),
        ("latin1.td", "line 2 is not valid UTF-8"),
        ("in.td", "`in.td` includes itself without end"),
        ("lib/a.td", "add `lib` to the include directories"),
    ] {
        let error = folder.run(arguments).unwrap_err();
        assert!(error.contains(expected), "{arguments}: {error}");
    }
}

#[test]
fn diagnostics_as_json_or_in_colour() {
    let folder = Folder::with(&[("in.td", "def A;\ndef B { string s = \"é\" # missing.x; }".as_bytes())]);
    let as_json = |arguments| serde_json::from_str::<serde_json::Value>(&folder.run(arguments).unwrap_err()).unwrap();
    let plain = folder.run("in.td").unwrap_err();
    let error = as_json("in.td --json-diagnostics");
    assert_eq!((&error["file"], &error["line"], &error["severity"]), (&"in.td".into(), &2.into(), &"error".into()));
    assert!(plain.contains(&format!("in.td:2:{}", error["column"])), "{plain}");
    assert_eq!(error["rendered"], plain.trim_end());
    assert!(as_json("check --nonsense --json-diagnostics")["line"].is_null());

    let mut command = Command::new(env!("CARGO_BIN_EXE_tdgen"));
    let forced = command.arg("in.td").current_dir(&folder.0).env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR");
    assert!(forced.output().unwrap().stderr.starts_with(b"\x1b[") && !plain.contains('\x1b'));
}
