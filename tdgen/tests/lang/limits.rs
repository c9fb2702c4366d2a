//! Input past a limit is refused, and input just below it works.

use tdgen::lang::Loader;

use crate::{error_of, load, text_of};

fn assert_refused(source: &str, limit: &str) {
    let error = error_of(source);
    assert!(error.starts_with(&format!("error: more than {limit}")) && error.contains("--> test.td:"), "{error}");
}

/// `defvar v1 = ...; defvar v2 = ...;`, each made by `step` from the one before.
fn chain(start: &str, step: &str, length: usize) -> String {
    let steps = (1..=length).map(|n| format!("defvar v{n} = {};\n", step.replace('@', &format!("v{}", n - 1))));
    format!("def op; defvar v0 = {start};\n{}", steps.collect::<String>())
}

#[test]
fn nesting() {
    let brackets = |depth| format!("def A {{ int x = {}0{}; }}", "!add(1, ".repeat(depth), ")".repeat(depth));
    assert_eq!(load(&brackets(255)).def("A").unwrap().get("x"), Ok(255));
    assert_refused(&brackets(100_000), "256 nested brackets");
    let statements = |depth| format!("{}def A;", "if 1 then ".repeat(depth));
    assert!(load(&statements(256)).def("A").is_some());
    assert_refused(&statements(100_000), "256 nested brackets or statements");
}

#[test]
fn recursion() {
    let count =
        |n| format!("class C<int n> {{ int v = !if(n, !add(C<!sub(n, 1)>.v, 1), 0); }} def A {{ int v = C<{n}>.v; }}");
    assert_eq!(load(&count(1999)).def("A").unwrap().get("v"), Ok(1999));
    assert_refused(&count(-1), "2000 nested class instances");
    let deep = format!("class C<int n> {{ int v = {}C<!add(n, 1)>.v{}; }}", "!not(".repeat(200), ")".repeat(200));
    assert_refused(&format!("{deep} def A : C<0>;"), "20000 nested evaluations");
}

#[test]
fn depth_and_size_of_values() {
    let deepest = load(&(chain("(op)", "(op @)", 999) + "def A { dag d = v999; }"));
    assert_eq!(text_of(&deepest).matches("(op").count(), 1000);
    assert_refused(&chain("(op)", "(op @)", 1000), "1000 levels");
    assert_refused(&chain("(op)", "(op @, @)", 40), "67108864 parts");
    assert_refused(&chain("\"ab\"", "!strconcat(@, @)", 40), "16777216 bytes in one string");
    assert_refused(&chain("[1]", "@ # @", 40), "1048576 elements");
}

#[test]
fn ranges_and_widths() {
    assert_refused("foreach i = 0...9223372036854775807 in def A#i;", "1048576 elements");
    assert_refused("defvar x = !range(-9223372036854775808, 9223372036854775807);", "1048576 elements");
    assert_refused("defvar x = !listsplat(0, 1000000000000);", "1048576 elements");
    assert_refused("defvar x = [1][0...1000000000000];", "1048576 elements");
    assert_refused("def A { bits<1000000000> b; }", "65536 bits");
}

#[test]
fn loops_that_would_never_end() {
    assert_refused(&("foreach i = 0...999 in ".repeat(5) + "{}"), "33554432 turns");
}

/// A string of 2^23 bytes in `v22`.
fn long_string() -> String {
    chain("\"aa\"", "!strconcat(@, @)", 22)
}

