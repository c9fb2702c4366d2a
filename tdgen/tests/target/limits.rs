//! A target at each limit of the generator works, and one past it is refused.

use crate::small::{assert_fails, metadata, rules};

/// `records` has `@` for a count.
#[track_caller]
fn assert_limit(check: fn(&str) -> Result<(), String>, records: &str, most: usize, message: &str) {
    let with = |count: usize| check(&records.replace('@', &count.to_string()));
    assert_eq!(with(most).map_err(|error| format!("{error:.2000}")), Ok(()));
    assert_fails(with(most + 1), message);
}

/// For a limit that no one record is to blame for.
#[track_caller]
fn assert_too_many(records: &str, message: &str) {
    let error = rules(records).expect_err(message);
    assert!(error.starts_with(&format!("error: {message}")), "{error:.2000}");
}

// The small target has 9 traits, 2 versions, 1 qualifier, 3 register classes and 1 `IntsMultipleOf`.

#[test]
fn traits_versions_and_qualifiers() {
    assert_limit(rules, "foreach n = 10...@ in def flag # n : Flag;", 64, "at most 64 traits");
    assert_limit(rules, "foreach n = 3...@ in def v # n : Version<!add(n, 20)>;", 64, "at most 64");
    assert_limit(rules, r#"foreach n = 2...@ in def : Qualifier<"q" # n, []>;"#, 256, "at most 256");
}

#[test]
fn register_classes() {
    let classes = r#"foreach n = 4...257 in def : RegisterClass<"%x", ".x", [i32]>;"#;
    assert_fails(rules(classes), "at most 256 register classes");
    assert_fails(rules(&classes.replace("257", "256")), "two rules match");
}

#[test]
fn types() {
    assert_limit(rules, "def Wide : Int<@>;", 16384, "must be from 1 to 16384");
    assert_limit(rules, "def Long_vector : Vector<@, i1>;", 4096, "must be from 1 to 4096");
    assert_limit(rules, r#"def Blob : Opaque<"", @>;"#, 128, "must be from 1 to 128");
    assert_limit(rules, "def Far : AddressSpace<@>;", 32767, "at most 32767");
}

#[test]
fn classes_of_types() {
    assert_limit(rules, "foreach n = 2...@ in def : IntsMultipleOf<!add(n, 16000)>;", 64, "at most 64 different");
    assert_too_many(
        "foreach n = 1...256 in def : Int<n>;",
        "the target's type sets cut the scalar types into more than 256",
    );
    assert_too_many(
        "foreach n = 1...256 in def : Vector<n, i1>;",
        "the target's type sets cut the numbers of lanes into",
    );
    let scattered = "foreach n = 1...100 in def : AddressSpace<!and(!mul(n, n, n, 7919), 0x7fff)>;";
    assert_too_many(scattered, "the target has too many types and address spaces");
}

#[test]
fn groups_of_machines() {
    let each = r#"foreach n = 3...140 in {
        def p # n : Processor<n, 10>;
        def : Instruction<(shl i32:$a, $b), "shl $d, $a, $b", [OnlyOn<[!cast<Processor>("p" # n)]>]>;
    }"#;
    assert_too_many(each, "the rules tell more than 128 groups");
}

#[test]
fn operands_and_names() {
    let wide = r#"def wide : Built<[T], !listsplat(T, @), i32>; def : Todo<[wide], "no">;"#;
    assert_limit(rules, wide, 254, "at most 254 operands");
    let template = r#"def : Intrinsic<"llvm.f", [], !listsplat(i32, 300), "f $a" # !sub(@, 1)> {
        let IgnoresOperands = true;
    }"#;
    assert_limit(rules, template, 256, "at most 256 operands");
    let named = r#"def : ExpandIntrinsic<"llvm.f", [i32], !listsplat(i32, 300), !dag(seq, ?, ["a" # !sub(@, 1)])>;"#;
    assert_limit(rules, named, 256, "at most 256 names");
}

#[test]
fn operations_in_a_pattern() {
    let fusion = r#"def : Instruction<(add (reinterpret i32, f32:$b), !foldl((add i32:$a, 1), !range(3, @), inner, n, (add inner, 1))),
                                      "f $d, $a, $b"> { let Priority = 61; }"#;
    assert_limit(rules, fusion, 8, "at most 8 operations");
}

#[test]
fn depth_and_size_of_records() {
    let deep = "def : Expand<(shl i32:$a, $b), !foldl((seq $a), !range(1, @), inner, n, (seq inner))>;";
    assert_limit(rules, deep, 200, "nested too deeply");
    assert_limit(rules, "def Many : AnyOf<!listsplat(i32, !sub(@, 2))>;", 10_000, "too large");
    let deep = "def : Numbered<Module, 20, U8, !foldl((not 1), !range(1, @), inner, n, (not inner))>;";
    assert_limit(metadata, deep, 200, "nested too deeply");
    let doubling = "def : Numbered<Module, 20, U8, !foldl((not 1), !range(20), inner, n, (add inner, inner))>;";
    assert_fails(metadata(doubling), "too large");
}

#[test]
fn groups_in_a_group() {
    let keys = r#"foreach n = 2...@ in {
        def Inner # n : Group<KernelScope>;
        let EndNumber = !add(n, 50) in def : Numbered<Module, !add(n, 20), Repeated<!cast<Group>("Inner" # n)>>;
    }"#;
    assert_limit(metadata, keys, 16, "at most 16 keys");
}

#[test]
fn rows() {
    let nested = |depth: usize| {
        let [ty, value] =
            [["list<", "int", ">"], ["[", "1", "]"]].map(|[a, b, c]| a.repeat(depth) + b + &c.repeat(depth));
        rules(&format!(r#"def : Row<"Deep", ["X"]> {{ {ty} X = {value}; }}"#))
    };
    assert_eq!(nested(8), Ok(()));
    assert_fails(nested(9), "nested too deeply");
    let square = r#"def : Row<"Square", ["X"]> { list<list<int>> X = !listsplat(!range(512), 512); }"#;
    assert_fails(rules(square), "the rows are too large");
}

#[test]
fn rows_of_a_table() {
    let text = r#"def : Todo<[shl], !interleave(!listsplat("x", @), ""), i32> { let Priority = 1; }"#;
    assert_limit(rules, text, 65_535, "more than 65535 items in one text");
    assert_too_many(r#"def : Todo<!listsplat(shl, 65536), "no">;"#, "the target has more than 65535 rules");
    assert_fails(rules("foreach n = 0...65535 in def : Operation<[], []>;"), "more than 65535 operations");
}

#[test]
fn chains_of_rules() {
    let chain = r#"def step0 : Built<[], []> { let TIn = AnyType; let Effect = AnyEffect; }
        foreach n = 1...@ in {
          def step # n : Operation<[], []> { let Effect = AnyEffect; }
          def : Expand<(!cast<Operation>("step" # !sub(n, 1))), (!cast<Operation>("step" # n))>;
        }
        def : Instruction<(step@), "last">;"#;
    assert_limit(rules, chain, 200, "never ends");
}

#[test]
fn steps_of_checking() {
    let pairs = r#"foreach n = 200...400 in def : Int<n>;
        def pair : Built<[T], [U], AnyType>;
        foreach n = 1...200 in def : Todo<[pair], "no", Vectors<AnyType, n, n>>;"#;
    assert_fails(rules(pairs), "checking the rules takes more than 1073741824 steps");
}

#[test]
fn errors_stop_at_twenty() {
    let error = rules(r#"foreach n = 1...25 in def : Instruction<(shl $a, $b), "shl $x" # n>;"#).unwrap_err();
    assert!(error.matches("error: ").count() == 20 && error.ends_with("note: 5 more errors are not shown"), "{error}");
}

#[test]
fn explained_types() {
    let explain =
        |ty| crate::NVPTX.explainer(None, None).unwrap().explain("value", &[ty], &[]).map_err(|e| e.to_string());
    assert!(explain("v2048i32").is_ok());
    assert_eq!(explain("v2049i32").unwrap_err(), "error: `v2049i32` has more than 65536 bits");
}
