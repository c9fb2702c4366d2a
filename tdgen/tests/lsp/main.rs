//! `tdgen lsp`, through its standard input and output.
#![cfg(feature = "lsp")]

mod client;

use client::{Editor, start, texts};
use serde_json::json;

const SHAPES: &str = "// What has corners.
class Shape<int sides, string label = \"none\"> {
  int Sides = sides;
  int Degrees = !mul(!sub(sides, 2), 180);
  string Label = label;
}
";
const MAIN: &str = "include \"shapes.td\"
def square : Shape<4>;
/* é😀 */ def hexagon : Shape<6, \"bee\"> { let Degrees = square.Degrees; }
multiclass Pair<int n> { def _low : Shape<n>; def _high : Shape<!add(n, 1)>; }
defm twin : Pair<7>;
defvar best = twin_high;
";

fn editor() -> Editor {
    let mut editor = Editor::with(&[("shapes.td", SHAPES), ("main.td", MAIN)]);
    assert_eq!(editor.open("main.td"), [""; 0]);
    editor
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "`{part}` is not in\n{text}"));
}

#[track_caller]
fn assert_offers(found: Vec<String>, wanted: &[&str]) {
    assert!(wanted.iter().all(|name| found.iter().any(|other| other == name)), "{found:?}");
}

#[test]
fn errors_come_and_go_as_one_types() {
    let mut editor = editor();
    assert_has(&editor.edit("Shape<6", "Shap<6").concat(), &["3:25 ", "`Shap`", "Shape"]);
    assert_eq!(editor.edit("Shap<6", "Shape<6"), [""; 0]);
}

#[test]
fn names_lead_to_their_definitions_and_uses() {
    let mut editor = editor();
    assert_eq!(editor.places("definition", "square : Sh|ape"), ["shapes.td 2:7"]);
    assert_eq!(editor.places("definition", "square.Deg|rees"), ["shapes.td 4:7"]);
    assert_eq!(editor.places("definition", "Shape<|n>"), ["main.td 4:21"]);
    assert_eq!(editor.places("references", "def squ|are"), ["main.td 2:5", "main.td 3:57"]);
    assert_eq!(editor.places("references", "square : Sh|ape").len(), 5);
    let links = editor.ask_at("documentLink", 0, json!({})).unwrap();
    assert!(texts(&links, "target").concat().ends_with("/shapes.td"));
    let symbols = editor.ask_at("documentSymbol", 0, json!({})).unwrap();
    assert_offers(texts(&symbols, "name"), &["square", "hexagon", "Pair", "best"]);
    assert_offers(texts(&editor.request("workspace/symbol", json!({ "query": "shap" })).unwrap(), "name"), &["Shape"]);
}

#[test]
fn hovering_shows_evaluated_fields_and_comments() {
    let mut editor = editor();
    assert_has(&editor.hover("def squ|are"), &["Sides = 4", "Degrees = 360"]);
    assert_has(&editor.hover("twin_h|igh"), &["Sides = 8", "Degrees = 1080"]);
    assert_has(&editor.hover("square : Sh|ape"), &["What has corners.", "int sides"]);
}

#[test]
fn it_completes_and_answers_in_a_broken_file() {
    let mut editor = editor();
    assert!(!editor.edit("defm twin", "def draft : Sh\ndefm twin").is_empty());
    assert_eq!(editor.completions("draft : Sh|"), ["Shape"]);
    editor.edit("draft : Sh", "draft : Shape<3, la");
    assert_offers(editor.completions("<3, la|"), &["label"]);
    assert_eq!(editor.ask("signatureHelp", "<3, la|", json!({})).unwrap()["activeParameter"], 1);
    editor.edit("<3, la", "<3> { let De");
    assert_eq!(editor.completions("let De|\n"), ["Degrees"]);
    editor.edit("let De\n", "int x = square.\n");
    assert_offers(editor.completions("x = square.|"), &["Sides", "Degrees", "Label"]);
    assert_eq!(editor.places("definition", "square : Sh|ape"), ["shapes.td 2:7"]);
    assert_has(&editor.hover("twin_h|igh"), &["Sides = 8"]);
}

