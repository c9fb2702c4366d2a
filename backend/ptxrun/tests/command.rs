use std::io::{Seek, Write};
use std::process::{Command, Output};

fn ptxrun(ptx: &str, jobs: &str) -> Output {
    let (mut file, mut input) = (tempfile::NamedTempFile::new().unwrap(), tempfile::tempfile().unwrap());
    file.write_all(ptx.as_bytes()).unwrap();
    input.write_all(jobs.as_bytes()).unwrap();
    input.rewind().unwrap();
    Command::new(env!("CARGO_BIN_EXE_ptxrun")).arg(file.path()).stdin(input).output().unwrap()
}

#[test]
fn each_job_prints_a_line_and_variables_persist() {
    let ptx = ".version 8.0 .target sm_80 .address_size 64 .global .u32 total = 1;
        .entry add(.param .u64 in, .param .u64 out) {
            .reg .b64 %p; .reg .b32 %x;
            ld.param.u64 %p, [in]; ld.u8 %x, [%p]; red.global.add.u32 [total], %x;
            ld.param.u64 %p, [out]; ld.global.u32 %x, [total]; st.u8 [%p], %x;
        }";
    let output = ptxrun(ptx, "add 02 2\nadd - 1\nother 00 1\nadd 0 1\nadd 10 1\n");
    let text = String::from_utf8(output.stdout).unwrap();
    let starts = ["0300", "error: line 4: out-of-bounds", "error: the module has no kernel", "error: bad input", "13"];
    assert_eq!(text.lines().count(), starts.len());
    assert!(text.lines().zip(starts).all(|(line, start)| line.starts_with(start)), "{text}");
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn a_syntax_error_names_its_line() {
    let output = ptxrun(".version 8.0\n.global .u2 x;", "");
    assert!(String::from_utf8(output.stderr).unwrap().contains("line 2: unknown type or qualifier `.u2`"));
    assert_eq!(output.status.code(), Some(1));
}
