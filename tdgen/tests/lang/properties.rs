//! Seeded random tests.

use fastrand::Rng;
use tdgen::lang::Loader;

use crate::{CASES, json_of, load, text_of};

/// A random expression in `x`, and its value as Rust computes it.
fn expression(rng: &mut Rng, x: i64, depth: u32) -> (String, i64) {
    if depth == 0 {
        let number = rng.i64(-9..10);
        return if rng.bool() { ("x".to_owned(), x) } else { (number.to_string(), number) };
    }
    let [(a, left), (b, right), (c, third)] = [(); 3].map(|()| expression(rng, x, depth - 1));
    let (total, each) = (format!("total{depth}"), format!("each{depth}"));
    match rng.u8(..9) {
        0 => (format!("!add({a}, {b}, {c})"), left.wrapping_add(right).wrapping_add(third)),
        1 => (format!("!mul({a}, !xor({b}, {c}))"), left.wrapping_mul(right ^ third)),
        2 => (format!("!if(!lt({a}, {b}), {c}, {a})"), if left < right { third } else { left }),
        3 => (format!("!cond(!eq({a}, 0): {b}, true: {c})"), if left == 0 { right } else { third }),
        4 => (format!("!size(\"\" # {a} # {b})"), format!("{left}{right}").len() as i64),
        5 => (format!("Difference<{a}, {b}>.Value"), left.wrapping_sub(right)),
        6 => (
            format!("!foldl({a}, [{b}, {c}], {total}, {each}, !sub({each}, {total}))"),
            third.wrapping_sub(right.wrapping_sub(left)),
        ),
        7 => (
            format!("!size(!filter({each}, [{a}, {b}], !gt({each}, {c})))"),
            i64::from(left > third) + i64::from(right > third),
        ),
        _ => (
            format!("!find(!foldl(\"\", [{a}, {b}], {total}, {each}, {total} # {each} # \",\"), \",\")"),
            left.to_string().len() as i64,
        ),
    }
}

#[test]
fn an_expression_has_one_value_however_its_variable_arrives() {
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let x = rng.i64(-20..20);
        let (text, expected) = expression(&mut rng, x, 3);
        let source = format!(
            "class Difference<int a, int b> {{ int Value = !sub(a, b); }}
            class Result<int value> {{ int Value = value; }}
            class OfArgument<int x> : Result<{text}>;
            multiclass OfMulticlass<int x> {{ def NAME : Result<{text}>; }}
            def Argument : OfArgument<{x}>;
            defm Multiclass : OfMulticlass<{x}>;
            foreach x = [{x}] in def Loop : Result<{text}>;
            def Field : Result<0> {{ int x = 99; let Value = {text}; let x = {x}; }}
            def Variable : Result<0> {{ defvar x = {x}; let Value = {text}; }}"
        );
        let records = load(&source);
        let values: Vec<i64> = records.derived_from("Result").map(|def| def.get("Value").unwrap()).collect();
        assert_eq!(values, [expected; 5], "{source}");
    }
}

#[test]
fn damaged_files_give_records_or_a_located_error() {
    let mut rng = Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..3000 {
        let case = rng.choice(CASES).unwrap();
        let mut words: Vec<&str> = case.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
        let (here, there) = (rng.usize(..words.len()), rng.usize(..words.len()));
        match rng.u8(..4) {
            0 => words[here] = words[there],
            1 => words[here] = rng.choice(["", "?", "-1", "[]", "\"é\"", "é", "\0", "#", "{", "}"]).unwrap(),
            2 => words.swap(here, there),
            _ => words.truncate(here),
        }
        let source = words.concat();
        match Loader::new().load_str("test.td", &source) {
            Ok(records) => {
                assert_eq!(json_of(&records).as_object().unwrap().len(), 2 + records.defs().count(), "{source}");
                accepted += usize::from(text_of(&records).contains("\ndef "));
            }
            Err(error) => assert!(error.to_string().contains("--> test.td:"), "{source}\n{error}"),
        }
    }
    assert!(accepted > 100, "too few damaged files reach the evaluator");
}

#[test]
fn layout_does_not_change_the_records() {
    let mut rng = Rng::with_seed(2);
    for case in CASES {
        let expected = text_of(&load(case));
        // Code blocks keep their line endings.
        assert_eq!(text_of(&load(&case.replace('\n', "\r\n"))).replace('\r', ""), expected);
        for _ in 0..20 {
            // The parser works in batches, and this moves the place where one ends.
            let padding = "assert 1, \"\"; /* ü */\n".repeat(rng.usize(150..210));
            assert_eq!(text_of(&load(&(padding + case))), expected);
        }
    }
}
