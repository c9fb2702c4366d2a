//! Corners of LLVM's language reference, with the results that it states.

use crate::{assert_gives, assert_has, compile, words};

/// A kernel whose body makes `%r` of the words `%x` and `%y`.
#[track_caller]
fn assert_computes(definitions: &str, body: &str, operands: [i32; 2], result: i32) {
    let ir = format!(
        "{definitions}
        define ptx_kernel void @k(ptr %in, ptr %out) {{
        entry:
            %x = load i32, ptr %in
            %second = getelementptr i32, ptr %in, i32 1
            %y = load i32, ptr %second
            {body}
            store i32 %r, ptr %out
            ret void
        }}"
    );
    assert_gives(&ir, &words(operands), &words([result]));
}

#[test]
fn a_volatile_load_happens_though_nothing_uses_it() {
    for ty in ["i8", "i128", "<2 x i32>", "<4 x float>", "<4 x half>"] {
        let ptx = compile("sm_80", format!("define void @f(ptr %p) {{ %v = load volatile {ty}, ptr %p  ret void }}"));
        assert_eq!(ptx.matches("ld.volatile").count(), 1, "{ptx}");
    }
}

#[test]
fn all_users_of_a_frozen_value_see_the_same() {
    // Lanes in registers of their own, and packed into one.
    for lane in ["i64", "i16"] {
        let body = "%given = bitcast i32 %x to float
            %low = fptosi float %given to LANE
            %partial = insertelement <2 x LANE> undef, LANE %low, i32 0
            %frozen = freeze <2 x LANE> %partial
            %lane = extractelement <2 x LANE> %frozen, i32 1
            %is_zero = icmp eq i32 %y, 0
            br i1 %is_zero, label %end, label %other
        other:
            store volatile i32 1, ptr %out
            br label %end
        end:
            %same = phi LANE [ %lane, %entry ], [ %low, %other ]
            %differs = icmp ne LANE %same, %lane
            %r = zext i1 %differs to i32";
        assert_computes("", &body.replace("LANE", lane), [5f32.to_bits() as _, 0], 0);
    }
}

#[test]
fn an_insertion_leaves_its_operand_as_it_was() {
    let first = "%pair = insertvalue { i32, i32 } zeroinitializer, i32 %x, 0";
    let others: String = (1..40)
        .map(|n| format!("%n{} = insertvalue %nest %n{n}, {{ i32, i32 }} zeroinitializer, 1\n", n + 1))
        .collect();
    let nested =
        format!("%n1 = insertvalue %nest poison, {{ i32, i32 }} %pair, 0\n{others}%old = extractvalue %nest %n40, 0");
    for passing in ["%old = freeze { i32, i32 } %pair", &nested] {
        let body = format!(
            "{first}\n{passing}
            %new = insertvalue {{ i32, i32 }} %old, i32 %y, 0
            %after = call i32 @first({{ i32, i32 }} %new)
            %before = extractvalue {{ i32, i32 }} %old, 0
            %r = sub i32 %after, %before"
        );
        let definitions = "%nest = type [2 x { i32, i32 }]
            define i32 @first({ i32, i32 } %pair) { %v = extractvalue { i32, i32 } %pair, 0  ret i32 %v }";
        assert_computes(definitions, &body, [3, 10], 7);
    }
}

#[test]
fn questions_to_the_compiler() {
    for (question, answer) in [
        ("is.constant.i1(i1 %flag)", 0),
        ("is.constant.i32(i32 7)", 1),
        ("is.constant.p0(ptr @k)", 0),
        ("allow.ubsan.check(i8 1)", 1),
        ("allow.runtime.check(metadata !\"bounds\")", 1),
    ] {
        let body =
            format!("%flag = trunc i32 %x to i1\n%answer = call i1 @llvm.{question}\n%r = zext i1 %answer to i32");
        assert_computes("", &body, [1, 0], answer);
    }
}

#[test]
fn a_failed_check_traps() {
    assert_has(&compile("sm_80", "define void @f() { call void @llvm.ubsantrap(i8 3)  ret void }"), &["trap;"]);
}

