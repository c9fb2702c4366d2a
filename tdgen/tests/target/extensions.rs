//! Files that include a shipped target and go on from there.

use tdgen::Metadata;
use tdgen::lang::Loader;

use crate::{NVPTX, Workplace, assert_has, explanation, extended, snapshot, targets, without_line_numbers};

const BY_SUBTRACTION: &str = "def : Expand<(abs i32:$a), (smax $a, (sub 0, $a))>;";

#[test]
fn the_commands_carry_the_targets_and_take_folders() {
    let place = Workplace::with(&[
        ("rules/mine.td", "include \"nvptx/nvptx.td\"\ninclude \"near.td\"\ninclude \"far.td\""),
        ("rules/near.td", BY_SUBTRACTION),
        ("elsewhere/far.td", r#"def : Todo<[ctpop], "later", i32>;"#),
        ("keys.td", "include \"amdgpu/amdgpu.td\"\nlet In = HsaKernel in def : Key<\".name\", U32>;"),
        // An old copy that lies about must not be taken for the shipped target.
        ("nvptx/nvptx.td", "nonsense"),
        ("rules/nvptx/nvptx.td", "nonsense"),
    ]);
    assert_has(&place.run("check rules/mine.td").errors, &["cannot find `far.td`", "rules/mine.td:3"]);
    assert_eq!(place.output("check rules/mine.td -I elsewhere"), "");
    assert_has(&place.output("explain rules/mine.td abs i32 -Ielsewhere"), &["rules/near.td:1", "max.s32"]);
    let grid = place.output("coverage -I elsewhere rules/mine.td --types i32");
    assert_eq!(grid.lines().find_map(|line| line.strip_prefix("ctpop ")).unwrap().trim(), "T");
    assert_has(&place.run("check keys.td").errors, &["is taken twice", "keys.td:2"]);
    assert_has(&place.output("keys.td"), &["def HsaKernel {"]);
    assert_has(&place.run("coverage rules/mine.td -Ielsewhere --html rules/near.td").errors, &["same file"]);
}

#[test]
fn one_file_can_extend_both_targets() {
    let both = |key| {
        let keys = format!("include \"amdgpu/amdgpu.td\"\nlet In = HsaKernel in def : Key<\"{key}\", U32>;");
        format!("#ifndef AMDGPU\ninclude \"nvptx/nvptx.td\"\n{BY_SUBTRACTION}\n#else\n{keys}\n#endif")
    };
    let place = Workplace::with(&[("good.td", &both(".mine")), ("bad.td", &both(".name"))]);
    assert_has(&place.output("explain good.td abs i32"), &["good.td:3"]);
    assert_has(&place.run("check bad.td").errors, &["is taken twice", "bad.td:6"]);
}

#[test]
fn a_users_rule_goes_first_unless_it_ranks_by_priority() {
    assert_has(&explanation(&NVPTX, "abs", "i32"), &["abs.s32"]);
    let above = explanation(&extended(BY_SUBTRACTION).unwrap(), "abs", "i32");
    assert!(above.contains("max.s32") && !above.contains("abs.s32"), "{above}");
    let among = extended(&format!("def : RankByPriority;\n{BY_SUBTRACTION}")).err().unwrap();
    assert_has(&among, &["this rule never applies", "mine.td:3"]);
    let tied = extended(r#"def : RankByPriority; def : Instruction<(abs i32:$a), "tied $d, $a">;"#).unwrap();
    assert_has(&explanation(&tied, "abs", "i32"), &["tied"]);
}

#[test]
fn a_users_rules_are_checked_against_each_other() {
    assert_has(&extended(&BY_SUBTRACTION.repeat(2)).err().unwrap(), &["two rules match"]);
    let endless = extended("def : Expand<(abs i32:$a), (abs (sub 0, $a))>;").err().unwrap();
    assert_has(&endless, &["never ends", "mine.td:2"]);
}

#[test]
fn shipped_records_can_be_removed_and_replaced() {
    let edited = extended(
        r#"def : Instruction<(abs i64:$a), "">, Remove;
           def : Expand<(abs i64:$a), (smax $a, (sub 0, $a))>;
           def : Instruction<(add (Sole<mul> i32:$a, $b), $c), "">, Remove;
           def : Instruction<(abs i32:$a), "mine $d, $a">, Replace;
           def : Remove<"sm_21">;
           def : Replace<"sm_80", ["FirstVersion"]> { int FirstVersion = 78; }"#,
    );
    let edited = edited.unwrap();
    assert_has(&explanation(&NVPTX, "add", "i32"), &["mad.lo.s32"]);
    assert!(!explanation(&edited, "add", "i32").contains("mad.lo.s32"));
    assert_has(&explanation(&edited, "abs", "i32"), &["mine", "mine.td:5", "7.8"]);
    assert!(NVPTX.explainer(Some("sm_21"), None).is_ok() && edited.explainer(Some("sm_21"), None).is_err());
}

#[test]
fn a_replaced_key_keeps_its_place() {
    let keys = |edit: &str| {
        let source = format!("include \"amdgpu/amdgpu.td\"\n{edit}");
        let metadata =
            Metadata::from_records(&Loader::new().include_dir(targets()).load_str("mine.td", &source).unwrap());
        metadata.unwrap().listings().iter().find(|(name, _)| name == "HsaModule").unwrap().1.clone()
    };
    let (before, after) =
        (keys(""), keys(r#"let In = HsaModule in def : Key<"amdhsa.target", U32, (first 7)>, Replace;"#));
    let changed: Vec<_> = before.lines().zip(after.lines()).filter(|(before, after)| before != after).collect();
    assert!(matches!(changed[..], [(_, line)] if line.contains("amdhsa.target") && line.contains("U32")), "{after}");
}

#[test]
fn routines_come_from_records_and_from_beside_the_file() {
    let rules =
        |more: &str| format!("include \"nvptx/nvptx.td\"\ndef : Expand<(abs i32:$a), (Routine<\"mine\"> $a)>;\n{more}");
    let routine = "define internal i32 @__tdgen_mine(i32 %a) {\r\n  ret i32 %a\r\n}";
    let place = Workplace::with(&[
        ("none.td", &rules("")),
        ("inside.td", &rules(&format!("def : RoutineFile<\"mine.ll\", [{{{routine}}}]>;"))),
        ("folder/beside.td", &rules("")),
        ("folder/routines/mine.ll", routine),
    ]);
    assert_has(&place.run("check none.td").errors, &["__tdgen_mine", "none.td:2"]);
    assert_eq!(place.output("check inside.td") + &place.output("check folder/beside.td"), "");
}

#[test]
fn edits_that_cannot_be_made() {
    let mistakes = [
        r#"def : Remove<"sm_800">;"#,
        r#"def : Instruction<(abs i8:$a), "">, Remove;"#,
        r#"def : Remove<"sm_21">; def : Remove<"sm_21">;"#,
        r#"def : Replace<"sm_80", ["Speed"]> { int Speed = 1; }"#,
        r#"def : Replace<"sm_80", ["Number"]>;"#,
        r#"def : Remove<"B128">; def : Remove<"b128">;"#,
        r#"def : AnyOf<[NarrowInts]>, Replace<"NarrowInts">;"#,
    ];
    let headline = |mistake: &str| {
        let error = extended(mistake).err().unwrap();
        assert!(error.contains("mine.td:2:"), "{error}");
        format!("{mistake}\n    {}\n", error.lines().next().unwrap())
    };
    snapshot("tdgen/errors/extension_edits", &without_line_numbers(&mistakes.map(headline).concat()));
}

#[test]
fn combines_may_lead_back_to_something_smaller() {
    let rules = [
        "def : Combine<(sub (add AnyInt:$a, $b), (add $a, $c)), (sub $b, $c)>;",
        "def : Combine<(xor (xor i32:$a, $b), (xor $a, $c)), (xor $b, $c)>;",
        "def : Combine<(and (and i32:$a, $b), (and $a, $c)), (and $a, (and $b, $c))>;",
    ];
    for rule in rules {
        assert_eq!(extended(rule).err(), None);
    }
    // The operand is written as one operation, but another rule makes it into what this one matches.
    let regrows = "def : Combine<(umin (xor (xor i32:$a, 1), 2), $b), (umin (abs $a), $b)>;
        def : Combine<(abs i32:$a), (xor (xor $a, 1), 2)>;";
    assert_has(&extended(regrows).err().unwrap(), &["may never end", "mine.td:2"]);
}

#[test]
fn combines_may_reassociate() {
    let rules = "foreach op = [add, mul, xor] in
          def : Combine<(op (op i32:$a, Imm<i32>:$c), $b), (op (op $a, $b), $c)>;
        def : Combine<(sub (sub i64:$a, $b), $c), (sub $a, (add $b, $c))>;
        def : Combine<(ult Imm<i32>:$c, $a), (ugt $a, $c)>;
        def : Combine<(ugt Imm<i32>:$c, $a), (ult $a, $c)>;";
    assert_eq!(extended(rules).err(), None);
    let endless = [
        // Its result matches again, with the operands in the other order.
        "def : Combine<(add i32:$a, (add $b, $c)), (add (add $a, $b), $c)>;",
        "def : Combine<(sub (sub i64:$a, $b), $c), (sub (sub $a, $c), $b)>;",
        "def : Combine<(sub (sub i64:$a, $b), $c), (sub $a, (add $b, $c))>;
         def : Combine<(sub i64:$a, (add $b, $c)), (sub (sub $a, $b), $c)>;",
        "def : Combine<(add (add i32:$a, Imm<i32>:$c), $b), (add (add $a, $b), $c)>;
         def : Combine<(add (add i32:$a, $b), Imm<i32>:$c), (add (add $a, $c), $b)>;",
        "def : Combine<(freeze (xor i32:$a, 1)), (xor (freeze $a), 1)>;
         def : Combine<(xor (freeze i32:$a), 1), (freeze (xor $a, 1))>;",
    ];
    for rules in endless {
        assert_has(&extended(rules).err().expect(rules), &["may never end", "mine.td:"]);
    }
}

#[test]
fn combines_need_no_priorities() {
    let general = "def : Combine<(umin i32:$a, Imm<i32>:$c), (select (ult $a, $c), $a, $c)>;";
    let special = "def : Combine<(umin i32:$a, 0), (T 0)>;";
    for rules in [[general, special], [special, general]] {
        assert_eq!(extended(&rules.join("\n")).err(), None);
    }
    let costlier = "def : Combine<(umin i32:$a, 1), (zext (trunc i1, (lshr $a, (trailing_zeros $a))))>;";
    assert_has(&extended(&format!("{general}\n{costlier}")).err().unwrap(), &["never applies", "builds no more"]);
}

#[test]
fn a_replaced_combine_keeps_its_place() {
    let special = "def : Combine<(urem $a, divisor:$c), (and (sub $c, 1), $a)>, Replace {
        let Priority = 32;
        let If = (eq (count_ones $c), 1);
    }";
    let general = "def : Combine<(urem $a, divisor:$c), (sub $a, (mul $c, (udiv $a, $c)))>, Replace;";
    assert_eq!(extended(&format!("{general}\n{special}")).err(), None);
    assert_eq!(extended(special).err(), None);
}

#[test]
fn mistakes_and_llvm_habits_are_explained() {
    let mistakes = [
        r#"def : Instruction<(set i32:$d, (abs i32:$a)), "abs.s32 $d, $a">;"#,
        r#"let Predicates = [Hopper] in def : Instruction<(abs i32:$a), "abs.s32 $d, $a">;"#,
        "def : Pat<(sub i32:$a, 0), (seq $a)>;",
        "def : Combine<(sub i32:$a, 0), $a>;",
        "def : Combine<(sub i32:$a, imm:$b), (seq $a)>;",
        "def : Combine<(sub i32:$a, (i32 0)), (seq $a)>;",
        "def : Combine<(sub i32:$a, 7), (add i32:$a, -7)>;",
        "def : Combine<(sub (phi $a, $a), $a), (T 0)>;",
        "def Unused : Needs<77, 78>;",
        "def Old : Needs<9>;",
        "def Vague : Feature;",
        r#"def : Row<"Fact", ["FooBar", "foo_bar"]> { int FooBar = 1; int foo_bar = 2; }"#,
        r#"def : Instruction<(sub i32:$a, Imm<i32>:$b), "neg.s32 $d, $a">;"#,
        r#"def Narrow : RegisterClass<"%n", ".b32", [f64]>;"#,
        "def : Combine<(sub (Inner<add, [nnan]> i32:$a, $b), $b), (seq $a)>;",
        "def : Combine<(sub i32:$a, (load $p)), (seq $a)>;",
        "def : Combine<(sub (fadd $a, $b), $b), (seq $a)>;",
        r#"def : Combine<(sub i32:$a, Real<"1">), (seq $a)>;"#,
        "def : Combine<(sub i8:$a, Imm<i8, 300, 400>:$b), (seq $a)>;",
        "def : Combine<(shl_by i64:$a, $a), (seq $a)>;",
        r#"def : Instruction<(add (ctpop i32:$a), $b), "popc.add $d, $a, $b">;"#,
    ];
    let explained = |mistake: &str| {
        let error = extended(mistake).err().expect(mistake);
        assert_has(&error, &["mine.td:2"]);
        let is_told = |line: &&str| line.starts_with("error") || line.contains("= help") || line.contains("^ ");
        let lines = error.lines().filter(is_told).map(|line| line.trim_start_matches([' ', '|', '^']));
        let lines = lines.filter(|line| !line.starts_with("in this record")).map(|line| format!("    {line}\n"));
        let numbered = regex_lite::Regex::new(r"anonymous_\d+").unwrap();
        format!("{mistake}\n{}", numbered.replace_all(&String::from_iter(lines), "anonymous"))
    };
    snapshot("tdgen/errors/explained", &mistakes.map(explained).concat());
}
