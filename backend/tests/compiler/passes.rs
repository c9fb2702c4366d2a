//! Each pass alone, from IR to IR, and the flags that look inside.

use super::*;

const PREPARED_BY: &str = "; after: ";

fn input_of(pass: &str) -> String {
    let path = repository().join(format!("backend/tests/compiler/passes/{pass}.ll"));
    std::fs::read_to_string(path).unwrap_or_else(|_| panic!("`{pass}` has no test"))
}

/// A line of the input may name passes that prepare it.
#[test]
fn each_pass_does_what_its_snapshot_shows() {
    for pass in tdgen_backend::passes() {
        let (input, mut options) = (input_of(pass), options("sm_80"));
        let earlier = input.lines().filter_map(|line| line.strip_prefix(PREPARED_BY)).flat_map(|list| list.split(','));
        options.passes = Some(earlier.chain([pass]).map(String::from).collect());
        let output = printed_after(pass, options, &input);
        snapshot("passes", pass, &format!("{input}\n; ---- after {pass} ----\n{output}"));
    }
}

/// The reader makes one IR of many spellings, so it is the second printing that must stay as it is.
#[test]
fn printed_ir_is_read_back_and_printing_settles() {
    let inputs = examples().into_iter().map(|path| std::fs::read_to_string(path).unwrap());
    for input in inputs.chain(tdgen_backend::passes().map(input_of).filter(|input| !input.contains("llvm.sin"))) {
        for pass in tdgen_backend::passes().filter(|&pass| pass != "legalize") {
            compile("sm_80", printed_after(pass, options("sm_80"), &input));
        }
        let again = |ir: &str| printed_after("float-modes", options("sm_80"), ir);
        let second = again(&again(&again(&input)));
        assert_eq!(again(&second).lines().count(), second.lines().count(), "{second}");
    }
}

#[test]
fn the_ir_keeps_what_a_front_end_says_of_memory_values_and_loops() {
    let input = input_of("annotations");
    snapshot(
        "passes",
        "annotations",
        &format!("{input}\n; ---- after inline ----\n{}", printed_after("inline", options("sm_80"), &input)),
    );
}

#[test]
fn with_no_optional_pass_the_code_still_runs() {
    let mut options = options("sm_80");
    options.passes = Some(Vec::new());
    let ir = word_kernel("%v = alloca i32\nstore i32 %x, ptr %v\n%y = load i32, ptr %v\n%r = add i32 %y, 1");
    let ptx = Compilation::new(&options).input("in.ll", ir.as_bytes()).to_ptx().unwrap();
    assert_has(&ptx, &["st.local", "ld.local"]);
    let module = Module::parse(&ptx).unwrap();
    assert_eq!(Device::new(&module).run("k", &Launch::linear(1, 1), &words([41]), 4).unwrap(), words([42]));
}

#[test]
fn a_function_goes_through_each_phase_once_however_it_is_reached() {
    let ir = "define i32 @f(i32 %x) alwaysinline { ret i32 %x }\n@alias = alias void (ptr, ptr), ptr @k\n".to_string()
        + &word_kernel("%y = call i32 @f(i32 %x)\n%r = call i32 @f(i32 %y)");
    for pass in ["reflect", "sroa", "simplify"] {
        assert_eq!(printed_after(pass, options("sm_80"), &ir).matches("define ").count(), 2);
    }
    assert_has(&compile("sm_80", &ir), &[".entry k(", "[k_param_0]", ".entry alias(", "[alias_param_0]"]);
}

#[test]
fn times_name_each_pass_that_ran() {
    let mut options = options("sm_80");
    options.time_passes = true;
    let ir = word_kernel("%r = add i32 %x, 1");
    let (ptx, report) = Compilation::new(&options).input("in.ll", ir.as_bytes()).to_ptx_and_report().unwrap();
    assert_has(&report, &["read", "sroa", "simplify", "legalize", "select", "print", "100.0% total"]);
    assert_eq!(ptx, compile("sm_80", &ir));
}

#[test]
fn passes_that_cannot_run_are_errors() {
    let error = |passes: &[&str], print_after: Option<&str>| {
        let mut options = options("sm_80");
        options.passes = Some(passes.iter().map(|&name| name.into()).collect());
        options.print_after = print_after.map(String::from);
        Compilation::new(&options).input("in.ll", b"").to_ptx().unwrap_err().message
    };
    assert_has(&error(&["gvn"], None), &["unknown pass `gvn`", "--list-passes"]);
    assert_has(&error(&["vectorize", "inline"], None), &["`inline` must come before"]);
    assert_has(&error(&["sroa"], Some("vectorize")), &["`vectorize`, which --passes leaves out"]);
}

#[test]
fn remarks_say_why_each_thing_is_left() {
    let (mut options, ir) = (options("sm_80"), input_of("remarks"));
    options.remarks = true;
    let (ptx, report) = Compilation::new(&options).input("in.ll", ir.as_bytes()).to_ptx_and_report().unwrap();
    snapshot("passes", "remarks-report", &report);
    assert_eq!(ptx, compile("sm_80", &ir));
}
