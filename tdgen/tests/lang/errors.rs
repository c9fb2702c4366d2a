//! What users see when a file is wrong.

use crate::{error_of, load, snapshot};

/// Snapshots the headline of each one-line program's error.
fn headlines(name: &str, programs: &str) {
    let entry = |program: &str| format!("{program}\n    {}\n", error_of(program).lines().next().unwrap());
    snapshot(name, &programs.trim().lines().map(str::trim).map(entry).collect::<String>());
}

#[test]
fn the_chain_of_instances_is_shown() {
    let source = r#"class Wheel<int inches> {
  assert !le(inches, 29), "no frame takes " # inches # " inches";
  int Turns = !div(1000, inches);
}
multiclass Bike<int size> {
  foreach extra = [0, 2] in
    def _ # extra : Wheel<!add(size, extra)>;
}
foreach size = [26, 28] in
  defm Tourer # size : Bike<size>;

class Cart<int size> { int Turns = Wheel<size>.Turns; }
def Sledge : Cart<0>;

def Tourer26_2;
"#;
    snapshot("error_chains", &error_of(source));
}

#[test]
fn near_misses_are_suggested() {
    let source = r#"class Shape<int corners = 0> { int Corners = corners; }
multiclass Tiles { def _a; }
def Square : Shape<4>;
def A : Shap;
def B : Shape { let Cornres = 3; }
def C : Shape<corner = 3>;
def D { Shape S = square; strng T; Shape U = Shape; }
def E { Shape S = !cast<Shape>("Squar"); }
def F : Tiles;
defm G : Tile;
def H { int N = !ad(1, 2); }
"#;
    snapshot("error_suggestions", &error_of(source));
}

#[test]
fn a_field_that_cannot_be_computed_says_why() {
    let source = "class C<list<int> l> { int first = !head(l); }\n\
        def A : C<[]>;\n\
        def B { list<int> l = [1]; int x = !add(l[3], 1); }\n\
        def D { int x; int y = !mul(x, 2); }\n\
        def E { bits<2> x = 4; }\n";
    snapshot("error_stuck_fields", &error_of(source));
}

#[test]
fn the_parser_goes_on_after_an_error() {
    let source =
        "def A { int x = 1 }\ndef B { x = 1; }\ndef C {};\nclass D<int in>;\ndef E { int x = [1, 2; }\ndef F {";
    snapshot("error_recovery", &error_of(source));
}

#[test]
fn one_mistake_gives_one_error() {
    let source =
        "class A : Missing; def B : A; def C { A a = B; } defvar v = C; foreach i = v in def D; def E { A d = D; }
        multiclass M { def x : A; } defm F : M;";
    assert_eq!(error_of(source).matches("error:").count(), 1);
}

#[test]
fn columns_count_characters_whatever_the_line_ending() {
    let source = "// größe\r\ndef A { string s = \"日本\"; int x = s; }\r\n";
    snapshot("error_non_ascii", &error_of(source));
    assert_eq!(error_of(source), error_of(&source.replace('\r', "")));
    assert_eq!(error_of("\u{feff}def A : B;"), error_of("def A : B;"));
}

#[test]
fn warnings_and_dumps_do_not_fail_the_run() {
    let source =
        "class A<int spare>;\ndump \"at \" # 1;\nmulticlass M { def _x; }\nforeach i = [1, 2] in\n  defm : M;\n";
    let records = load(source);
    assert_eq!(records.defs().count(), 1);
    snapshot("warnings", &records.warnings().unwrap());
}

#[test]
fn syntax() {
    let programs = r#"
        def A { string s = "open; }
        def A { string s = "\q"; }
        def A { code c = [{ open }; }
        /* open /* nested */
        def A { int x = 18446744073709551616; }
        def A { int x = 1 @ 2; }
        def A { dag d = (A $); }
        def A { dag d = (A 1:x); }
        def A { dag d = (A []<int>); }
        def A { bits x; }
        def A { bits<n> x; }
        def A { list<int x; }
        def A { int x = !add 1; }
        def A { int x = !cond(1, 2); }
        def A : ;
        defm A;
        assert 1;
        if 1 def A;
        let x = 1 def A;
        foreach i [1] in def A;
        foreach i = [1] in
        if 1 then { def A;
        else def A;
        }
        multiclass M {}
        multiclass M { class C; }
        foreach i = [1] in multiclass M { def a; }
        include A
        include "no-such-file.td"
        #ifdef
        #ifdef A B
        #ifndef A
        #endif
    "#;
    headlines("errors_of_syntax", programs);
}

#[test]
fn types() {
    let programs = r#"
        def A { int x = "1"; }
        def A { int x = [1]; }
        def A { list<int> x = [1, "2"]; }
        def A { list<int> x = ["1"]; }
        defvar x = [];
        def A { bits<2> x = 0b111; }
        def A { bits<2> x; bit y = x{2}; }
        def A { bits<2> x; let x{0, 0} = 0; }
        def A { int x; let x{0} = 0; }
        def A { bits<-1> x; }
        def A { int x = 1; int y = x.z; }
        def A { int x = 1; int y = x[0]; }
        def A { int x = !strconcat("a", "b"); }
        def A { int x = !sub(1, 2, 3); }
        def A { int x = !add(1, "2"); }
        def A { int x = !cast(1); }
        def A { int x = !if(1, 2, "3"); }
        def A { bit x = !lt([1], [2]); }
        def A { int x = !foldl(0, [1], a, b, "c"); }
        def A { int x = 0; list<int> y = !foreach(x, [1], x); }
        def A { dag d = (1 2); }
        def 1;
        class C; deftype T = C;
        class C; defset list<C> S = { def A; }
        foreach i = "abc" in def A;
    "#;
    headlines("errors_of_type", programs);
}

#[test]
fn records() {
    let programs = r#"
        class C<int a>; def A : C;
        class C<int a>; def A : C<1, 2>;
        class C<int a>; def A : C<1, a = 2>;
        class C<int a, int b>; def A : C<a = 1, 2>;
        class C<int a, int a>;
        class C { int x; } class C;
        class C; def A : C, C;
        class C; class D : C; class C : D;
        def A { int NAME; }
        def A { int x = 1; let x = x; }
        def A { int x; int y = x; }
        def A { int x = 1; int y = x; let x = y; }
        def A { bits<2> x = 4; }
        class C { int x = 1; } def A : C { int y = A.x; }
        let x = 1 in def A;
        defvar x = 1; defvar x = 2;
        class C; def A; def B { C c = !cast<C>("A"); }
        assert 0, "no";
        assert "yes", "no";
    "#;
    headlines("errors_in_records", programs);
}

#[test]
fn operators() {
    let programs = r#"
        defvar x = !div(-9223372036854775808, -1);
        defvar x = !shl(1, 64);
        defvar x = !logtwo(0);
        defvar x = !cast<code>("a");
        defvar x = !isa<code>("a");
        defvar x = !cond(0: 1);
        defvar x = !substr("abc", 4);
        defvar x = !substr("é", 1);
        defvar x = !subst("", "a", "b");
        defvar x = !match("a", "(a");
        defvar x = !match("aa", "(a)\\1");
        defvar x = !range(0, 5, 0);
        defvar x = !listsplat(0, -1);
        def a; def b; defvar x = !con((a), (b));
        def a; defvar x = !getdagarg<int>((a 1), "y");
    "#;
    headlines("errors_in_operators", programs);
}
