//! `tdllc`: its flags, files and exit status.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use crate::{assert_has, assert_lacks};

const DIVIDES: &str = "target triple = \"nvptx-nvidia-cuda\"
                       define float @f(float %x, float %y) {\n%q = fdiv float %x, %y\nret float %q\n}";

fn tdllc(folder: &Path, arguments: &str, input: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tdllc"));
    command.current_dir(folder).args(arguments.split_whitespace());
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // It need not read its input.
    _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    child.wait_with_output().unwrap()
}

#[track_caller]
fn printed(arguments: &str, input: &str) -> String {
    let output = tdllc(Path::new("."), arguments, input);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn refusal(output: Output) -> String {
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn flags_take_one_dash_or_two_and_values_either_way() {
    let wanted = printed("-mcpu=sm_80 -mattr=+ptx80 -O3", DIVIDES);
    assert_has(&wanted, &[".version 8.0 .target sm_80 .address_size 32"]);
    assert_eq!(
        printed("--mcpu sm_80 --mattr +ptx70,+ptx80 -O=2 -o - -verify-machineinstrs -code-model small -", DIVIDES),
        wanted
    );
}

#[test]
fn the_architecture_wins_over_the_triple_and_that_over_the_module() {
    assert_has(&printed("-mtriple=nvptx64-nvidia-cuda", DIVIDES), &[".address_size 64"]);
    assert_has(&printed("-mtriple=nvptx64-nvidia-cuda -march=nvptx", DIVIDES), &[".address_size 32"]);
}

#[test]
fn flags_change_the_float_modes() {
    assert_has(&printed("", DIVIDES), &["div.rn.f32"]);
    assert_has(&printed("-nvptx-prec-divf32=1 -denormal-fp-math-f32=preserve-sign", DIVIDES), &["div.full.ftz.f32"]);
    assert_has(&printed("-nvptx-prec-divf32=3 -denormal-fp-math-f32=preserve-sign", DIVIDES), &["div.rn.f32"]);
}

#[test]
fn sequential_consistency_is_kept_unless_relaxed() {
    let ir =
        "define void @f(ptr addrspace(1) %p) {\n%old = atomicrmw add ptr addrspace(1) %p, i32 1 seq_cst\nret void\n}";
    assert_has(&printed("-mcpu=sm_80", ir), &["fence.sc.sys; atom.acquire.sys"]);
    assert_lacks(&printed("-mcpu=sm_80 --relax-seq-cst-atomics", ir), "fence");
}

#[test]
fn it_describes_itself() {
    let version = printed("--version", "");
    assert_eq!(version.lines().next(), Some(concat!("tdllc ", env!("CARGO_PKG_VERSION"))));
    assert_has(&version, &["LLVM version 22."]);
    assert_has(&printed("--help", ""), &["Usage: tdllc", "Examples:", "-mcpu="]);
    assert_has(&printed("-mcpu=help", ""), &["sm_20", "sm_121f", "ptx90"]);
}

#[test]
fn the_output_is_named_after_the_input() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("größe.ll"), DIVIDES).unwrap();
    assert!(tdllc(folder.path(), "größe.ll", "").status.success());
    assert_eq!(fs::read_to_string(folder.path().join("größe.s")).unwrap(), printed("", DIVIDES));
}

