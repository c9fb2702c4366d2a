//! A module's data layout is honoured, overridden by a flag, or refused.

use tdgen_backend::{Compilation, Options};

use crate::linking::link;
use crate::{assert_has, assert_lacks, compile, options, try_compile};

/// The offset of the second field of `{ first, second }`.
fn offset(options: &Options, layout: &str, first: &str, second: &str) -> String {
    let ir = format!(
        "target datalayout = \"{layout}\"
        @offset = addrspace(1) global i32 ptrtoint (ptr getelementptr ({{ {first}, {second} }}, ptr null, i32 0, i32 1) to i32)"
    );
    let ptx = Compilation::new(options).input("in.ll", ir.as_bytes()).to_ptx().unwrap();
    ptx.split_once("offset = ").unwrap().1.split(';').next().unwrap().into()
}

#[test]
fn offsets_follow_the_layout() {
    for (layout, first, second, wanted) in [
        ("", "ptr addrspace(3)", "i8", "8"),
        ("e-p3:32:32", "ptr addrspace(3)", "i8", "4"),
        ("e-p3:32:64", "i8", "ptr addrspace(3)", "8"),
        ("e-i64:64", "i8", "i128", "8"),
        ("e-i64:64-i128:128", "i8", "i128", "16"),
        ("e", "i8", "i64", "4"),
        ("e-f64:32", "i8", "double", "4"),
        ("e-v128:64", "i8", "<4 x float>", "8"),
        ("e-a:32", "i8", "{ i8 }", "4"),
        ("e-p:32:32", "ptr", "i8", "4"),
    ] {
        assert_eq!(offset(&options("sm_80"), layout, first, second), wanted, "{layout}");
    }
}

#[test]
fn a_flag_or_triple_wins() {
    let mut options = options("sm_80");
    options.triple = Some("nvptx64-nvidia-cuda".into());
    assert_eq!(offset(&options, "e-p:32:32", "ptr", "i8"), "8");
    options.long_pointers = true;
    assert_eq!(offset(&options, "e-p3:32:32", "ptr addrspace(3)", "i8"), "8");
    assert_eq!(offset(&crate::options("sm_80 short"), "e-i64:64", "ptr addrspace(3)", "i8"), "4");
}

#[test]
fn what_cannot_be_honoured_is_refused() {
    for layout in ["E", "e-p1:32:32", "e-p3:16:16", "e-p3:64:64:64:32", "e-p6:64:64", "e-P1"] {
        let error = try_compile("sm_80", format!("\ntarget datalayout = \"{layout}\"")).unwrap_err();
        assert!(error.starts_with("in.ll:2:19: error: the target cannot honour"), "{error}");
    }
}

#[test]
fn inputs_may_differ_in_layout_only_on_types_that_they_do_not_use() {
    let (first, layout) = ("target datalayout = \"e-p3:32:32-i64:64\"", "target datalayout = \"e-i64:64\"");
    let second =
        |ty| format!("{layout} define ptr @f(ptr %p) {{ %q = getelementptr {ty}, ptr %p, i32 1  ret ptr %q }}");
    assert!(link(&[first, &second("{ i8, i64 }")], "").is_ok());
    assert!(link(&[first, &second("{ i8, ptr addrspace(3) }")], "").unwrap_err().contains("other offsets"));
}

#[test]
fn constant_addresses_stay_whole_once_a_kernel_takes_one() {
    let reads = "@table = addrspace(4) global [8 x i32] zeroinitializer
        define i32 @f(i64 %i) { %p = getelementptr i32, ptr addrspace(4) @table, i64 %i
          %x = load i32, ptr addrspace(4) %p  ret i32 %x }";
    assert_has(&compile("sm_80", reads), &["ld.const.b32 %r"]);
    assert_lacks(&compile("sm_80", reads), "[%rd");
    let both = format!("{reads} define ptx_kernel void @k(ptr addrspace(4) %p) {{ ret void }}");
    assert_has(&compile("sm_80", &both), &["ld.const.b32", "[%rd"]);
    assert!(try_compile("sm_90 short", &both).unwrap_err().contains("cannot be short"));
}
