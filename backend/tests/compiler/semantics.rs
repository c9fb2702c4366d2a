//! Corners of LLVM's language reference, with the results that it states.

use crate::{assert_gives, compile, words};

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
    let body = "%partial = insertelement <2 x i32> undef, i32 %x, i32 0
        %frozen = freeze <2 x i32> %partial
        %lane = extractelement <2 x i32> %frozen, i32 1
        %is_zero = icmp eq i32 %y, 0
        br i1 %is_zero, label %end, label %other
    other:
        store volatile i32 1, ptr %out
        br label %end
    end:
        %same = phi i32 [ %lane, %entry ], [ %x, %other ]
        %r = sub i32 %same, %lane";
    assert_computes("", body, [5, 0], 0);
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
