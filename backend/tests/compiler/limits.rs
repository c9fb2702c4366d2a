//! Each limit of `docs/limits.md` takes its own value and refuses the next. `errors` reviews the messages.

use tdgen_backend::Compilation;

use crate::{compile, options, try_compile};

#[track_caller]
fn assert_limit(most: u64, message: &str, module: impl Fn(u64) -> String) {
    compile("sm_80", module(most));
    let error = try_compile("sm_80", module(most + 1)).unwrap_err();
    assert!(error.starts_with("in.ll:") && error.contains(message), "{error}");
}

#[test]
fn types() {
    assert_limit(8192, "8192 bits", |bits| format!("@a = global i{bits} 1"));
    assert_limit(4096, "4096 integers", |lanes| format!("@a = global <{lanes} x i8> zeroinitializer"));
    assert_limit(32_767, "at most 32767", |space| format!("declare void @f(ptr addrspace({space}))"));
    assert_limit(1 << 47, "2^47 bytes", |bytes| format!("@a = external global [{bytes} x i8]"));
}

#[test]
fn nesting() {
    assert_limit(256, "256 levels", |levels| {
        let chain: String = (1..levels).map(|n| format!("%t{} = type {{ %t{n} }}\n", n + 1)).collect();
        format!("%t1 = type {{ i8 }}\n{chain}@a = global %t{levels} zeroinitializer")
    });
    // Each type is used before its definition, and so counts twice.
    assert_limit(128, "256 levels", |levels| {
        let chain: String = (1..levels).map(|n| format!("%t{n} = type {{ %t{} }}\n", n + 1)).collect();
        format!("{chain}%t{levels} = type {{ i8 }}")
    });
    assert_limit(256, "256 levels", |sums| {
        format!("@a = global i64 {}0{}", "add (i64 ".repeat(sums as usize), ", i64 1)".repeat(sums as usize))
    });
}

#[test]
fn values() {
    let load = |ty: String| format!("define void @f(ptr %p) {{ %v = load {ty}, ptr %p  ret void }}");
    // The array counts as one.
    assert_limit(65_535, "65536 members", |count| load(format!("[{count} x i8]")));
    assert_limit(1024, "1048576 bytes", |count| load(format!("[{count} x i8192]")));
    for instruction in [
        "zext <N x i1> poison to <N x i8192>",
        "shufflevector <1 x i8192> poison, <1 x i8192> poison, <N x i32> zeroinitializer",
        "freeze <N x i8192> splat (i8192 1)",
    ] {
        assert_limit(1024, "1048576 bytes", |lanes| {
            format!("define void @f() {{ %v = {}  ret void }}", instruction.replace('N', &lanes.to_string()))
        });
    }
    assert_limit(1 << 20, "1048576 bytes", |bytes| {
        format!("define void @f(ptr byval([{bytes} x i8]) %p) {{ ret void }}")
    });
    assert_limit(u32::MAX.into(), "4 GiB", |bytes| {
        format!("define void @f() {{ %v = alloca [{bytes} x i8]  ret void }}")
    });
}

/// The limit itself would print as 3 GiB, so only what lies around it is tried.
#[test]
fn initializers() {
    let zeros = "[1073741824 x i8] zeroinitializer";
    compile("sm_80", format!("@a = global {{ i8, [1073741824 x i8] }} {{ i8 1, {zeros} }}"));
    let error = try_compile("sm_80", format!("@a = global {{ [1073741824 x i8], i8 }} {{ {zeros}, i8 1 }}"));
    assert!(error.unwrap_err().contains("more than 1 GiB"));
}

#[test]
fn aliases() {
    assert_limit(32, "through 32 others", |count| {
        let chain: String = (0..count).map(|n| format!("@a{} = internal alias i8, ptr @a{n}\n", n + 1)).collect();
        format!("@a0 = global i8 0\n{chain}")
    });
}

#[test]
fn inputs() {
    let options = options("sm_80");
    let refusal = "the inputs must be under 2 GiB together, and fewer than 65,536";
    // Pages that are never touched take no memory.
    let mut large = vec![0; 1 << 31];
    large[0] = b'\n';
    let error = Compilation::new(&options).input("a", b"").input("b", &large).to_ptx().unwrap_err();
    assert_eq!((error.file.as_deref(), error.message.as_str()), (Some("b"), refusal));

    let many = |count| (0..count).fold(Compilation::new(&options), |all, _| all.input("a", b"")).to_ptx();
    assert!(many(65_535).is_ok());
    assert_eq!(many(65_536).unwrap_err().message, refusal);
}

#[test]
fn operations_on_large_values() {
    // A `freeze` copies 65,535 members, which counts as 8,192 steps.
    let copying = |count: usize| {
        let lines = "%v# = insertvalue [65535 x i32] zeroinitializer, i32 #, 0
                     %w# = freeze [65535 x i32] %v#
                     %e# = extractvalue [65535 x i32] %w#, 0
                     store volatile i32 %e#, ptr null\n";
        let body: String = (0..count).map(|n| lines.replace('#', &n.to_string())).collect();
        format!("define void @f() {{\n{body}ret void }}")
    };
    compile("sm_80", copying(10));
    let error = try_compile("sm_80", copying(2049)).unwrap_err();
    assert!(error.starts_with("in.ll:") && error.contains("more than 16777216 steps"), "{error}");
}