#[test]
fn patterns_cost_what_they_repeat() {
    let short = load(r#"def A { bit b = !match("aaaaaab", "^(a{2}){1,3}b"); }"#);
    assert_eq!(short.def("A").unwrap().get("b"), Ok(true));
    assert_refused(&(long_string() + r#"defvar x = !match(v22, "(a{100}){100}b");"#), "268435456 steps");
    let instances = r#"class C; def !tolower(v22) : C; def A { list<C> all = !instances<C>("(a{100}){100}b"); }"#;
    assert_refused(&(long_string() + instances), "268435456 steps");
}

#[test]
fn fields_that_share_a_long_value_are_never_in_memory_together() {
    struct Longest(usize);
    impl std::io::Write for Longest {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0 = self.0.max(bytes.len());
            Ok(bytes.len())
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let def = |count| {
        let fields: String = (0..count).map(|n| format!("string f{n} = v22;")).collect();
        format!("{}def A {{ {fields} }}", long_string())
    };
    let (records, mut longest) = (load(&def(3)), Longest(0));
    records.write_text(&mut longest).and_then(|()| records.write_json(&mut longest)).unwrap();
    assert!((1 << 23..1 << 24).contains(&longest.0));
    assert_refused(&(def(4000) + "defvar text = !repr(A);"), "16777216 bytes in one string");
}

#[test]
fn steps() {
    assert_refused("defvar all = !range(1000000); defvar none = !listremove(all, all);", "268435456 steps");
}

#[test]
fn storage() {
    let copies = "foreach i = 0...999 in def { string s = !strconcat(!cast<string>(i), v22); }";
    assert_refused(&(long_string() + copies), "1073741824 bytes of values");
}

#[test]
fn records() {
    assert_refused("foreach i = 0...2047 in foreach j = 0...1024 in def;", "2097152 records");
}

#[test]
fn source_text() {
    let error = Loader::new().load_reader("test.td", std::io::repeat(b' ')).unwrap_err().to_string();
    assert_eq!(error, "error: cannot read `test.td`: more than 268435456 bytes of source text");
}

#[test]
fn includes() {
    let dir = tempfile::tempdir().unwrap();
    let write = |name: usize, text: String| std::fs::write(dir.path().join(format!("{name}.td")), text).unwrap();
    (1..=100).for_each(|n| write(n, format!("include \"{}.td\"", n - 1)));
    write(0, String::new());
    let include = |name: usize, times: usize| {
        let source = format!("include \"{name}.td\"\n").repeat(times);
        Loader::new().include_dir(dir.path()).load_str("test.td", &source).err().map(|error| error.to_string())
    };
    assert_eq!((include(99, 1), include(0, 65_536)), (None, None));
    assert!(include(100, 1).unwrap().starts_with("error: more than 100 nested includes"));
    assert!(include(0, 65_537).unwrap().starts_with("error: more than 65536 includes"));
}

#[test]
fn warnings_stop_at_ten_thousand() {
    let warnings = load(r#"foreach i = 0...10100 in dump "turn " # i;"#).warnings().unwrap();
    assert!(warnings.contains("note: turn 9999\n") && !warnings.contains("note: turn 10000\n"));
}

#[test]
fn superclasses_that_double() {
    let level = |n: usize| format!("class L{n} : C{0}; class R{n} : C{0}; class C{n} : L{n}, R{n};\n", n - 1);
    assert_refused(&format!("class C0;\n{}", (1..40).map(level).collect::<String>()), "4096 fields");
}

#[test]
fn errors_stop_at_twenty() {
    let error = error_of(&"def : Missing;\n".repeat(1000));
    assert_eq!(error.matches("error:").count(), 20);
    assert!(error.ends_with("note: stopped after 20 errors"));
}

#[test]
fn long_concatenations_take_linear_space() {
    let many = |operand: &str, separator| vec![operand; 50_000].join(separator);
    let (strings, lists, dags) = (many("\"ab\"", " # "), many("[1]", " # "), many("(op 1)", ", "));
    let records = load(&format!(
        "def op; def A {{ list<int> sizes = [!size({strings}), !size({lists}), !size(!con({dags}))]; }}"
    ));
    assert_eq!(records.def("A").unwrap().get("sizes"), Ok(vec![100_000, 50_000, 50_000]));
}

#[test]
fn folds_that_append_take_linear_space() {
    let records = load(
        r#"def A {
          int text = !size(!foldl("", !range(200000), all, n, all # "ab"));
          int items = !size(!foldl([]<int>, !range(200000), all, n, all # [n]));
        }"#,
    );
    let def = records.def("A").unwrap();
    assert_eq!((def.get("text"), def.get("items")), (Ok(400_000), Ok(200_000)));
}
