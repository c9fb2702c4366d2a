//! `tdgen prove`, on the shipped rules and on a user's. Those that need Z3 run with `--ignored`.

use crate::{MAIN, Run, Workplace, assert_has, snapshot, targets, without_line_numbers};

fn prove(records: &str, options: &str) -> Run {
    let place = Workplace::with(&[("mine.td", &format!("include \"{MAIN}\"\n{records}"))]);
    place.run(format!("prove mine.td {options}").trim())
}

#[track_caller]
fn assert_proved(records: &str) {
    let run = prove(records, "--strict");
    assert!(run.passed, "{records}\n{}{}", run.output, run.errors);
}

/// Gives the message.
#[track_caller]
fn refuted(records: &str) -> String {
    let run = prove(records, "");
    assert!(!run.passed, "{records}\n{}", run.output);
    assert_has(&run.errors, &["this rule is wrong", "mine.td:", "counterexample"]);
    run.errors
}

#[test]
#[ignore = "needs z3"]
fn shipped_rules() {
    let output = Workplace::with(&[]).output(&format!("prove {}", targets().join(MAIN).display()));
    snapshot("tables/not-proved", &without_line_numbers(&output));
}

#[test]
#[ignore = "needs z3"]
fn a_counterexample_has_the_rules_own_names() {
    // Each of these has only one counterexample.
    let errors = [
        "def : Combine<(sge (abs i32:$size), 0), (i1 -1)>;",
        "def : Combine<(fadd f64:$x, Real<\"0\">), (seq $x)>;",
        "def : Combine<(select $c, i1:$then, 0), (and $c, $then)>;",
    ]
    .map(refuted);
    snapshot("tdgen/errors/counterexamples", &errors[..2].join("\n"));
    assert_has(&errors[2], &["$c = i1 0", "$then = i1 poison", "original gives i1 0", "replacement gives i1 poison"]);
}

#[test]
#[ignore = "needs z3"]
fn flags_and_guards_are_assumed() {
    let pairs = [
        (
            "Combine<(lshr (Inner<shl, [nuw]> i32:$a, $n), $n), (seq $a)>",
            "Combine<(lshr (shl i32:$a, $n), $n), (seq $a)>",
        ),
        ("Combine<(fsub f32:$a, $a), (T Real<\"0\">), [nnan]>", "Combine<(fsub f32:$a, $a), (T Real<\"0\">), [nsz]>"),
        (
            "Combine<(fadd f16:$a, Real<\"0\">), (seq $a), [nsz]>",
            "Combine<(fadd f16:$a, Real<\"0\">), (seq $a), [ninf]>",
        ),
        (
            "Combine<(ult (and i64:$a, 7), Imm<i64, 8, 99>:$c), (i1 1)>",
            "Combine<(ult (and i64:$a, 7), Imm<i64, 7, 99>:$c), (i1 1)>",
        ),
    ];
    for (right, wrong) in pairs {
        assert_proved(&format!("def : {right};"));
        refuted(&format!("def : {wrong};"));
    }
    let rule = "def : Combine<(xor i32:$a, Imm<i32>:$c), (or $a, $c)>";
    assert_proved(&format!("{rule} {{ let If = (eq (and (possible_ones $a), $c), 0); }}"));
    refuted(&format!("{rule} {{ let If = (ne $c, 0); }}"));
}

#[test]
#[ignore = "needs z3"]
fn a_rule_may_not_add_poison_or_traps() {
    assert_has(&refuted("def : Combine<(sub i32:$a, -1), (With<[nsw]> (add $a, 1))>;"), &["gives i32 poison"]);
    let speculated = "def : Expand<(umin i16:$a, $b), (seq (udiv $a, $b), (select (ult $a, $b), $a, $b))>;";
    assert_has(&refuted(speculated), &["$b = i16 0", "replacement has undefined behaviour"]);
    refuted("def : Expand<(fshl i32:$a, $b, $n), (or (shl $a, (and $n, 31)), (lshr $b, (sub 32, (and $n, 31))))>;");
    assert_proved("def : Combine<(select $c, i1:$a, 0), (and $c, (freeze $a))>;");
}

#[test]
#[ignore = "needs z3"]
fn open_bits_are_the_sources_to_choose() {
    assert_proved("def : Combine<(anyext i64, (trunc i32, i64:$a)), (seq $a)>;");
    refuted("def : Combine<(zext i64, (trunc i32, i64:$a)), (anyext (trunc i32, $a))>;");
    assert_proved("def : Combine<(fmul f16:$a, Real<\"-1\">), (fneg $a)>;");
    assert_has(&refuted("def : Expand<(fneg f16:$a), (fmul $a, Real<\"-1\">)>;"), &["$a = f16 NaN"]);
    // The spare bits of a widened value.
    refuted("def : Expand<(ctpop i8:$a), (whole (ctpop (held $a)))>;");
}

#[test]
#[ignore = "needs z3"]
fn shared_actions_are_proved() {
    assert_proved("def : Widen<[smin], i32, i64>;");
    assert_proved("def : Scalarize<[fma], v2f16>;");
    assert_has(&refuted("def : Split<[add], i128>;"), &["`add` on i128", "operand 0 = "]);
    let cut_too_late = "let Builtin = true in def halve : Operation<[Any<T>], [Any<T>], AnyOf<[i8, i32]>>;
        def : Meaning<(halve $a), (lshr $a, 1)>;
        def : Unary<halve, i32, \"halve\">;
        def : Widen<[halve], i8>;";
    refuted(cut_too_late);
    assert_proved(&cut_too_late.replace("[Any<T>], AnyOf", "[Unsigned<T>], AnyOf"));
}