#[test]
fn a_failure_leaves_no_new_file_and_keeps_an_old_one() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("bad.ll"), "\n  nonsense").unwrap();
    fs::write(folder.path().join("old.ptx"), "precious").unwrap();
    for output in ["old.ptx", "new.ptx"] {
        assert!(refusal(tdllc(folder.path(), &format!("bad.ll -o {output}"), "")).starts_with("bad.ll:2:3: error: "));
        assert_has(
            &refusal(tdllc(folder.path(), &format!("-mcpu=sm_1 -o {output}"), DIVIDES)),
            &["unknown processor `sm_1`"],
        );
    }
    assert_eq!(fs::read_to_string(folder.path().join("old.ptx")).unwrap(), "precious");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn mistakes_in_the_command_line_are_named() {
    for (arguments, message) in [
        ("-frobnicate", "unknown flag `-frobnicate`"),
        ("-o", "-o needs a value"),
        ("-fp-contract=maybe", "takes fast, on, off"),
        ("missing.ll", "cannot read missing.ll"),
        ("-o missing/out.ptx", "cannot write missing/out.ptx"),
    ] {
        assert_has(&refusal(tdllc(Path::new("."), arguments, DIVIDES)), &[message]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn devices_and_links_stay_what_they_are() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(printed("-o /dev/null", DIVIDES), "");
    assert_has(&refusal(tdllc(folder.path(), "-o /dev/full", DIVIDES)), &["cannot write /dev/full: No space"]);
    fs::write(folder.path().join("real.ptx"), "old").unwrap();
    std::os::unix::fs::symlink("real.ptx", folder.path().join("link.ptx")).unwrap();
    assert!(tdllc(folder.path(), "-o link.ptx", DIVIDES).status.success());
    assert_eq!(fs::read_to_string(folder.path().join("real.ptx")).unwrap(), printed("", DIVIDES));
}

#[cfg(target_os = "linux")]
#[test]
fn the_name_of_a_descriptor_leads_to_the_open_file() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.ll"), DIVIDES).unwrap();
    let script = r#"{ echo before; "$0" in.ll -o /dev/stdout; "$0" in.ll -o /proc/self/fd/2 2>&1; echo after; } >log
                    exec 3<>open; rm open; "$0" in.ll -o /dev/fd/3; cat log - <&3"#;
    let shell = Command::new("sh").args(["-ec", script, env!("CARGO_BIN_EXE_tdllc")]).current_dir(&folder).output();
    let ptx = printed("", DIVIDES);
    assert_eq!(String::from_utf8(shell.unwrap().stdout).unwrap(), format!("before\n{ptx}{ptx}after\n{ptx}"));
}

#[cfg(target_os = "linux")]
#[test]
fn names_need_not_be_utf8() {
    use std::os::unix::ffi::OsStrExt;
    let (folder, name) = (tempfile::tempdir().unwrap(), std::ffi::OsStr::from_bytes);
    fs::write(folder.path().join(name(b"\xe9.ll")), DIVIDES).unwrap();
    fs::write(folder.path().join(name(b"\xe9.rsp")), b"--library=\xe9.ll").unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_tdllc"));
    command.args([name(b"\xe9.ll"), name(b"@\xe9.rsp"), name(b"-o=\xff=.ptx")]).current_dir(&folder);
    assert!(command.status().unwrap().success());
    assert_eq!(fs::read_to_string(folder.path().join(name(b"\xff=.ptx"))).unwrap(), printed("", DIVIDES));
}

#[test]
fn no_input_can_be_the_output() {
    let folder = tempfile::tempdir().unwrap();
    let calls = "declare float @__nv_f()\ndefine float @g() {\n%x = call float @__nv_f()\nret float %x\n}";
    let library = "define float @__nv_f() {\nret float 1.0\n}";
    let found = "cuda/nvvm/libdevice/libdevice.10.bc";
    fs::create_dir_all(folder.path().join(found).parent().unwrap()).unwrap();
    let files = [("in.ll", calls), ("in.s", library), ("flags", "in.ll in.s"), (found, library)];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    for arguments in [
        "in.ll in.s",
        "in.s -o ./in.s",
        "in.ll --library in.s -o in.s",
        "in.ll --libdevice in.s -o in.s",
        "@flags -o flags",
        "-o in.s",
        &format!("in.ll -o {found}"),
    ] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tdllc"));
        command.args(arguments.split(' ')).current_dir(&folder).env("CUDA_HOME", "cuda");
        let output = command.stdin(fs::File::open(folder.path().join("in.s")).unwrap()).output().unwrap();
        assert_has(&refusal(output), &["it is the same file as"]);
    }
    files.iter().for_each(|(name, text)| assert_eq!(&fs::read_to_string(folder.path().join(name)).unwrap(), text));
}

#[test]
fn arguments_come_from_files() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("flags"), "-mcpu 'sm_80'\r\n--json-diagnostics\r\n").unwrap();
    assert_eq!(tdllc(folder.path(), "@flags", DIVIDES).stdout, printed("-mcpu=sm_80", DIVIDES).as_bytes());
    assert!(refusal(tdllc(folder.path(), "@flags @absent", "")).contains(r#""message":"cannot read @absent"#));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tdllc"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(DIVIDES.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn errors_are_json_on_request_and_plain_in_a_pipe() {
    let wrong = "define void @f() {\n  ret i32 \"0\"\n}";
    assert_lacks(&refusal(tdllc(Path::new("."), "", wrong)), "\x1b");
    let json = |arguments| -> serde_json::Value {
        serde_json::from_str(&refusal(tdllc(Path::new("."), arguments, wrong))).unwrap()
    };
    let located = json("--json-diagnostics");
    assert_eq!(
        (&located["severity"], &located["file"], &located["line"]),
        (&"error".into(), &"<stdin>".into(), &2.into())
    );
    let about_a_flag = json("-nonsense -json-diagnostics");
    assert!(about_a_flag["file"].is_null() && about_a_flag["message"].as_str().unwrap().contains("-nonsense"));
}

#[test]
fn colour_can_be_forced() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tdllc"));
    let output = command.arg("-nonsense").env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR").output().unwrap();
    assert_has(&refusal(output), &["\x1b[31merror\x1b[0m"]);
}

#[test]
fn annotations_name_the_line_of_each_rule() {
    let annotated = printed("--annotate", DIVIDES);
    let (_, place) = annotated.lines().find(|line| line.contains("div.rn")).unwrap().split_once("// ").unwrap();
    let (file, line) = place.split_once(':').unwrap();
    let rules = fs::read_to_string(crate::repository().join("targets").join(file)).unwrap();
    assert_has(rules.lines().nth(line.parse::<usize>().unwrap() - 1).unwrap(), &["fdiv"]);
    let plain = annotated.lines().map(|line| line.split(" \t// nvptx/").next().unwrap());
    assert!(plain.eq(printed("", DIVIDES).lines()));
}
