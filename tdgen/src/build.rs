//! The generator as a build script runs it.

use std::path::{Path, PathBuf};
use std::{env, fs, process};

use walkdir::WalkDir;
use xxhash_rust::xxh3::Xxh3;

use crate::extension::{TargetLoader, advice_to_migrate, base_of};
use crate::lang::{Folder, Loader, Records};
use crate::{Diagnostic, Error, Metadata, Target, pack};

const EXTENSION: &str = "TDGEN_TARGETS";
const INCLUDE_DIRS: &str = "TDGEN_INCLUDE";

/// For `build.rs`: writes a target's tables to `output` in `OUT_DIR`, or fails the build with the errors. Cargo runs
/// the script again when anything under `root` changes.
///
/// If the variable `TDGEN_TARGETS` names a file that includes `main`, the tables are those of that file.
/// `TDGEN_INCLUDE` lists folders to search for its includes, as `PATH` does.
pub fn build_target(root: &Path, main: &str, output: &str) {
    build(root, main, output, |records, file| {
        let target = Target::from_records(records, root, file)?;
        target.routine_paths().filter_map(Path::parent).for_each(watch);
        let (numbering, generator) = (pack::numbering(&target, records), identity(root));
        Ok(format!(
            "{}pub const NUMBERING: &str = {numbering:?};\npub const GENERATOR: u128 = {generator};\n",
            target.to_rust()
        ))
    });
}

/// As [`build_target`], for a target that describes kernel metadata.
pub fn build_metadata(root: &Path, main: &str, output: &str) {
    build(root, main, output, |records, _| Ok(Metadata::from_records(records)?.to_rust()));
}

/// For the `build.rs` of a back end of your own: as [`build_target`], for a `file` that may include those under
/// `shipped`. The output also declares a struct for each table of rows, and so needs only `tdgen_rules::*` in scope.
pub fn build_own_target(shipped: &Path, file: &Path, output: &str) {
    let loader = TargetLoader { include_dirs: Vec::new(), shipped: Folder::OnDisk(shipped.to_owned()) };
    let source = loader.for_file(file).load(file).and_then(|records| {
        records.files().for_each(watch);
        warn(&records);
        let target = Target::from_records(&records, shipped, file)?;
        target.routine_paths().filter_map(Path::parent).for_each(watch);
        Ok(target.to_rust() + &target.row_structs())
    });
    write(output, source);
}

/// Differs if tables could, with this script or a file under `root`.
fn identity(root: &Path) -> u128 {
    let mut hasher = Xxh3::new();
    let files = WalkDir::new(root).sort_by_file_name().into_iter().flatten().map(walkdir::DirEntry::into_path);
    let sources = files.filter(|path| path.extension().is_some_and(|extension| extension == "td" || extension == "ll"));
    sources.chain(env::current_exe()).flat_map(fs::read).for_each(|bytes| hasher.update(&bytes));
    hasher.digest128()
}

fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}

fn build(root: &Path, main: &str, output: &str, to_rust: impl FnOnce(&Records, &Path) -> Result<String, Error>) {
    watch(root);
    let source = load(root, main).and_then(|(records, file)| {
        warn(&records);
        to_rust(&records, &file)
    });
    write(output, source);
}

/// Cargo hides all else that a script prints, unless it fails.
fn warn(records: &Records) {
    records.warnings().unwrap_or_default().lines().for_each(|line| println!("cargo::warning={line}"));
}

fn write(output: &str, source: Result<String, Error>) {
    let output = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join(output);
    let unwritten = |error| Error::new(format_args!("cannot write {}: {error}", output.display()));
    let written = source.and_then(|source| fs::write(&output, source).map_err(unwritten));
    if let Err(error) = written {
        eprintln!("{error}");
        process::exit(1);
    }
}

/// The user's extension of `main`, or else `main`, with the file that was evaluated.
fn load(root: &Path, main: &str) -> Result<(Records, PathBuf), Error> {
    if let Some(file) = paths_in(EXTENSION, |value| vec![value.into()])?.pop() {
        if file.is_dir() {
            let error =
                Diagnostic::error(format!("{EXTENSION} names a copy of the target files, and must name a file"));
            return Err(Error::unlocated(error.help(advice_to_migrate(&file))));
        }
        let include_dirs = paths_in(INCLUDE_DIRS, |value| env::split_paths(value).collect())?;
        for records in (TargetLoader { include_dirs, shipped: Folder::OnDisk(root.to_owned()) }).load_all(&file)? {
            records.files().for_each(watch);
            let Some((_, base)) = base_of(&records) else {
                let error = Diagnostic::error(format!("`{}` extends no shipped target", file.display()))
                    .help(format!("start it with `include \"{main}\"`"))
                    .help(format!("if it is of a copy of the target files, {}", advice_to_migrate("FOLDER".as_ref())));
                return Err(Error::unlocated(error));
            };
            if Path::new(base).ends_with(main) {
                return Ok((records, file));
            }
        }
    }
    let file = root.join(main);
    Ok((Loader::new().include_dir(root).load(&file)?, file))
}

fn paths_in(variable: &str, split: fn(&std::ffi::OsStr) -> Vec<PathBuf>) -> Result<Vec<PathBuf>, Error> {
    println!("cargo::rerun-if-env-changed={variable}");
    let mut paths = split(&env::var_os(variable).unwrap_or_default());
    paths.retain(|path| !path.as_os_str().is_empty());
    match paths.iter().find(|path| !path.exists()) {
        None => Ok(paths),
        Some(path) => {
            let error = Diagnostic::error(format!("cannot find `{}`, which {variable} names", path.display()));
            Err(Error::unlocated(
                error.note("a build script runs in its own package's folder, so give an absolute path"),
            ))
        }
    }
}