#[test]
fn renaming_reaches_each_file_and_refuses_what_would_break() {
    let mut editor = editor();
    let changes = editor.ask("rename", "square.Deg|rees", json!({ "newName": "Angles" })).unwrap();
    let edits = changes["changes"].as_object().unwrap().values().flat_map(|edits| edits.as_array().unwrap());
    assert_eq!(Vec::from_iter(edits.map(start)), ["3:64", "3:47", "4:7"]);
    assert_has(&editor.ask("rename", "def squ|are", json!({ "newName": "hexagon" })).unwrap_err(), &["hexagon"]);
    assert_has(&editor.ask("rename", "def squ|are", json!({ "newName": "a b" })).unwrap_err(), &["cannot be a name"]);
    assert_has(&editor.ask("prepareRename", "twin_h|igh", json!({})).unwrap_err(), &["computed"]);
}

#[test]
fn a_file_that_is_only_included_is_read_as_part_of_its_includer() {
    let main = "include \"shapes.td\"\ninclude \"parts/more.td\"";
    let mut editor =
        Editor::with(&[("shapes.td", SHAPES), ("main.td", main), ("parts/more.td", "def wedge : Shape<3>;")]);
    assert_eq!(editor.open("parts/more.td"), [""; 0]);
    assert_has(&editor.hover("wed|ge"), &["Degrees = 180"]);
    assert_has(&editor.edit("<3>", "<\"3\">").concat(), &["1:"]);
}

#[test]
fn compile_commands_give_the_include_folders() {
    let commands = "--- !FileInfo:\n  filepath: \"../lib/main.td\"\n  includes: \"../nowhere;../far/away\"\n";
    let files =
        [("far/away/shapes.td", SHAPES), ("lib/main.td", MAIN), ("build/tablegen_compile_commands.yml", commands)];
    assert_eq!(Editor::with(&files).open("lib/main.td"), [""; 0]);
    assert_has(&Editor::with(&files[..2]).open("lib/main.td").concat(), &["1:", "shapes.td"]);
}

#[test]
fn files_as_users_save_them_have_the_same_places() {
    let saved = format!("\u{feff}{}", MAIN.replace('\n', "\r\n"));
    let mut editor = Editor::with(&[("shapes.td", &format!("\u{feff}{SHAPES}")), ("größe.td", &saved)]);
    assert_eq!(editor.open("größe.td"), [""; 0]);
    assert_eq!(editor.places("references", "def squ|are"), ["größe.td 2:5", "größe.td 3:57"]);
}

#[test]
fn a_target_has_its_checks_blanks_and_lowerings() {
    let rules = "include \"nvptx/nvptx.td\"
def : Expand<(umax i128:$left, $right), (select (ult $left, $right), $right, $left)>;
def : Instruction<(abs i32:$value), \"abs.s32 $d, $value\">;
";
    let mut editor = Editor::with(&[("mine.td", rules)]);
    assert_eq!(editor.open("mine.td"), [""; 0]);
    assert_has(&editor.hover("Exp|and"), &["umax on i128", "ult on i128", "setp.lt.u64"]);
    assert_has(&editor.edit("(ult $left, $right)", "(umax $left, $right)").concat(), &["2:", "ill-typed"]);
    editor.edit("$d, $value", "$d, ${");
    assert_offers(editor.completions("$d, ${|"), &["value", "d", "ftz"]);
    assert_has(&editor.ask("prepareRename", "Exp|and", json!({})).unwrap_err(), &["shipped"]);
}

#[test]
fn any_request_anywhere_in_any_mangling_gets_an_answer() {
    let (mut editor, mut rng, mut text) = (editor(), fastrand::Rng::with_seed(1), MAIN.to_owned());
    let junk =
        ["", "\"", "<", "}", "{", "[{", "/*", "!", ".", "$", "#", "\n#ifdef", "é", "include \"", "let ", "class "];
    let mut answers = 0;
    for round in 0..300 {
        let mut next = if round % 6 == 0 { MAIN.to_owned() } else { text.clone() };
        let (at, letter) = rng.choice(Vec::from_iter(next.char_indices())).unwrap();
        next.replace_range(at..at + letter.len_utf8(), rng.choice(junk).unwrap());
        editor.edit(&std::mem::replace(&mut text, next.clone()), &next);
        for method in ["hover", "definition", "references", "completion", "signatureHelp", "rename", "documentSymbol"] {
            let (offset, _) = rng.choice(Vec::from_iter(text.char_indices())).unwrap();
            answers +=
                usize::from(editor.ask_at(method, offset, json!({ "newName": "other" })).is_ok_and(|it| !it.is_null()));
        }
    }
    assert!(answers > 1000, "{answers}");
}
