//! Each test breaks the small target, and snapshots the error. So no edit of a shipped target changes one.

use crate::{Copy, small, snapshot, without_line_numbers};

const TWICE: &str = r#"let Spelling = "llvm.double" in def twice : Operation<[T], [T], Words>;
class Twice<TypeSet t, list<Condition> when = []> : Instruction<(twice t:$a), "other $d, $a", when>;
"#;

macro_rules! broken {
    ($($name:ident: $errors:expr;)*) => {$(
        #[test]
        fn $name() {
            let errors = $errors.expect("the checks passed");
            snapshot(concat!("tdgen/errors/", stringify!($name)), &without_line_numbers(&errors));
        }
    )*};
}

/// With the operation `twice`.
fn adding(records: &str) -> Option<String> {
    let lines: Vec<&str> = records.lines().map(str::trim_start).collect();
    small::errors(|text| text, &format!("{TWICE}{}\n", lines.join("\n")))
}

/// With an instruction for `twice` too.
fn beside_instruction(records: &str) -> Option<String> {
    adding(&format!("def : Instruction<(twice $a), \"twice $d, $a\">;\n{records}"))
}

/// With an intrinsic of these results and operands.
fn named(signatures: &str, template: &str) -> Option<String> {
    beside_instruction(&format!("def : NamedIntrinsic<\"llvm.f\", {signatures}, \"{template}\">;"))
}

#[test]
fn an_instruction_completes_the_operation() {
    assert_eq!(beside_instruction(""), None);
}

