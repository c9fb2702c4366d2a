//! The many ways in which the same module can be written.

use crate::{assert_gives, bytes, compile, examples, try_compile};

#[test]
fn files_as_editors_save_them_give_the_same_ptx() {
    for path in examples() {
        let text = std::fs::read_to_string(path).unwrap();
        for saved in [
            text.replace('\n', "\r\n"),
            format!("\u{feff}{text}"),
            text.replace("  ", "\t"),
            text.trim_end().into(),
            format!("; größe\n{text}"),
        ] {
            assert_eq!(compile("sm_80", saved), compile("sm_80", &text));
        }
    }
}

#[test]
fn a_character_that_cannot_be_seen_is_named() {
    for (stray, shown) in [('\u{a0}', "`\\u{a0}"), ('\u{200b}', "`\\u{200b}"), ('\u{1b}', "`\\u{1b}"), ('\0', "`\\0")] {
        let error = try_compile("sm_80", format!("define{stray}void @f() {{ ret void }}")).unwrap_err();
        assert!(error.starts_with("in.ll:1:7: error: ") && error.contains(shown), "{error}");
    }
}

#[test]
fn copies_that_must_be_inline_are_as_any_other() {
    let ir = "define ptx_kernel void @k(ptr %in, ptr %out) {
        call void @llvm.memset.inline.p0.i64(ptr %out, i8 9, i64 4, i1 false)
        call void @llvm.memcpy.inline.p0.p0.i32(ptr %out, ptr %in, i32 3, i1 false)
        ret void
    }";
    assert_gives(ir, &[1, 2, 3, 4], &[1, 2, 3, 9]);
}

#[test]
fn spellings_of_one_function_give_the_same_ptx() {
    let plain = compile("sm_80", "define i32 @f(ptr %p) {\n%v = load i32, ptr %p, align 4\nret i32 %v\n}");
    for ir in [
        "define i32 @f(i32*) { %2 = load i32, i32* %0 ret i32 %2 }",
        "define i32 @\"f\"(ptr %\"a b\")\n{\n\"the entry\":\nload i32, ptr %\"a b\" ; } \"\nret i32 %0 /* } */\n}",
        "%a = type { %b }\n%b = type { i32, %a* }\ndefine i32 @f(%a* %p) { %q = getelementptr %a, %a* %p, i32 0, i32 0, i32 0 %v = load i32, i32* %q ret i32 %v }",
        r#"define i32 @"\01f"(ptr addrspace("P") %p) { %v = load i32, ptr %p, !a\20b !{} ret i32 %v } !\31 = !{}"#,
        "define i32 @f(ptr %p) { %v = load i32, ptr %p ret i32 %v }\ndeclare void @g()\nuselistorder ptr @g, { 1, 0 }",
        "define dso_local noundef i32 @f(ptr future(1, \"x)\") nofree %p) unnamed_addr #7 later section \"s\" !x !{} {\n\
         #dbg_value(ptr %p, !0, !DIExpression(), !0)\n%v = load i32, ptr %p, !unheard.of !0\nret i32 %v\n}\n\
         attributes #7 = { unknown(word: 3) \"k\"=\"}\" }\n!0 = distinct !{!\"(\"}",
    ] {
        assert_eq!(compile("sm_80", ir), plain, "{ir}");
    }
}

#[test]
fn spellings_of_one_kernel_give_the_same_ptx() {
    let plain = compile("sm_90", r#"define ptx_kernel void @k() "nvvm.maxclusterrank"="4" { ret void }"#);
    for (convention, key) in [("cc71", "maxclusterrank"), ("cc 71", "cluster_max_blocks")] {
        let annotations = format!("!nvvm.annotations = !{{!0}}  !0 = !{{ptr @k, !\"{key}\", i32 4}}");
        assert_eq!(compile("sm_90", format!("define {convention} void @k() {{ ret void }}  {annotations}")), plain);
    }
}

#[test]
fn each_form_of_literal_has_its_bits() {
    let stored = |ty: &str, literal: &str, wanted: &[u8]| {
        assert_gives(
            &format!("define ptx_kernel void @k(ptr %in, ptr %out) {{\nstore {ty} {literal}, ptr %out\nret void\n}}"),
            &[],
            wanted,
        );
        let load = format!("%v = load volatile {ty}, ptr @v\nstore {ty} %v, ptr %out");
        assert_gives(
            &format!(
                "@v = global {ty} {literal}\ndefine ptx_kernel void @k(ptr %in, ptr %out) {{\n{load}\nret void\n}}"
            ),
            &[],
            wanted,
        );
    };
    for (literal, bits) in [
        ("0.1", 0.1f32.to_bits()),
        ("-0.0", 1 << 31),
        ("0x1.8p1", 3f32.to_bits()),
        ("0x7FF0000020000000", 0x7f80_0001),
        ("f0x00000001", 1),
        ("-qnan", 0xffc0_0000),
    ] {
        stored("float", literal, &bits.to_le_bytes());
    }
    stored("half", "1.5", &[0x00, 0x3e]);
    stored("bfloat", "0xRC020", &[0x20, 0xc0]);
    stored("fp128", "0xL00000000000000013FFF000000000000", &(0x3fffu128 << 112 | 1).to_le_bytes());
    stored("i128", "-170141183460469231731687303715884105727", &(i128::MIN + 1).to_le_bytes());
    stored("i64", "u0xFFFFFFFF00000001", &0xffff_ffff_0000_0001u64.to_le_bytes());
    stored("<3 x i16>", "splat (i16 -2)", &bytes([-2; 3], i16::to_le_bytes));
    stored("[3 x i8]", r#"c"\\\0Aa""#, b"\\\na");
    stored(
        "i32",
        "trunc (i64 sub (i64 ptrtoint (ptr getelementptr ({i8, i64}, ptr null, i32 1) to i64), i64 1) to i32)",
        &[15, 0, 0, 0],
    );
}
