//! Hands modules to the assemblers that `PTXAS` and `PTXAS_32` name, as the interpreter does not know which
//! processor and version an instruction needs.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::process::Command;
use std::sync::{LazyLock, Mutex};

/// The oldest processors that the two assemblers make code for, and the newest version that the second reads.
const OLDEST: u32 = 75;
const OLDEST_32: u32 = 35;
const NEWEST_VERSION_32: u32 = 78;
/// Longer modules take seconds, and are made of the same instructions.
const LONGEST_BYTES: usize = 40_000;

/// For each form of instruction, the processors and versions that it has been tried with.
type Tried = HashMap<String, Vec<[u32; 2]>>;
static TRIED: LazyLock<Mutex<Tried>> = LazyLock::new(Mutex::default);

/// Skips a module whose instructions have all been tried on targets that are no newer.
pub fn assemble(ptx: &str) -> Result<(), String> {
    let directive = |name| ptx.lines().find_map(|line| line.strip_prefix(name)).unwrap_or_default().trim();
    let number = |name| directive(name).replace(|c: char| !c.is_ascii_digit(), "").parse::<u32>().unwrap();
    let [processor, version, width] = [".target", ".version", ".address_size"].map(number);
    let (variable, oldest) = if width == 32 { ("PTXAS_32", OLDEST_32) } else { ("PTXAS", OLDEST) };
    let Some(assembler) = std::env::var_os(variable) else { return Ok(()) };
    let is_readable = width == 64 || version <= NEWEST_VERSION_32 && processor < 90;
    if !is_readable || ptx.len() > LONGEST_BYTES || !has_new_form(ptx, [processor, version]) {
        return Ok(());
    }
    let architecture = if processor < oldest { format!("sm_{oldest}") } else { directive(".target").into() };
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("test.ptx"), ptx).unwrap();
    let mut command = Command::new(assembler);
    let output = command.current_dir(&folder).args(["-O0", "-arch", &architecture, "test.ptx"]).output().unwrap();
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).replace('\n', " ")) }
}

/// Only parses a module, and gives the first error of each line that has one.
pub fn errors_by_line(assembler: &OsStr, ptx: &str) -> HashMap<usize, String> {
    let processor = ptx.split([' ', ',', '\n']).find_map(|word| word.strip_prefix("sm_")).unwrap();
    // The processor that was sm_101 is now sm_110.
    let architecture = match processor.parse() {
        Ok(..OLDEST) => OLDEST.to_string(),
        _ => processor.replace("101", "110"),
    };
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("test.ptx"), ptx).unwrap();
    let arguments = ["--disable-warnings", "-arch", &format!("compute_{architecture}"), "test.ptx"];
    let output = Command::new(assembler).current_dir(&folder).args(arguments).output().unwrap();
    let (said, mut errors) = (String::from_utf8_lossy(&output.stderr), HashMap::new());
    for line in said.lines().filter(|line| !line.ends_with("aborted due to errors") && !line.contains("; info")) {
        let located = line.split_once(", line ").and_then(|(_, rest)| rest.split_once("; "));
        let (number, error) = located.unwrap_or_else(|| panic!("ptxas stopped: {line}"));
        let number: usize = number.parse().unwrap();
        // The lines after a fatal error have not been read.
        assert!(error.starts_with("error"), "{error}: {}", ptx.lines().nth(number - 1).unwrap());
        errors.entry(number).or_insert(error.split_once(": ").unwrap().1.to_owned());
    }
    assert_eq!(output.status.success(), errors.is_empty(), "{said}");
    errors
}

fn has_new_form(ptx: &str, target: [u32; 2]) -> bool {
    let (mut tried, mut is_new) = (TRIED.lock().unwrap(), false);
    for line in ptx.lines().map(str::trim).filter(|line| !line.starts_with(['/', '@', '$'])) {
        let targets = tried.entry(form(line)).or_default();
        if !targets.iter().any(|older| older[0] <= target[0] && older[1] <= target[1]) {
            targets.push(target);
            is_new = true;
        }
    }
    is_new
}

/// A line without its names and numbers: mnemonics, directives and special registers.
fn form(line: &str) -> String {
    let is_kept =
        |word: &&str| word.contains('.') || word.strip_prefix('%').is_some_and(|name| !name.starts_with(['r', 'p']));
    line.split([' ', '\t', ',', ';', '[', ']', '{', '}', '(', ')']).filter(is_kept).collect()
}
