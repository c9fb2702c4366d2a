use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use crate::PTX_HEADER;

fn testkit(arguments: &[&str], input: &str, folder: &Path) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_testkit"));
    command.args(arguments).current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

fn replay(folder: &Path) -> (Option<i32>, String) {
    let output = testkit(&["replay", "--interpret", "ptx", "pack"], "", folder);
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn recorded_jobs_are_replayed_and_a_damaged_pack_fails() {
    let folder = tempfile::tempdir().unwrap();
    let ptx = ".entry k(.param .u64 in, .param .u64 out) { .reg .b64 %p; .reg .b32 %x;
        ld.param.u64 %p, [in]; ld.u8 %x, [%p]; add.u32 %x, %x, 1; ld.param.u64 %p, [out]; st.u8 [%p], %x; }";
    std::fs::write(folder.path().join("next.ptx"), format!("{PTX_HEADER}{ptx}")).unwrap();
    assert_eq!(replay(folder.path()).0, Some(1));
    assert_eq!(testkit(&["pack", "pack", "jobs", "next.ptx"], "k 01 1\nk 07 1\n", folder.path()).stdout, b"02\n08\n");
    assert_eq!(replay(folder.path()), (Some(0), "jobs: 2 of 2 launches pass\n".into()));

    std::fs::write(folder.path().join("pack/jobs.damaged.json.gz"), "?").unwrap();
    let (status, text) = replay(folder.path());
    assert!(status == Some(1) && text.starts_with("jobs.damaged: the module: FAILED"), "{text}");
}

#[test]
fn a_wrong_output_fails() {
    let folder = tempfile::tempdir().unwrap();
    let idle = |_: &str, _: &[&str]| Ok(format!("{PTX_HEADER}.entry k0(.param .u64 in, .param .u64 out) {{}}"));
    testkit::pack::add_random(&folder.path().join("pack"), &idle, 1, ptxrun::Runner::Ptx).unwrap();
    let (status, text) = replay(folder.path());
    assert!(status == Some(1) && text.starts_with("random.0: k0: FAILED: for "), "{text}");
}
