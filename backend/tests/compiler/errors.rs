//! Bad input: each message, with its place, is reviewed as a snapshot.

use crate::{snapshot, try_compile};

fn review(name: &str, cases: &[(&str, &str)]) {
    let message = |(target, ir): &(&str, &str)| try_compile(target, ir).expect_err(ir) + "\n\n";
    snapshot("errors", name, &cases.iter().map(message).collect::<String>());
}

fn review_bodies(name: &str, target: &str, bodies: &[&str]) {
    let functions: Vec<String> =
        bodies.iter().map(|body| format!("define i32 @f(i32 %x, ptr %p) {{\n{body}\nret i32 0\n}}")).collect();
    review(name, &functions.iter().map(|ir| (target, ir.as_str())).collect::<Vec<_>>());
}

#[test]
fn malformed_modules() {
    let modules = [
        "hello",
        "define void @f() {\nret void",
        "define void @f() {\n}",
        "@s = constant [2 x i8] c\"open",
        "@s = constant [2 x i8] c\"abc\"",
        "@a = global [2 x i32] [i32 1]",
        "@a = global ptr @missing",
        "@a = global i8 0\n@a = global i8 1",
        "@a = global %missing zeroinitializer",
        "%t = type { %t }\n@a = global %t zeroinitializer",
        "@a = alias i8, ptr @b\n@b = alias i8, ptr @a",
        "@größe = global i8 0",
        "@a = global i8 0, align 3",
        "@a = global x86_fp80 0.0",
        "define internal void @unused() {\n%v = add i32 1, %w\nret void\n}",
        "!10 = !{}\n!nvvm.annotations = !{!1}",
        "@i = ifunc void (), ptr @i",
        "declare void @f(ptr addrspace(\"shared\"))",
        "define ptx_kernel void @k() \"nvvm.maxntid\"=\"many\" { ret void }",
    ];
    review("modules", &modules.map(|ir| ("sm_80", ir)));
}

#[test]
fn ill_typed_instructions() {
    review_bodies(
        "instructions",
        "sm_80",
        &[
            "%v = frobnicate i32 %x",
            "%v = add i64 %x, 1",
            "%v = fadd i32 %x, %x",
            "%v = add i32 %x, 1.0",
            "%v = icmp less i32 %x, 1",
            "%v = zext i32 %x to i16",
            "%v = bitcast ptr %p to i64",
            "%v = load i32, i32 %x",
            "%v = store i32 %x, ptr %p",
            "%x = add i32 1, 1",
            "%v = getelementptr {i32, i32}, ptr %p, i32 0, i32 %x",
            "%v = extractvalue {i32} zeroinitializer, 1",
            "%v = shufflevector <2 x i8> undef, <2 x i8> undef, <1 x i32> <i32 4>",
            "%v = load atomic i24, ptr %p monotonic, align 4",
            "fence syncscope(\"galaxy\") acquire",
            "%v = call i32 (i32) %p()",
            "%v = call i32 @llvm.smax.i32(i32 %x)",
            "call void @llvm.unheard.of()",
            "call void asm \"mov.b32 $1, 0;\", \"r\"(i32 %x), !srcloc !9",
            "call void asm sideeffect \"mov.b32 $1, 0;\", \"r\"(i32 %x)",
            "call void asm sideeffect \"\", \"z\"(i32 %x)",
            "call void asm sideeffect \"${0:n}\", \"r\"(i32 1)",
            "ret void",
            "call void %p(i32 %x), !callalign !{i32 131080}",
        ],
    );
}

#[test]
fn broken_control_flow() {
    review_bodies(
        "control_flow",
        "sm_80",
        &[
            "br label %nowhere",
            "entry:\nbr label %entry",
            "%v = add i32 %x, 1\nnext:",
            "%v = add i32 %w, 1\n%w = add i32 %x, 1",
            "%v = add i32 %v, 1",
            "br i1 true, label %a, label %b\na:\n%v = add i32 %x, 1\nbr label %b\nb:\nstore i32 %v, ptr %p",
            "br i1 true, label %a, label %b\na:\nbr label %b\nb:\n%v = phi i32 [ 1, %a ]",
            "switch i32 %x, label %a [ i32 1, label %a i32 1, label %a ]\na:",
            "callbr void %p() to label %a []\na:",
        ],
    );
}

#[test]
fn what_the_target_lacks() {
    let wide_swap = "define void @f(ptr %p) {\n%old = cmpxchg ptr %p, i128 0, i128 1 monotonic monotonic\nret void\n}";
    review(
        "target",
        &[
            ("sm_1000", ""),
            ("sm_80 +ptx99", ""),
            ("sm_90 +ptx70", ""),
            ("sm_80", "target triple = \"x86_64-linux-gnu\""),
            ("sm_80", wide_swap),
            ("sm_90 +ptx78", wide_swap),
            ("sm_70 +ptx60", "define void @f() {\ncall void @llvm.nvvm.cp.async.commit.group()\nret void\n}"),
            ("sm_35", "define void @f(i32 %n) {\n%p = alloca i8, i32 %n\nret void\n}"),
            ("sm_90", "define void @f(ptr %p) {\n%old = atomicrmw add ptr %p, i256 1 monotonic\nret void\n}"),
            ("sm_80", "define void @f(ptr addrspace(4) %p) {\nstore i8 0, ptr addrspace(4) %p\nret void\n}"),
            ("sm_80", "define float @f(float %x) {\n%y = call float @llvm.sin.f32(float %x)\nret float %y\n}"),
            ("sm_80", "@tile = addrspace(3) global i32 5"),
            ("sm_80", "@tile = addrspace(3) global i32 undef\n@where = global ptr addrspace(3) @tile"),
        ],
    );
}

#[test]
fn each_limit() {
    let nested = format!("@a = global {}i8{} zeroinitializer", "[1 x ".repeat(300), "]".repeat(300));
    let chained: String = (0..300).map(|n| format!("%t{} = type {{ %t{n} }}\n", n + 1)).collect();
    let expression = format!("@a = global i64 {}0{}", "add (i64 ".repeat(300), ", i64 1)".repeat(300));
    let modules = [
        "@a = global i8193 0",
        "@a = global <4097 x i8> zeroinitializer",
        "@a = global [4294967296 x [4294967296 x i8]] zeroinitializer",
        "@a = global {[2000000000 x i8], i8} {[2000000000 x i8] zeroinitializer, i8 1}",
        "define void @f(ptr %p) {\n%v = load [70000 x i8], ptr %p\nret void\n}",
        "define void @f(ptr byval([2000000 x i8]) %p) { ret void }",
        "define void @f() {\n%v = alloca [5000000000 x i8]\nret void\n}",
        &nested,
        &format!("%t0 = type {{}}\n{chained}"),
        &expression,
    ];
    review("limits", &modules.map(|ir| ("sm_80", ir)));
}

#[test]
fn an_address_space_that_the_target_lacks_is_named() {
    for ty in ["ptr addrspace(16)", "<2 x ptr addrspace(16)>", "{ i8, ptr addrspace(16) }"] {
        let message = try_compile("sm_80", format!("define {ty} @f({ty} %x) {{ ret {ty} %x }}")).unwrap_err();
        assert!(message.contains("the target has no address space 16"), "{message}");
    }
    let in_assembly = "define void @f() { call void asm \"$0\", \"m\"(ptr addrspace(16) null) ret void }";
    assert!(try_compile("sm_80", in_assembly).unwrap_err().contains("the target has no address space 16"));
}
