//! Finding libdevice and ptxas, and making cubins. A script stands in for ptxas; docs/command-line.md runs the real one.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

const CALLS: &str = "declare float @__nv_f()\ndeclare float @__nv_uncalled()
                     define float @g() { %x = call float @__nv_f()  ret float %x }";
const LIBDEVICE: &str = "define float @__nv_f() { ret float 42.0 }";
/// Its cubin is its arguments and its input.
const PTXAS: &str = r#"#!/bin/sh
    case "$*" in *--fail*) echo 'ptxas fatal : as asked' >&2; exit 255;; *-v*) echo 'ptxas info : 8 registers' >&2;; esac
    echo "$*" >tdllc.cubin
    while read -r line; do echo "$line"; done <tdllc.ptx >>tdllc.cubin"#;

/// Through a child, as a file that any thread's fork holds open for writing cannot be run.
fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    assert!(Command::new("sh").args(["-c", r#"printf %s "$1" >"$0""#]).arg(path).arg(text).status().unwrap().success());
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// Runs on `in.ll`, with only these variables. Gives the status, the output file and what was printed.
fn tdllc(folder: &Path, arguments: &str, variables: &[(&str, &Path)]) -> (i32, String, String) {
    fs::write(folder.join("in.ll"), CALLS).unwrap();
    fs::write(folder.join("out"), "old").unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_tdllc"));
    command.env_clear().env("HOME", folder).envs(variables.iter().copied()).current_dir(folder);
    let output = command.args(["in.ll", "-o", "out"]).args(arguments.split_whitespace()).output().unwrap();
    let written = fs::read_to_string(folder.join("out")).unwrap();
    (output.status.code().unwrap(), written, String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_call_that_libdevice_does_not_answer_is_an_error_unless_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("empty.ll"), "");
    let (status, written, error) = tdllc(folder.path(), "--libdevice empty.ll", &[]);
    assert_eq!((status, &*written), (1, "old"));
    assert!(error.starts_with("in.ll:1:15: error: no input defines `@__nv_f`, nor does empty.ll;"), "{error}");
    let (status, written, _) = tdllc(folder.path(), "--libdevice empty.ll --extern-libdevice", &[]);
    assert!(status == 0 && written.contains(".extern .func"), "{written}");
}

#[test]
fn ptxas_gets_the_processor_and_its_messages_are_passed_on() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("assembler"), PTXAS);
    let run = |more| tdllc(folder.path(), &format!("-mcpu=compute_90a -filetype=obj --extern-libdevice {more}"), &[]);
    let (status, cubin, warning) = run("--ptxas assembler -Xptxas -v");
    assert_eq!((status, &*warning), (0, "tdllc: warning: ptxas info : 8 registers\n"));
    assert!(cubin.starts_with("-arch=sm_90a -v ") && cubin.contains(".target sm_90a"), "{cubin}");
    for (arguments, wanted) in
        [("--ptxas assembler -Xptxas=--fail", "fatal : as asked"), ("--ptxas no/such", "no/such")]
    {
        let (status, written, error) = run(arguments);
        assert!(status == 1 && written == "old" && error.contains(wanted), "{error}");
    }
}

#[test]
fn both_are_found_in_pip_packages() {
    for package in ["cu13", "cuda_nvcc"] {
        let folder = tempfile::tempdir().unwrap();
        let (prefix, run) = (folder.path().join("venv"), |more: &str, variables: &[(&str, &Path)]| {
            tdllc(folder.path(), &format!("-filetype=obj {more}"), variables)
        });
        let packages = prefix.join("lib/python3.12/site-packages");
        write(&packages.join("nvidia").join(package).join("nvvm/libdevice/libdevice.10.bc"), LIBDEVICE);
        write(&packages.join("nvidia").join(package).join("bin/ptxas"), PTXAS);
        write(&prefix.join("bin/python3"), "");
        let ways = [("VIRTUAL_ENV", &prefix), ("PYTHONPATH", &packages), ("PATH", &prefix.join("bin"))];
        let by_flag = run("--site-packages venv/lib/python3.12/site-packages", &[]);
        for (status, cubin, error) in ways.map(|(name, path)| run("", &[(name, path)])).into_iter().chain([by_flag]) {
            assert!(status == 0 && cubin.starts_with("-arch=") && cubin.contains("42280000"), "{error}");
        }
    }
}
