//! What `examples/c` does not reach: panics, null pointers and the fields of a diagnostic.

use std::ptr::{null, null_mut};

use super::*;

fn input(name: *const c_char, text: &str) -> TdllcInput {
    TdllcInput { name, data: text.as_ptr().cast(), size: text.len() }
}

/// The status, and the first diagnostic as `file line column message`.
fn summarize(result: *const TdllcResult) -> (TdllcStatus, String) {
    unsafe {
        let TdllcResult { status, output, output_size, diagnostics, diagnostic_count } = *result;
        assert_eq!((*output.add(output_size), output_size > 0), (0, status == TdllcStatus::Ok));
        let first = array(diagnostics, diagnostic_count, "").unwrap().first().map(|first| {
            let [file, message] = [first.file, first.message].map(|text| string(text).unwrap_or("null".into()));
            format!("{file} {} {} {message}", first.line, first.column)
        });
        tdllc_result_free(result);
        (status, first.unwrap_or_default())
    }
}

fn compile(flags: &[*const c_char], input: TdllcInput) -> (TdllcStatus, String) {
    unsafe {
        let compiler = tdllc_compiler_new(flags.as_ptr(), flags.len());
        let result = tdllc_compile(compiler, &input, 1);
        tdllc_compiler_free(compiler);
        summarize(result)
    }
}

#[track_caller]
fn assert_error((status, summary): (TdllcStatus, String), start: &str) {
    assert!(status == TdllcStatus::Error && summary.starts_with(start), "{status:?}: {summary}");
}

#[test]
fn a_panic_becomes_a_status() {
    let number = std::hint::black_box(7);
    for outcome in [guard(|| panic!("rule 7")), guard(|| panic!("rule {number}"))] {
        let expected = (TdllcStatus::InternalError, "null 0 0 a fault in the compiler: rule 7".into());
        assert_eq!(summarize(TdllcResult::allocate(outcome)), expected);
    }
}

#[test]
fn errors_have_their_place() {
    let wrong = "define void @f() {\n  nonsense\n}";
    assert_error(compile(&[], input(c"k.ll".as_ptr(), wrong)), "k.ll 2 3 ");
    assert_error(compile(&[], input(null(), wrong)), "<input> 2 3 ");
    assert_error(compile(&[c"-nonsense".as_ptr()], input(null(), "")), "null 0 0 unknown flag `-nonsense`");
}

#[test]
fn null_is_refused_or_empty() {
    assert_eq!(compile(&[], TdllcInput { name: null(), data: null(), size: 0 }), (TdllcStatus::Ok, String::new()));
    assert_error(compile(&[], TdllcInput { name: null(), data: null(), size: 1 }), "null 0 0 `data` is null");
    for flag in [null(), c"\xff".as_ptr()] {
        assert_error(compile(&[flag], input(null(), "")), "null 0 0 a flag is null or not UTF-8");
    }
    unsafe {
        assert_error(summarize(tdllc_compile(null(), null(), 0)), "null 0 0 `compiler` is null");
        tdllc_result_free(null());
        tdllc_compiler_free(null_mut());
    }
}
