//! Additions to the small targets in `small/`, which take milliseconds to check.

use std::path::{Path, PathBuf};

use tdgen::lang::{Loader, Records};
use tdgen::{Metadata, Target};

use crate::targets;

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/target/small")
}

fn records(file: &str, added: &str) -> Records {
    let loader = Loader::new().include_dir(targets()).include_dir(folder());
    loader.load_str("added.td", &format!("include \"{file}\"\n{added}\n")).unwrap()
}

/// The errors of the small target, once its text is edited and has these records after it.
pub fn errors(edit: impl FnOnce(String) -> String, added: &str) -> Option<String> {
    let text = edit(std::fs::read_to_string(folder().join("rules.td")).unwrap()) + added;
    let records = Loader::new().include_dir(targets()).load_str("rules.td", &text).unwrap();
    let error = Target::from_records(&records, &targets(), &folder().join("rules.td")).err()?;
    Some(error.to_string().replace(targets().to_str().unwrap(), "targets"))
}

/// Also runs all that is written from a checked target.
pub fn rules(added: &str) -> Result<(), String> {
    let target = Target::from_records(&records("rules.td", added), &targets(), &folder().join("rules.td"));
    let target = target.map_err(|error| error.to_string())?;
    let coverage = target.explainer(None, None).unwrap().coverage(&[]).unwrap();
    assert!(
        target.to_rust().contains("TABLES") && !target.listings().is_empty() && coverage.to_html().contains("<td>")
    );
    Ok(())
}

pub fn metadata(added: &str) -> Result<(), String> {
    let metadata = Metadata::from_records(&records("metadata.td", added)).map_err(|error| error.to_string())?;
    assert!(metadata.to_rust().contains("STREAM"));
    Ok(())
}

#[track_caller]
pub fn assert_fails(outcome: Result<(), String>, message: &str) {
    let error = outcome.expect_err(message);
    assert!(error.lines().next().unwrap().contains(message) && error.contains("--> "), "{error:.2000}");
}

#[test]
fn they_are_sound() {
    assert_eq!((rules(""), metadata("")), (Ok(()), Ok(())));
}

#[test]
fn an_expansion_builds_an_optional_operation_only_where_that_has_a_rule() {
    let reading = |when: &str| {
        rules(&format!(
            r#"def both : Built<[i32, i32], [U], AnyType, Pointers<64>>;
               def : Expand<(both $p), (load2 $p), [{when}]>;
               def : Todo<[both], "it is too old">;"#
        ))
    };
    assert_eq!(reading("fused"), Ok(()));
    assert_fails(reading(""), "no rule covers `load2` on i32 and p0:64 for old");
}

#[test]
fn every_member_of_a_class_comes_down_to_registers() {
    let held = |set: &str, rule: &str| {
        let wider = format!("def value : Built<[], [T], AnyOf<[Values, {set}]>>");
        errors(|text| text.replace("def value : Built<[], [T]>", &wider), rule).map_or(Ok(()), Err)
    };
    assert_fails(held("Vectors<i1>", "def : SplitType<Vectors<i1>, 16>;"), "lowering `value` on v16i1");
    assert_fails(held("Ints<34, 46>", "def : HalveType<Ints<34, 46>>;"), "i35 cannot be held like this");
}

#[test]
fn each_of_three_results_is_typed() {
    let giving = |last: &str| {
        rules(&format!(
            "def three : Built<[Widened<T, anyext>, i64, i1], [Widened<T, anyext>], AnyOf<[i8, i32]>>;
             def : Widen<[three], i8>;
             def : Expand<(three i32:$a), (results $a, 0, ({last} undef))>;"
        ))
    };
    assert_eq!(giving("i1"), Ok(()));
    assert_fails(giving("f32"), "it gives (i32, i64, f32), where (i32, i64, i1) is needed");
}

#[test]
fn a_register_has_no_parts_to_be_made_of() {
    assert_fails(rules("def : Expand<(shl i32:$a, $b), (whole)>;"), "i32 is held in 0 parts");
}

#[test]
fn an_error_underlines_the_word_that_is_wrong() {
    let error = rules(r#"def : Instruction<(shl i32:$a, $b), "a; shl $d, $bb, $b">;"#).unwrap_err();
    assert!(error.contains("added.td:2:49\n") && error.contains(" ^^^ in this record"), "{error}");
}

#[test]
fn metadata_that_rust_cannot_hold_is_refused() {
    let call = r#"def "1a" : Function<ModuleScope>; def : Numbered<Module, 20, U8, (!cast<Function>("1a"))>;"#;
    assert_fails(metadata(call), "\"1a\" cannot be a name in Rust");
    assert_fails(metadata(r#"def "_" : ByteStream<Module, 0>;"#), "\"_\" cannot be a name in Rust");
    let cycle = "def Loop : Array<U8, 1> { let Element = Loop; } def : Numbered<Module, 20, Loop>;";
    assert_fails(metadata(cycle), "`Loop` is defined in terms of itself");
    let inner = "def Inner : Group<Scope<3>>; let EndNumber = 21 in def : Numbered<Argument, 20, Repeated<Inner>>;";
    assert_fails(metadata(inner), "`Inner` is a group for");
    assert_eq!(metadata(r#"def Big : Enumeration<0x7fffffff>; def : Enumerator<Big, "a", 1>;"#), Ok(()));
}
