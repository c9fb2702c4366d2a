//! Tests of the generator, on the real target files and on broken copies of them.

mod commands;
mod errors;
mod extensions;
mod limits;
mod migration;
mod proofs;
mod small;
mod tables;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tdgen::Target;
use tempfile::TempDir;

const MAIN: &str = "nvptx/nvptx.td";

fn targets() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("targets")
}

static NVPTX: LazyLock<Target> = LazyLock::new(|| Target::load(&targets(), &targets().join(MAIN)).unwrap());

/// A copy of the target files.
struct Copy(TempDir);

impl Copy {
    fn adding(records: &str) -> Copy {
        fn copy(from: &Path, to: &Path) {
            fs::create_dir_all(to).unwrap();
            for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
                let (from, to) = (entry.path(), to.join(entry.file_name()));
                if from.is_dir() { copy(&from, &to) } else { fs::copy(from, to).map(drop).unwrap() }
            }
        }
        let folder = TempDir::new().unwrap();
        copy(&targets(), folder.path());
        fs::write(folder.path().join("nvptx/added.td"), records).unwrap();
        let main = folder.path().join(MAIN);
        fs::write(&main, fs::read_to_string(&main).unwrap() + "include \"nvptx/added.td\"\n").unwrap();
        Copy(folder)
    }

    fn load(&self) -> Result<Target, String> {
        let root = self.0.path();
        Target::load(root, &root.join(MAIN))
            .map_err(|error| error.to_string().replace(root.to_str().unwrap(), "targets"))
    }
}

/// A folder far from the target files, in which to run the command.
struct Workplace(TempDir);

#[derive(Debug, PartialEq)]
struct Run {
    passed: bool,
    output: String,
    errors: String,
}

impl Workplace {
    fn with(files: &[(&str, &str)]) -> Workplace {
        let place = Workplace(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| place.write(name, text));
        place
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn run(&self, arguments: &str) -> Run {
        let run = Command::new(env!("CARGO_BIN_EXE_tdgen")).args(arguments.split(' ')).current_dir(&self.0).output();
        let run = run.unwrap();
        let [output, errors] = [run.stdout, run.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(matches!(run.status.code(), Some(0 | 1)), "{errors}");
        Run { passed: run.status.success(), output, errors }
    }

    /// What a run prints, which must pass in silence.
    #[track_caller]
    fn output(&self, arguments: &str) -> String {
        let run = self.run(arguments);
        assert!(run.passed && run.errors.is_empty(), "{}", run.errors);
        run.output
    }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "`{part}` is not in\n{text}"));
}

/// The shipped target with more records.
fn extended(records: &str) -> Result<Target, String> {
    let place = Workplace::with(&[("mine.td", &format!("include \"{MAIN}\"\n{records}"))]);
    Target::load(&targets(), &place.0.path().join("mine.td")).map_err(|error| error.to_string())
}

fn explanation(target: &Target, operation: &str, ty: &str) -> String {
    target.explainer(Some("sm_80"), None).unwrap().explain(operation, &[ty], &[]).unwrap()
}

/// Any edit would shift them.
fn without_line_numbers(text: &str) -> String {
    let masks =
        [(r"\.td[:0-9]+ *", ".td "), (r"(?m)^ *\d+ \|", "LL |"), (r"(?m)^ +(\||=|-->|:::)", "   $1"), (r"(?m) +$", "")];
    let mask =
        |text: String, (pattern, with)| regex_lite::Regex::new(pattern).unwrap().replace_all(&text, with).into_owned();
    masks.into_iter().fold(text.to_owned(), mask)
}

/// `path` is from `snapshots/`.
fn snapshot(path: &str, text: &str) {
    let (folder, name) = path.rsplit_once('/').unwrap();
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(format!("../../../snapshots/{folder}"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, text));
}
