//! `tdllc`'s flags.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::{OPENCL, RESOURCES, snapshot};

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("k.ll"), OPENCL).unwrap();
    folder
}

/// The status, standard output and standard error.
fn run(folder: &TempDir, arguments: &str) -> (i32, String, String) {
    let output =
        Command::new(env!("CARGO_BIN_EXE_tdllc")).current_dir(folder).args(arguments.split(' ')).output().unwrap();
    let [out, error] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, error)
}

#[test]
fn writes_an_object_and_shows_it() {
    let folder = folder();
    fs::write(folder.path().join("counts"), format!("\u{feff}# All\r\n{RESOURCES}\r\n\r\nobjects:vgpr_count=77\r\n"))
        .unwrap();
    let written = run(&folder, "--emit=hsa-metadata -mcpu=gfx90a -filetype=obj --kernel-resources-file counts k.ll");
    assert_eq!(written, (0, String::new(), String::new()));
    for (view, part) in [("", ".vgpr_count: 77"), ("=json", "\".vgpr_count\": 77"), ("=table", "kernel objects")] {
        assert!(run(&folder, &format!("--show-metadata{view} k.o")).1.contains(part));
    }
}

#[test]
fn text_says_what_it_leaves_out() {
    let (status, text, warning) = run(&folder(), "--emit=hsa-metadata -mcpu=gfx90a k.ll -o -");
    assert!(status == 0 && !text.contains("gpr_count:") && !text.contains("private_segment_fixed_size:"));
    snapshot("left_out", &(warning + text.split("---").next().unwrap()));
}

#[test]
fn refusals_leave_the_output_alone() {
    let folder = folder();
    fs::write(folder.path().join("out"), "old").unwrap();
    fs::write(folder.path().join("counts"), "sgpr_count=1\nvgpr_count=many\n").unwrap();
    let refusals = [
        "k.ll",
        "-filetype=obj -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a k.ll",
        "--emit=hsa-metadata -filetype=obj k.ll",
        "--emit=hsa-metadata --kernel-resources-file counts k.ll",
        "--emit=hsa-metadata --show-metadata k.ll",
        "--show-metadata k.ll",
    ];
    let refusal = |arguments| {
        let (status, _, error) = run(&folder, &format!("{arguments} -o out"));
        assert_eq!((status, &fs::read(folder.path().join("out")).unwrap()[..]), (1, &b"old"[..]));
        format!("$ tdllc {arguments}\n{error}")
    };
    snapshot("refusals", &refusals.map(refusal).concat());
}