broken! {
    total_type: adding(r#"def : Instruction<(twice i32:$a), "twice $d, $a">;"#);
    total_processor: adding(r#"def : Instruction<(twice $a), "twice $d, $a", [Lacking<Needs<2>>]>;"#);
    total_trait: adding(r#"let Flags = [exact] in def scale : Operation<[T], [T], Words>;
        def : Expand<(twice $a), (With<[exact]> (scale $a))>;
        def : Instruction<(scale $a), "scale $d, $a", [Without<exact>]>;"#);
    total_shape: beside_instruction(r#"def ticket : Opaque<"ticket", 32>;"#);
    total_printer: small::errors(|text| text.replace(r#""mov $d, $a">"#, r#""mov $d, $a", [Needs<2>]>"#), "");
    total_literal: small::errors(|text| text.replace("Literal<InRegisters", "Literal<Except<InRegisters, [f32]>"), "");

    terminating_self: adding("def : Expand<(twice $a), (twice (add $a, 1))>;");
    terminating_pair: adding("def : Expand<(twice i32:$a), (trunc (twice (zext i64, $a)))>;
        def : Expand<(twice i64:$a), (zext (twice (trunc i32, $a)))>;");
    terminating_combine: beside_instruction("def : Combine<(twice (twice $a)), (twice (twice $a))>;");
    terminating_shape: beside_instruction("let Priority = 99 in def : BitcastType<i128>;");
    terminating_undone: beside_instruction("def : Combine<(twice i32:$a), (add (add $a, 1), 2)>;
        def : Combine<(add (add i32:$a, 1), 2), (twice $a)>;");
    terminating_expansion_undone: adding("def : Expand<(twice $a), (add $a, $a)>;
        def : Combine<(add i64:$a, $a), (twice $a)>;");

    unambiguous_types: beside_instruction("def : Twice<i64, [fused]>;");
    unambiguous_patterns: beside_instruction(r#"def : Instruction<(twice Imm<i32, 0, 8>:$a), "small $d, $a">;
        def : Instruction<(twice Imm<i32, 8, 99>:$a), "large $d, $a">;"#);
    unambiguous_intrinsic: beside_instruction(r#"def : Intrinsic<"llvm.f", [], [i32], "one $a0">;
        def : Intrinsic<"llvm.f", [], [Words], "other $a0">;"#);
    unambiguous_literal: beside_instruction(r#"def : Literal<f32, "0x", true>;"#);

    live_shadowed: beside_instruction("def : Expand<(twice i32:$a), (add $a, $a)>;");
    live_no_processor: beside_instruction("let Priority = 61 in def : Twice<i32, [Lacking<Needs<1>>]>;");
    live_no_flag: beside_instruction("let Priority = 61 in def : Twice<i32, [exact]>;");
    live_no_type: beside_instruction("let Priority = 61 in def : Twice<f32>;");
    live_unreachable: beside_instruction(r#"def helper : Operation<[i32], [i32]>;
        def : Instruction<(helper $a), "helper $d, $a">;"#);
    live_hidden_pattern: beside_instruction(r#"let Priority = 61 in def : Instruction<(twice Imm<i32>:$a), "any $d, $a">;
        def : Instruction<(twice Imm<i32, 0, 8>:$a), "small $d, $a">;"#);

    same_name_in_rust: beside_instruction("def TWICE : Operation<[i32], [i32]>;");
    unknown_processor: beside_instruction("let Priority = 61 in def : Twice<i32, [Needs<20, 2>]>;");
    unknown_version: beside_instruction("let Priority = 61 in def : Twice<i32, [Needs<2, 15>]>;");
    operand_not_printed: beside_instruction(r#"let Priority = 61 in def : Instruction<(twice i32:$a), "x $d">;"#);
    declared_too_narrow: beside_instruction(r#"def : Declare<variable, i64, ".b16x2">;"#);
    no_result_or_effect: beside_instruction(r#"def : Intrinsic<"llvm.f", [], [i32], "x $a0", ReadsMemory>;"#);
    held_on_some_processors: beside_instruction("let When = [fused] in def : BitcastType<f32>;");

    typed_expansion: adding("def : Expand<(twice i32:$a), (trunc i1, $a)>;
        def : Expand<(twice i64:$a), (extract_byte $a, $a)>;");
    typed_instruction: adding(r#"def : Instruction<(twice $a), "twice $a">;
        def : Instruction<(shl i8:$a, $b), "shl $d, $a, $b">;"#);
    typed_routine: adding(r#"def : Expand<(twice $a), (Routine<"absent"> $a)>;"#);
    typed_printer: beside_instruction("let Priority = 61 in def : Alias<(copy i32:$a)>;");
    typed_result: adding("def : Expand<(twice $a), (NthResult<2> (carry $a, $a))>;");

    named_register: named("(signature), (signature i128:$wide)", "f ${wide.0}, ${wide.2}");
    named_uneven: named("(signature), (signature Scalars:$any)", "f $any");
    named_twice: named("(signature i32:$x), (signature i32:$x)", "f $x");
    named_not: named("(signature), (signature i32)", "f $a0");

    model_names: adding(r#"def : Instruction<(twice $value), "twice $d, $valeu">;
        def : Instruction<(twice $a), "twice${odrer} $d, $a">;
        def : Instruction<(twice $a), "twice $d, ${a:rge}">;
        foreach t = [i32, i64] in def : Expand<(twice t:$value), (add $value, $vaule)>;"#);
    model_operands: adding(r#"def : Instruction<(twice $a, $b), "twice $d, $a">;
        def : Expand<(twice $a), (add $a)>;
        def : Expand<(twice 1), (seq 2)>;"#);
    model_cyclic_set: adding("def Loop : AnyOf<[]> { let Sets = [Loop]; }");
    model_cyclic_feature: adding("def Never : Lacking<fused> { let Of = Never; }");
    model_cyclic_holder: adding("def : WidenType<i8, Holder<T>>;");
    model_huge_feature: adding(r#"def F0 : Needs<2>;
        foreach n = 1...60 in def F # n : Either<!listsplat(!cast<Feature>("F" # !sub(n, 1)), 2)>;"#);
    model_address_space: adding("def Far : AddressSpace<0x7fffffff>;");
    model_column: adding(r#"def : Row<"Other", ["Type"]> { int Type = 1; }"#);
}

#[test]
fn no_action_panics_on_any_operation() {
    let ops = "!instances<Operation>()";
    for action in [
        format!("Split<{ops}, AnyType>;"),
        format!("InPieces<{ops}, AnyType, 3>;"),
        format!("Bitcast<{ops}, AnyOf<[f32, v2i8, i1]>>;"),
        format!("Chunk<{ops}, AnyType, []> {{ let TIn = AnyOf<[i1, v2i8]>; }}"),
        format!("Widen<{ops}, AnyOf<[f32, v2i8]>, AllBits<Half<U>>>;"),
    ] {
        let error = Copy::adding(&format!("let Priority = 99 in def : {action}")).load().err().expect(&action);
        assert!(error.contains("this rule is ill-typed"), "{error}");
    }
}