#[test]
fn convergence_tokens_need_no_code() {
    let body = "%token = call token @llvm.experimental.convergence.entry()
        %r = call i32 @same(i32 %x) [ \"convergencectrl\"(token %token) ]";
    assert_computes("define i32 @same(i32 %x) { ret i32 %x }", body, [6, 0], 6);
}

/// Up to LLVM 17 a mask could be narrower than its pointer.
#[test]
fn a_narrow_mask_clears_the_high_bits() {
    let body = "%all = sext i32 %x to i64
        %p = inttoptr i64 %all to ptr
        %masked = call ptr @llvm.ptrmask.p0.i32(ptr %p, i32 -16)
        %bits = ptrtoint ptr %masked to i64
        %high = lshr i64 %bits, 28
        %r = trunc i64 %high to i32";
    assert_computes("", body, [-1, 0], 15);
}

#[test]
fn vector_operations_can_be_constants() {
    let vector =
        "<2 x i32> bitcast (i64 ptrtoint (ptr getelementptr (i8, ptr null, i64 u0x500000003) to i64) to <2 x i32>)";
    let swapped = format!("<2 x i32> shufflevector ({vector}, <2 x i32> poison, <2 x i32> <i32 1, i32 0>)");
    let changed = format!("<2 x i32> insertelement ({swapped}, i32 9, i32 1)");
    for (lane, value) in [5, 9].into_iter().enumerate() {
        let body = format!("%r = call i32 @llvm.abs.i32(i32 extractelement ({changed}, i32 {lane}), i1 false)");
        assert_computes("", &body, [0, 0], value);
    }
}

#[test]
fn an_alias_is_in_the_space_of_its_aliasee() {
    let definitions = "@pair = addrspace(1) global [2 x i32] [i32 4, i32 8]
        @last = internal alias i32, getelementptr (i32, ptr addrspace(1) @pair, i64 1)";
    assert_computes(definitions, "%r = load i32, ptr addrspace(1) @last", [0, 0], 8);
}

#[test]
fn addresses_in_initializers() {
    let lane = "@v = global <4 x i24> poison  @p = global ptr getelementptr (<4 x i24>, ptr @v, i32 0, i32 2)";
    assert_has(&compile("sm_80", lane), &["p = generic(v)+6;"]);
    let wrapped = "@n = global i64 ptrtoint (ptr getelementptr (i8, ptr null, i32 -1) to i64)";
    assert_has(&compile("sm_80 nvptx", wrapped), &["n = 4294967295;"]);
}

#[test]
fn a_call_through_a_pointer_has_the_alignments_that_its_metadata_gives() {
    let ir = "define void @f(ptr %p, { i32 } %s) {
        %v = call { i32 } %p(i32 0, { i32 } %s), !callalign !{i32 8, i32 131088}
        ret void
    }";
    let prototype = ".callprototype (.param .align 8 .b8 _[4]) _ (.param .b32 _, .param .align 16 .b8 _[4]);";
    assert_has(&compile("sm_80", ir), &[prototype]);
}

/// `opt -O2` gives accesses of these variables these alignments.
#[test]
fn a_variable_is_as_aligned_as_the_optimizer_assumes() {
    for (ty, alignment) in [("[16 x i8]", 1), ("[17 x i8]", 16), ("{ i8 }", 8), ("[2 x <{ i8 }>]", 8), ("i16", 2)] {
        assert_has(&compile("sm_80", format!("@v = global {ty} zeroinitializer")), &[&format!(".align {alignment} ")]);
    }
    assert_has(&compile("sm_80", "@v = global [17 x i8] zeroinitializer, align 2"), &[".align 2 "]);
}

#[test]
fn a_forbidden_call_is_an_error_only_if_it_stays() {
    let calling = |condition| {
        let module = format!(
            r#"declare void @old() "dontcall-error"="use the new one"
               define void @f(i1 %c) {{ br i1 {condition}, label %call, label %end
               call: call void @old()  br label %end
               end: ret void }}"#
        );
        crate::try_compile("sm_80", module)
    };
    assert!(calling("%c").unwrap_err().contains("`@old` must not be called: use the new one"));
    calling("false").unwrap();
}
