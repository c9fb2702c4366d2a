//! Each test breaks a copy of the target files, and snapshots the error.

use crate::{Copy, snapshot, without_line_numbers};

const TWICE: &str = "let Spelling = \"llvm.twice\" in def twice : Operation<[T], [T], AnyOf<[i32, i64]>>;\n";

fn fails(name: &str, copy: Copy) {
    let copy = if name.starts_with("live") { copy } else { copy.without_intrinsics() };
    snapshot(&format!("tdgen/errors/{name}"), &without_line_numbers(&copy.load().err().expect("the checks passed")));
}

macro_rules! broken {
    ($($name:ident: $copy:expr;)*) => {$(
        #[test]
        fn $name() {
            fails(stringify!($name), $copy);
        }
    )*};
}

/// With the operation `twice`.
fn adding(records: &str) -> Copy {
    let lines: Vec<&str> = records.lines().map(str::trim_start).collect();
    Copy::adding(&format!("{TWICE}{}\n", lines.join("\n")))
}

/// With an instruction for `twice` too.
fn beside_instruction(records: &str) -> Copy {
    adding(&format!("def : Instruction<(twice $a), \"twice $d, $a\">;\n{records}"))
}

broken! {
    total_type: adding(r#"def : Instruction<(twice i32:$a), "twice $d, $a">;"#);
    total_processor: adding(r#"def : Instruction<(twice $a), "twice $d, $a", [Lacking<Needs<80>>]>;"#);
    total_trait: adding(r#"let Flags = [nsw] in def scale : Operation<[T], [T], AnyOf<[i32, i64]>>;
        def : Expand<(twice $a), (With<[nsw]> (scale $a))>;
        def : Instruction<(scale $a), "scale $d, $a", [Without<nsw>]>;"#);
    total_shape: beside_instruction(r#"def token : Opaque<"token", 32>;"#);
    total_printer: Copy::adding("")
        .replacing("nvptx/instructions/control.td", r#""ret">"#, r#""ret", [Needs<30>]>"#);
    total_literal: beside_instruction(r#"def b96 : Opaque<"", 96>;
        def B96 : RegisterClass<"%t", ".b96", [b96]>;
        def : Unary<copy, b96, "mov.b96">;"#);

    terminating_self: adding("def : Expand<(twice $a), (twice (add $a, 1))>;");
    terminating_pair: adding("def : Expand<(twice i32:$a), (trunc (twice (zext i64, $a)))>;
        def : Expand<(twice i64:$a), (zext (twice (trunc i32, $a)))>;");
    terminating_combine: beside_instruction("def : Combine<(twice (twice $a)), (twice (twice $a))>;");
    terminating_shape: beside_instruction("let Priority = 99 in def : BitcastType<i256>;");

    unambiguous_types: beside_instruction(r#"def : Instruction<(twice i64:$a), "other $d, $a", [Hopper]>;"#);
    unambiguous_patterns: beside_instruction(r#"def : Instruction<(twice Imm<i32, 0, 8>:$a), "small $d, $a">;
        def : Instruction<(twice Imm<i32, 8, 99>:$a), "large $d, $a">;"#);
    unambiguous_intrinsic: beside_instruction(r#"def : Intrinsic<"llvm.f", [], [i32], "one $a0">;
        def : Intrinsic<"llvm.f", [], [RegisterInts], "other $a0">;"#);
    unambiguous_literal: beside_instruction(r#"def : Literal<f32, "0x", true>;"#);

    live_shadowed: beside_instruction("def : Expand<(twice i32:$a), (add $a, $a)>;");
    live_no_processor: beside_instruction(r#"let Priority = 61 in def : Unary<twice, i32, "x", [Lacking<Needs<20>>]>;"#);
    live_no_flag: beside_instruction(r#"let Priority = 61 in def : Unary<twice, i32, "x", [nsw]>;"#);
    live_no_type: beside_instruction(r#"let Priority = 61 in def : Unary<twice, f32, "x">;"#);
    same_name_in_rust: beside_instruction("def Twice : Operation<[i32], [i32]>;");
    unknown_processor: beside_instruction(r#"let Priority = 61 in def : Unary<twice, i32, "x", [Needs<63, 75>]>;"#);
    unknown_version: beside_instruction(r#"let Priority = 61 in def : Unary<twice, i32, "x", [Needs<75, 66>]>;"#);
    operand_not_printed: beside_instruction(r#"let Priority = 61 in def : Instruction<(twice i32:$a), "x $d">;"#);
    declared_too_narrow: beside_instruction(r#"let Priority = 61 in def : Declare<variable, f64, ".b16x2">;"#);
    no_result_or_effect: beside_instruction(r#"def : Intrinsic<"llvm.nvvm.x", [], [i32], "x $a0", ReadsMemory>;"#);
    terminating_undone: beside_instruction("def : Combine<(twice i32:$a), (xor (xor $a, 1), 2)>;
        def : Combine<(xor (xor i32:$a, 1), 2), (twice $a)> { let Priority = 50; }");
    terminating_expansion_undone: beside_instruction("let Priority = 50 in
        def : Combine<(sub (umax i64:$a, $b), $b), (usub_sat $a, $b)>;");
    live_unreachable: beside_instruction(r#"def helper : Operation<[i32], [i32]>;
        def : Instruction<(helper $a), "helper $d, $a">;"#);
    live_hidden_pattern: beside_instruction(r#"let Priority = 61 in def : Instruction<(twice Imm<i32>:$a), "any $d, $a">;
        def : Instruction<(twice Imm<i32, 0, 8>:$a), "small $d, $a">;"#);

    typed_expansion: adding("def : Expand<(twice i32:$a), (eq $a, 0)>;
        def : Expand<(twice i64:$a), (fadd $a, $a)>;");
    typed_instruction: adding(r#"def : Instruction<(twice $a), "twice $a">;
        let Priority = 61 in def : Unary<bitreverse, i8, "brev.b8">;"#);
    typed_routine: adding(r#"def : Expand<(twice $a), (Routine<"absent"> $a)>;"#);
    typed_printer: beside_instruction("let Priority = 61 in def : Expand<(end_thread), (trap)>;
        let Priority = 61 in def : Alias<(copy i16:$a)>;");

    model_names: adding(r#"def : Instruction<(twice $value), "twice $d, $valeu">;
        def : Instruction<(twice $a), "twice${fzt} $d, $a">;
        def : Instruction<(twice $a), "twice $d, ${a:rge}">;
        foreach t = [i32, i64] in def : Expand<(twice t:$value), (add $value, $vaule)>;"#);
    model_operands: adding(r#"def : Instruction<(twice $a, $b), "twice $d, $a">;
        def : Expand<(twice $a), (add $a)>;
        def : Expand<(twice 1), (seq 2)>;"#);
    model_cyclic_set: adding("def Loop : AnyOf<[]> { let Sets = [Loop]; }");
    model_cyclic_feature: adding("def Never : Lacking<Hopper> { let Of = Never; }");
    model_cyclic_holder: adding("def : WidenType<i8, Holder<T>>;");
    model_huge_feature: adding(r#"def F0 : Needs<30>;
        foreach n = 1...60 in def F # n : Either<!listsplat(!cast<Feature>("F" # !sub(n, 1)), 2)>;"#);
    model_address_space: adding("def Far : AddressSpace<0x7fffffff>;");
    model_column: adding(r#"def : Row<"Fact", ["Type"]> { int Type = 1; }"#);
}

#[test]
fn no_action_panics_on_any_operation() {
    let ops = "!instances<Operation>()";
    for action in [
        format!("Split<{ops}, AnyType>"),
        format!("Bitcast<{ops}, AnyOf<[f32, v2i8, i1]>>"),
        format!("Chunk<{ops}, AnyType, []> {{ let TIn = AnyOf<[i1, v2i8]>; }}"),
        format!("Widen<{ops}, AnyOf<[f32, v2i8]>, AllBits<Half<U>>>"),
    ] {
        let error = Copy::adding(&format!(
            "let Priority = 99 in def : {action}{}",
            if action.ends_with('}') { "" } else { ";" }
        ));
        let error = error.without_intrinsics().load().err().expect(&action);
        assert!(error.contains("this rule is ill-typed"), "{error}");
    }
}