#[test]
#[ignore = "needs z3"]
fn giving_up_is_no_proof() {
    let hard = "def : Combine<(urem (Inner<mul, [nuw]> i32:$a, $b), $b), (T 0)>;";
    let run = prove(hard, "--effort 1");
    assert!(run.passed, "{}", run.errors);
    assert_has(
        &run.output,
        &["mine.td:2 not fully proved for urem: proved up to i", "pass 512 tests", "0 of 1 proved"],
    );
    assert!(!prove(hard, "--effort 1 --strict").passed);
    let run = prove("def : Combine<(fdiv f16:$a, Real<\"3\">), (fmul $a, Real<\"0.3333\">), [arcp]>;", "");
    assert_has(&run.output, &["`arcp` has no exact meaning", "0 of 1 proved"]);
}

#[test]
#[ignore = "needs z3"]
fn lemmas_and_cases_prove_only_what_holds() {
    assert_proved("def : Expand<(urem i64:$a, $b), (sub $a, (mul (udiv $a, $b), $b))>;");
    refuted("def : Expand<(srem i64:$a, $b), (sub $a, (mul (udiv $a, $b), $b))>;");
    let by_power = |op| {
        format!(
            "let If = (eq (count_ones $c), 1) in def : Combine<({op} i64:$a, Imm<i64>:$c), (lshr_by $a, (trailing_zeros $c))>;"
        )
    };
    assert_proved(&by_power("udiv"));
    refuted(&by_power("sdiv"));
}

#[test]
#[ignore = "needs z3"]
fn double_rounding_is_found() {
    refuted("def : Expand<(fma f16:$a, $b, $c), (fptrunc (fma (fpext f32, $a), (fpext $b), (fpext $c)))>;");
    refuted("def : Expand<(sitofp f32, i64:$a), (fptrunc (sitofp f64, $a))>;");
}

#[test]
#[ignore = "needs z3"]
fn frozen_bits_are_shared_with_other_users() {
    assert_proved("def : Combine<(freeze (freeze i32:$a)), (freeze $a)>;");
    assert_proved("def : Combine<(xor (xor (freeze i32:$a), $b), $b), (freeze $a)>;");
    refuted("def : Combine<(xor (xor (freeze i32:$a), $b), $b), (seq $a)>;");
    // It is right if the shift is poison, but not for the bits that a frozen one has.
    let rule = "def : Combine<(ult (lshr_by i32:$a, Imm<i32, 31, 40>:$n), 2), (i1 1)>";
    assert_proved(&format!("{rule};"));
    assert_has(&refuted(&format!("{rule} {{ let HoldsWhenFrozen = true; }}")), &["dropped each `freeze`"]);
}

#[test]
#[ignore = "needs z3"]
fn bounds_and_guards_are_on_each_lane() {
    let bounded = |least| format!("def : Combine<(umin (and v2i16:$a, 7), Imm<v2i16, {least}, 99>:$c), (and $a, 7)>;");
    assert_proved(&bounded(7));
    refuted(&bounded(6));
    let guarded = |guard| {
        format!(
            "let If = {guard} in def : Combine<(and (or Vector<4, i32>:$a, Imm<AnyVector>:$b), Imm<AnyVector>:$c), (seq $c)>;"
        )
    };
    assert_proved(&guarded("(eq (and $b, $c), $c)"));
    refuted(&guarded("(eq (and $b, $c), $b)"));
    assert_proved("let If = (ne (known_ones $a), 0) in def : Combine<(eq i32:$a, 0), (i1 0)>;");
}

#[test]
#[ignore = "needs z3"]
fn trust_in_a_library_is_listed() {
    let output = |function| prove(&format!("def : Expand<(sin f32:$x), (Call<\"{function}\"> $x)>;"), "").output;
    assert_has(&output("__nv_sinf"), &["mine.td:2 proved on trust for sin", "1 of 1 proved (0 outright, 1 trusting"]);
    assert_has(&output("__nv_cosf"), &["0 of 1 proved"]);
    assert_has(&output("my_sine"), &["it calls a library", "0 of 1 proved"]);
}

#[test]
#[ignore = "needs z3"]
fn a_bad_meaning_is_an_error() {
    let cases = [
        ("(twice $a)", "leads back to itself"),
        ("(eq $a, 0)", "it gives [i1], where [i32] is needed"),
        ("(Logic<\"double\"> $a)", "the logic has no `double`"),
        ("(Smt<\"bvdouble\"> $a)", "the solver failed"),
    ];
    for (value, message) in cases {
        let records = format!(
            "let Builtin = true in def twice : Operation<[i32], [i32]>;
             def : Meaning<(twice $a), {value}>;
             def : Expand<(twice $a), (add $a, $a)>;"
        );
        let run = prove(&records, "");
        assert!(!run.passed);
        assert_has(&run.errors, &[message, "mine.td:"]);
    }
}

#[test]
fn a_missing_solver_is_an_error() {
    let run = prove("", "--solver ./absent");
    assert!(!run.passed);
    assert_has(&run.errors, &["cannot run the solver `./absent`", "install Z3"]);
}

#[test]
fn an_operation_has_one_meaning() {
    assert_has(&prove("def : Meaning<(abs $x), (seq $x)>;", "").errors, &["`abs` has two meanings", "mine.td:2"]);
    assert_has(&prove("def : Meaning<(abs 1), (T 1)>;", "").errors, &["just a name for each", "mine.td:2"]);
}
