//! The API that build scripts use.

use tdgen::Diagnostic;
use tdgen::lang::{Dag, Loader, Record, Value};

use crate::{load, snapshot};

const TOOLS: &str = r#"class Tool<int grams> {
  int Grams = grams;
  bit Sharp = 0;
  bits<4> Shelf = 9;
  bits<2> Colour;
  string Maker;
  list<list<int>> Sizes = [[1], []];
}
class Blade<int grams> : Tool<grams> { let Sharp = 1; }
def use;
def Saw : Blade<-5> { dag Job = (use:$how Tool<1>:$with, "oak", $later); }
foreach n = [2, 1] in
  def Axe # n : Blade<n>;
"#;

#[test]
fn defs_come_in_the_order_of_definition() {
    let records = load(TOOLS);
    let names = |class| records.derived_from(class).map(Record::name).collect::<Vec<_>>();
    assert_eq!(names("Tool"), ["anonymous_0", "Saw", "Axe2", "Axe1"]);
    assert_eq!(names("Blade"), ["Saw", "Axe2", "Axe1"]);
    assert!(names("Spoon").is_empty() && !records.has_class("Spoon") && records.def("Tool").is_none());
    assert_eq!(records.position(records.def("Axe1").unwrap().location()).to_string(), "test.td:13:7");
}

#[test]
fn fields_read_as_rust_types() -> Result<(), Diagnostic> {
    let records = load(TOOLS);
    let saw = records.def("Saw").unwrap();
    assert_eq!(saw.classes().collect::<Vec<_>>(), ["Tool", "Blade"]);
    assert_eq!((saw.get("Grams")?, saw.get("Sharp")?, saw.get("Shelf")?), (-5i64, true, 9u8));
    assert_eq!((saw.get::<Option<&str>>("Maker")?, saw.get::<Option<u8>>("Colour")?), (None, None));
    assert_eq!(saw.get::<Vec<Vec<u32>>>("Sizes")?, [vec![1], vec![]]);
    assert_eq!(saw.fields().nth(2).map(|(name, value)| format!("{name} {value}")).unwrap(), "Shelf { 1, 0, 0, 1 }");
    assert_eq!(records.position(saw.field_location("Sharp")).line, 9);

    let job: Dag = saw.get("Job")?;
    assert_eq!((job.operator().to_string().as_str(), job.operator_name()), ("use", Some("how")));
    let arguments: Vec<_> = job.args().collect();
    assert_eq!(arguments[1..], [(Value::String("oak"), None), (Value::Unset, Some("later"))]);
    let tool: Record = arguments[0].0.to().unwrap();
    assert!(tool.is_anonymous() && tool.is_a("Tool") && !tool.is_a("Blade") && !saw.is_anonymous());
    Ok(())
}

#[test]
fn failed_reads_point_into_the_file() {
    let records = load(TOOLS);
    let (saw, axe) = (records.def("Saw").unwrap(), records.def("Axe1").unwrap());
    let error = records.report(vec![
        saw.get::<u32>("Grams").unwrap_err(),
        saw.get::<u32>("Gram").unwrap_err(),
        axe.get::<String>("Maker").unwrap_err(),
        Diagnostic::error("too sharp")
            .label(saw.location(), "this")
            .label(axe.location(), "like this")
            .note("take care"),
    ]);
    // `Debug` is what cargo shows when a build script returns the error.
    assert_eq!(format!("{error:?}"), format!("\n{error}"));
    snapshot("library_errors", &error.to_string());
}

#[test]
fn includes_are_searched_in_order_and_listed_once() {
    let dir = tempfile::tempdir().unwrap();
    let [root, first, second] = ["root.td", "first/a.td", "second/a.td"].map(|name| dir.path().join(name));
    let guarded = "#ifndef A\n#define A\n#ifdef WANTED\ndef First;\n#endif\n#endif\n";
    for (path, text) in [(&root, "include \"a.td\" include \"a.td\""), (&first, guarded), (&second, "def Second;")] {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let loader = Loader::new().include_dir(first.parent().unwrap()).include_dir(second.parent().unwrap());
    let records = loader.define("WANTED").load(&root).unwrap();
    assert_eq!(records.defs().map(Record::name).collect::<Vec<_>>(), ["First"]);
    assert_eq!(records.files().collect::<Vec<_>>(), [&root, &first]);
}

#[test]
fn each_inclusion_of_a_file_takes_its_own_branches() {
    let dir = tempfile::tempdir().unwrap();
    let part =
        "#ifdef A\ndef : Mark<1>;\n  #ifdef B\ndef : Mark<2>;\n  #endif\n#else\ndef : Mark<3>;\n#endif\ndef : Mark<4>;";
    std::fs::write(dir.path().join("part.td"), part).unwrap();
    let twice = "include \"part.td\"\ninclude \"part.td\"\n";
    let root = format!("class Mark<int n> {{ int N = n; }}\n{twice}#define A\n{twice}#define B\n{twice}");
    let records = Loader::new().include_dir(dir.path()).load_str("root.td", &root).unwrap();
    let marks: Vec<i64> = records.defs().map(|def| def.get("N").unwrap()).collect();
    assert_eq!(marks, [3, 4, 3, 4, 1, 4, 1, 4, 1, 2, 4, 1, 2, 4]);
}

#[test]
fn many_records_are_written_in_order_and_a_full_writer_is_an_error() {
    let records = load("foreach n = 1000...2999 in def R # n { list<int> Twice = [n, n]; }");
    let (mut text, mut json) = (Vec::new(), Vec::new());
    records.write_text(&mut text).and_then(|()| records.write_json(&mut json)).unwrap();
    let expected: String =
        (1000..3000).map(|n| format!("def R{n} {{\n  list<int> Twice = [{n}, {n}];\n}}\n")).collect();
    assert!(text.ends_with(expected.as_bytes()));
    let json: serde_json::Value = serde_json::from_slice(&json).unwrap();
    assert!((1000..3000).all(|n| json[format!("R{n}")]["Twice"] == serde_json::json!([n, n])));
    assert!(records.write_json([0; 10_000].as_mut_slice()).is_err());
}
