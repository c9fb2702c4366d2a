//! `tdgen check`, `explain` and `coverage`.

use std::process::Command;

use crate::{Copy, MAIN, NVPTX, snapshot, without_line_numbers};

/// Each question is a processor, an operation, its types, and traits after `+`.
fn answers(questions: &[&str]) -> String {
    let answer = |question: &&str| {
        let (words, traits) = question.split_once(" +").unwrap_or((question, ""));
        let (words, traits): (Vec<_>, Vec<_>) = (words.split(' ').collect(), traits.split_whitespace().collect());
        let text = NVPTX.explainer(Some(words[0]), None).and_then(|mut it| it.explain(words[1], &words[2..], &traits));
        format!("$ {question}\n{}\n", text.unwrap_or_else(|error| format!("{error}\n")))
    };
    without_line_numbers(&questions.iter().map(answer).collect::<String>())
}

#[test]
fn explains() {
    let questions = [
        "sm_80 udiv i24",
        "sm_80 load v4f32 p1 +align8",
        "sm_80 value v3i16",
        "sm_60 llvm.nvvm.nanosleep",
        "sm_80 atomic_xchg i128 p1",
    ];
    snapshot("tdgen/explain/steps", &answers(&questions));
}

#[test]
fn says_what_is_wrong_with_a_question() {
    let questions = [
        "sm_80 udvi i32",
        "sm_80 add i0",
        "sm_80 add float",
        "sm_80 zext i64",
        "sm_80 add i32 +nws",
        "sm_80 load i8 +align1 align2",
    ];
    snapshot("tdgen/explain/mistakes", &answers(&questions));
}

#[test]
fn coverage_shows_a_refusal_and_keeps_its_reason_as_text() {
    let target = Copy::adding(r#"let Priority = 99 in def : Todo<[ctpop], "</div><script>x&y", i8>;"#).load().unwrap();
    let coverage = target.explainer(None, None).unwrap().coverage(&["i8", "v2i8", "i32", "f32"]).unwrap();
    let grid = coverage.to_string();
    let row = grid.lines().find_map(|line| line.strip_prefix("ctpop ")).unwrap();
    assert_eq!(row.replace(' ', ""), "TT+.");
    assert!(coverage.to_html().contains("todo: &lt;/div>&lt;script>x&amp;y"));
}

#[test]
fn check_warns_and_fails() {
    let copy = Copy::adding("class Idle<int unused>;\ndef : Expand<(add i32:$a, $b), (sub $a, $c)>;");
    let run = Command::new(env!("CARGO_BIN_EXE_tdgen")).arg("check").arg(copy.0.path().join(MAIN)).output().unwrap();
    let said = String::from_utf8(run.stderr).unwrap();
    assert_eq!(run.status.code(), Some(1));
    assert!(said.starts_with("warning") && said.contains("error: `$c` is not defined here"), "{said}");
}
