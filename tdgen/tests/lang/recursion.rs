//! Recursive classes whose end llvm-tblgen does not find, and `!instances`, which must not look at a def twice.

use crate::{error_of, load};

/// The field `V` of `def X : C<arguments>`, and of `C<arguments>` as a value.
fn value_of(class: &str, arguments: &str) -> i64 {
    let records = load(&format!("{class}\ndef X : C<{arguments}>;\ndef Y {{ int V = C<{arguments}>.V; }}"));
    let [inherited, read] = ["X", "Y"].map(|name| records.def(name).unwrap().get("V").unwrap());
    assert_eq!(inherited, read);
    read
}

#[test]
fn a_field_ends_the_recursion() {
    let factorial = |test: &str| format!("class C<int n> {{ bit More = !gt(n, 0); int V = {test}; }}");
    for test in [
        "!if(More, !mul(n, C<!sub(n, 1)>.V), 1)",
        "!if(!not(More), 1, !if(More, !mul(n, C<!sub(n, 1)>.V), 0))",
        "!cond(More: !mul(n, C<!sub(n, 1)>.V), true: 1)",
        "!cond(!eq(n, 0): 1, true: !mul(n, C<!sub(n, 1)>.V))",
        "!foldl(1, !listsplat(n, !if(More, 1, 0)), all, each, !mul(each, C<!sub(n, 1)>.V))",
        "!add(!not(More), !and(!sub(0, More), !mul(n, C<!sub(n, 1)>.V)))",
    ] {
        assert_eq!([0, 1, 5].map(|n| value_of(&factorial(test), &n.to_string())), [1, 1, 120], "{test}");
    }
    let fibonacci = "class C<int n> { bit Small = !lt(n, 2); bit End = Small;
        int V = !if(End, n, !add(C<!sub(n, 1)>.V, C<!sub(n, 2)>.V)); }";
    assert_eq!(value_of(fibonacci, "50"), 12_586_269_025);
}

#[test]
fn what_lies_past_the_end_may_fail() {
    let euclid = "class C<int a, int b> { bit Done = !eq(b, 0);
        int V = !if(Done, a, C<b, !sub(a, !mul(b, !div(a, b)))>.V); }";
    assert_eq!([value_of(euclid, "1071, 462"), value_of(euclid, "7, 0")], [21, 7]);
    let sum = "class C<list<int> l> { bit Done = !empty(l); int V = !if(Done, 0, !add(!head(l), C<!tail(l)>.V)); }";
    assert_eq!(value_of(sum, "[3, 4, 5]"), 12);
    let checked = r#"class C<int n> { assert !ge(n, 0), "negative"; bit More = !gt(n, 0);
        int V = !if(More, !add(2, C<!sub(n, 1)>.V), 0); }"#;
    assert_eq!(value_of(checked, "4"), 8);
}

#[test]
fn the_chosen_branch_may_not_fail() {
    let class = "class C<int n> { bit More = !ge(n, 0); int V = !if(More, !add(!div(6, n), C<!sub(n, 1)>.V), 0); }";
    assert!(error_of(&format!("{class} def X : C<2>;")).contains("`!div(6, 0)` has no value"));
    let endless = "class C<int n> { bit More = true; int V = !if(More, C<!add(n, 1)>.V, 0); } def X : C<0>;";
    assert!(error_of(endless).starts_with("error: more than 2000 nested class instances"));
}

#[test]
fn a_later_let_decides() {
    let records = load(
        "class C<int n> { bit More = !gt(n, 0); int V = !if(More, !add(1, C<!sub(n, 1)>.V), 0); }
         def X : C<3> { let More = false; }
         def Y : C<0> { let More = true; }",
    );
    assert_eq!(["X", "Y"].map(|name| records.def(name).unwrap().get("V")), [Ok(0), Ok(1)]);
}

#[test]
fn instances_are_found_once() {
    // Looking at every def in each turn would pass the limit on steps.
    let records = load(
        r#"class Part; class Rare;
        def Only : Rare;
        foreach i = 0...29999 in def P # i : Part;
        foreach i = 0...29999 in {
          def All # i { int Count = !size(!instances<Part>()); }
          def One # i { list<Part> Parts = !instances<Part>("^P" # i # "$"); }
          def Few # i { list<Rare> Parts = !instances<Rare>(); }
        }"#,
    );
    let field = |def, field| records.def(def).unwrap().get::<tdgen::lang::Value>(field).unwrap().to_string();
    assert_eq!(
        [field("All7", "Count"), field("One123", "Parts"), field("Few9", "Parts")],
        ["30000", "[P123]", "[Only]"]
    );
}
