//! Inline assembly: its effects, constraints, modifiers and escapes. The texts are those that llc 22 prints.

use crate::{assert_has, assert_lacks, assert_maps, compile, word_kernel};

#[test]
fn operands_and_escapes_print_as_in_llc() {
    let at = "ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @g, i64 4)";
    for (template, constraint, argument, printed) in [
        ("$0", "nr", "i32 5", "5"),
        ("$0", "r|n", "i32 5", "5"),
        ("$0", "imr", "i32 5", "5"),
        ("$0", "X", "i32 5", "5"),
        ("$0", "n", "i128 -7", "-7"),
        ("$0", "nr", "i32 %x", "%r1"),
        ("$0", "X", "i32 %x", "%r1"),
        ("$0", "l|r", "i32 %x", "%r1"),
        ("$0", "i", at, "g+4"),
        ("$0", "s", at, "g+4"),
        ("${0:n} ${0:s} ${0:a} ${0:c}", "n", "i32 5", "-5 27 5 5"),
        ("$(a$|b$0$) $| $) $$ ${:private}x ${:comment}", "n", "i32 5", "a | } $ x //"),
    ] {
        let ir = format!(
            "@g = addrspace(1) global [4 x i32] zeroinitializer
            define void @f(i32 %x) {{ call void asm sideeffect \"<{template}>\", \"{constraint}\"({argument})  ret void }}"
        );
        assert_has(&compile("sm_80", ir), &[&format!("<{printed}>")]);
    }
}

#[test]
fn operands_go_through_memory() {
    for statement in [
        r#"call void asm "add.s32 $0, $1, 1;", "=*r,r"(ptr elementtype(i32) %a, i32 %x)"#,
        r#"call void asm "add.s32 $0, $0, 1;", "=*rm,0"(ptr elementtype(i32) %a, i32 %x)"#,
        r#"call void asm "add.s32 $0, $0, 1;", "=*r|m,0|0"(ptr elementtype(i32) %a, i32 %x)"#,
        r#"call void asm "{ .reg .b32 t; ld.b32 t, $1; add.s32 t, t, 1; st.b32 $0, t; }", "=*m,m"(ptr elementtype(i32) %a, i32 %x)"#,
        r#"%y = call i32 asm "add.s32 $0, $2, 1; mov.b32 $1, 0;", "=*r,=r,r"(ptr elementtype(i32) %a, i32 %x)"#,
    ] {
        assert_maps(&word_kernel(&format!("%a = alloca i32\n{statement}\n%r = load i32, ptr %a")), 4, 5);
    }
}

#[test]
fn only_assembly_that_is_known_to_be_pure_is_dropped_or_passed() {
    let around = |statement: &str| {
        let ir = format!(
            "define i32 @f(ptr %p) {{ %a = load i32, ptr %p, align 8\n{statement}
               %q = getelementptr i8, ptr %p, i64 4  %b = load i32, ptr %q  %r = add i32 %a, %b  ret i32 %r }}
             attributes #0 = {{ convergent memory(none) }}"
        );
        compile("sm_80", ir)
    };
    for statement in [
        r#"call void asm "marker", ""() memory(none)"#,
        r#"call i32 asm "marker", "=r,l"(ptr %p)"#,
        r#"call i32 asm "marker", "=r,l"(ptr %p) memory(argmem: write)"#,
        r#"call i32 asm "marker", "=r"() #0"#,
        r#"call i32 asm "marker", "=r,~{memory}"() readnone"#,
    ] {
        assert_has(&around(statement), &["ld.b32", "marker", "ld.b32"]);
    }
    let pure = around(r#"call i32 asm "marker", "=r"() memory(none)"#);
    assert_lacks(&pure, "marker");
    assert_has(&pure, &["ld.v2.b32"]);
}

#[test]
fn asm_goto_takes_its_labels_with_its_outputs() {
    let ir = word_kernel(
        r#"%y = callbr i32 asm "{ .reg .pred p; add.s32 $0, $1, 1; setp.eq.s32 p, $0, 2; @p bra ${2:l}; setp.eq.s32 p, $0, 3; @p bra $3; }",
              "=r,r,!i,!i"(i32 %x) to label %on [label %one, label %join]
        on: br label %join
        one: br label %join
        join: %base = phi i32 [ 100, %on ], [ 200, %one ], [ 300, %0 ]
        %r = add i32 %base, %y"#,
    );
    for (from, to) in [(0, 101), (1, 202), (2, 303)] {
        assert_maps(&ir, from, to);
    }
}

#[test]
fn assembly_raises_a_version_that_is_not_pinned() {
    let ir = |text: &str| format!("define void @f() {{ call void asm sideeffect \"{text}\", \"\"()  ret void }}");
    for (text, version) in [
        ("@p st.shared::cta.b32 [a], b;", "7.8"),
        ("ld.global.L1::evict_last.b32 a, [b];", "7.4"),
        ("mov.u32 a, %aggr_smem_size;", "8.1"),
        ("add.s32 a, b, c;", "7.0"),
    ] {
        assert_has(&compile("sm_80", ir(text)), &[&format!(".version {version}")]);
        assert_has(&compile("sm_80", format!("module asm \"{text}\"")), &[&format!(".version {version}")]);
        assert_has(&compile("sm_80 +ptx71", ir(text)), &[".version 7.1"]);
    }
}
