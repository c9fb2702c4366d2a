//! `tdgen migrate`, on edited copies of what was released. `forks/` has the walk-throughs as that release had them.

use std::fs;
use std::path::Path;

use crate::{MAIN, Run, Workplace, assert_has, explanation, extended};

const INTEGER: &str = "nvptx/instructions/integer.td";
const FLOAT: &str = "nvptx/instructions/float.td";
const QUALIFIERS: &str = "nvptx/instructions/qualifiers.td";
const INCLUDE: &str = "include \"nvptx/nvptx.td\"\n";

/// A copy of a release's files, in the folder `old`.
struct Fork(Workplace);

impl Fork {
    fn of(release: &str) -> Fork {
        let (place, mut bytes) = (Workplace::with(&[]), Vec::new());
        lzma_rs::xz_decompress(&mut &include_bytes!("../../src/migrate/releases.tar.xz")[..], &mut bytes).unwrap();
        tar::Archive::new(bytes.as_slice()).unpack(&place.0).unwrap();
        fs::rename(place.0.path().join(release), place.0.path().join("old")).unwrap();
        Fork(place)
    }

    fn new() -> Fork {
        Fork::of("3b02b2f")
    }

    fn replacing(self, file: &str, old: &str, new: &str) -> Fork {
        let text = self.0.read(&format!("old/{file}"));
        assert!(text.contains(old), "{file} lacks `{old}`");
        self.0.write(&format!("old/{file}"), &text.replacen(old, new, 1));
        self
    }

    /// In a new file, which the main file of `target` includes last.
    fn adding(self, target: &str, text: &str) -> Fork {
        let main = format!("old/{target}/{target}.td");
        self.0.write(&main, &format!("{}include \"{target}/added.td\"\n", self.0.read(&main)));
        self.0.write(&format!("old/{target}/added.td"), text);
        self
    }

    fn migrate(&self) -> (Run, String) {
        (self.0.run("migrate old -o new.td"), self.0.read("new.td"))
    }

    /// The result, which must have lost nothing.
    #[track_caller]
    fn migrated(&self) -> String {
        let (run, text) = self.migrate();
        assert!(run.passed, "{}\n{text}", run.errors);
        text
    }

    /// As a user on Windows may have them.
    fn with_crlf_and_bom(self) -> Fork {
        fn convert(path: &Path) {
            match fs::read_dir(path) {
                Ok(entries) => entries.for_each(|entry| convert(&entry.unwrap().path())),
                Err(_) => {
                    let text = fs::read_to_string(path).unwrap().replace('\n', "\r\n");
                    fs::write(path, format!("\u{feff}{text}")).unwrap();
                }
            }
        }
        convert(&self.0.0.path().join("old"));
        self
    }
}

fn target_of(migrated: &str) -> tdgen::Target {
    extended(migrated.strip_prefix(INCLUDE).unwrap()).unwrap()
}

#[test]
fn a_copy_without_edits_is_the_include() {
    let reworded = Fork::new().replacing(INTEGER, "// Integer arithmetic instructions.", "// Ours.").replacing(
        INTEGER,
        r#"Binary<sadd_sat, i32, "add.sat.s32">"#,
        r#"Binary<sadd_sat, i32, "add.sat" # ".s32">"#,
    );
    for fork in [Fork::of("0.1.0"), Fork::new(), Fork::new().with_crlf_and_bom(), reworded] {
        assert_eq!(fork.0.output("migrate old"), INCLUDE);
    }
    assert_eq!(Workplace::with(&[]).output(&format!("migrate {}", crate::targets().display())), INCLUDE);
}

#[test]
fn the_walk_throughs_are_kept_as_written() {
    for (target, added, question, answer) in [
        ("nvptx", include_str!("forks/instruction.td"), "add i64", "sad.u64"),
        ("nvptx", include_str!("forks/intrinsic.td"), "llvm.nvvm.lookup3", "lop3.b32"),
        ("nvptx", include_str!("forks/type.td"), "value tf32", "TF32"),
        ("amdgpu", include_str!("forks/amdgpu-key.td"), "", ".min_waves"),
    ] {
        let fork = Fork::new().adding(target, added);
        let text = fork.migrated();
        assert!(text.starts_with(&format!("include \"{target}/{target}.td\"\n")));
        assert_has(&text, &added.lines().collect::<Vec<_>>());
        assert_eq!(fork.0.output("check new.td"), "");
        let command = if question.is_empty() { "new.td".into() } else { format!("explain new.td {question}") };
        assert_has(&fork.0.output(&command), &[answer]);
        assert_eq!(fork.with_crlf_and_bom().migrated(), text);
    }
}

#[test]
fn changed_and_deleted_rules() {
    let fork = Fork::new()
        .replacing(INTEGER, r#""mul.lo" # s"#, r#""mul.lo" # u"#)
        .replacing(
            INTEGER,
            r#"def : Instruction<(add (Sole<mul> t:$a, $b), $c), "mad.lo" # s # " $d, $a, $b, $c">;"#,
            "",
        )
        .replacing(INTEGER, r#"def : Unary<abs, t, "abs" # s>;"#, "def : Expand<(abs t:$a), (smax $a, (sub 0, $a))>;")
        .replacing(
            INTEGER,
            r#"Binary<sadd_sat, i32, "add.sat.s32">"#,
            r#"Binary<sadd_sat, i32, "add.sat.s32", [Hopper]>"#,
        );
    let target = target_of(&fork.migrated());
    for ty in ["i32", "i64"] {
        assert_has(&explanation(&target, "mul", ty), &["mul.lo.u"]);
        assert_has(&explanation(&target, "abs", ty), &["max.s"]);
        assert!(!explanation(&target, "add", ty).contains("mad.lo"));
    }
    assert!(!explanation(&target, "sadd_sat", "i32").contains("add.sat.s32"));
}

#[test]
fn an_added_fallback_stays_one() {
    let added = "let Priority = 45 in def : Expand<(sadd_sat WordInts:$a, $b), (add $a, $b)>;";
    let target = target_of(&Fork::new().adding("nvptx", added).migrated());
    assert_has(&explanation(&target, "sadd_sat", "i32"), &["add.sat.s32"]);
    assert_has(&explanation(&target, "sadd_sat", "i64"), &["mine.td"]);
}

#[test]
fn edits_to_classes_lists_and_rows_reach_their_records() {
    let fork = Fork::new()
        .replacing(QUALIFIERS, r#"mnemonic # " $d, $a, $b, $c""#, r#"mnemonic # ".mine $d, $a, $b, $c""#)
        .adding("nvptx", r#"def : Ternary<fshl, i64, "funnel">;"#)
        .replacing("nvptx/processors.td", "[21, 32], ", "[22, 32], ")
        .replacing("nvptx/spaces.td", r#""sm_30""#, r#""sm_22""#)
        .replacing("nvptx/registers.td", r#""%rs""#, r#""%half""#)
        .replacing("nvptx/routines/divide.ll", "\ndefine", "\n; A comment with }] in it.\ndefine");
    let (run, text) = fork.migrate();
    assert!(run.passed, "{}", run.errors);
    assert_has(&run.errors, &["cannot change `Ternary`", "qualifiers.td:41"]);
    let target = target_of(&text);
    assert_has(&explanation(&target, "fma", "f64"), &["fma.rn.f64.mine"]);
    assert_has(&explanation(&target, "fshl", "i64"), &["funnel.mine"]);
    assert!(target.explainer(Some("sm_22"), None).is_ok() && target.explainer(Some("sm_21"), None).is_err());
    assert_has(&target.to_rust(), &[r#"default_processor: "sm_22""#, r#""%half""#, "; A comment with }] in it."]);
}

#[test]
fn edits_to_both_targets_make_one_file() {
    let fork = Fork::new()
        .replacing(INTEGER, r#""mul.lo" # s"#, r#""mul.lo" # u"#)
        .replacing("amdgpu/amdgpu.td", r#""gfx700""#, r#""gfx90a""#)
        .replacing(
            "amdgpu/hsa.td",
            "  def : Key<\"amdhsa.target\"",
            "def : Key<\"mine\", U32>;def : Key<\"amdhsa.target\"",
        );
    let (run, text) = fork.migrate();
    assert_has(&run.errors, &["cannot keep its place", "hsa.td:9"]);
    assert_has(&fork.0.output("explain new.td mul i32"), &["mul.lo.u32"]);
    let loader = tdgen::lang::Loader::new().include_dir(crate::targets()).define("AMDGPU");
    let metadata = tdgen::Metadata::from_records(&loader.load_str("new.td", &text).unwrap()).unwrap();
    assert_has(&metadata.to_rust(), &[r#"default_processor: "gfx90a""#, r#""mine""#]);
}

#[test]
fn what_is_lost_is_named() {
    // The copy is of the first release, which lacks these names.
    let added = "def Fine : Ints<3, 5>;\ndef long_udiv : Ints<3, 5>;\nclass Odd { field int Count; field int More = !add(Count, 1); }\n\
                 foreach name = [\"jump_table\", \"odd\"] in def !tolower(name) : Odd;";
    let fork = Fork::of("0.1.0").adding("nvptx", added);
    fork.0.write("old/nvptx/forgotten.td", "def Forgotten;");
    let (run, text) = fork.migrate();
    assert!(!run.passed);
    assert_has(&run.errors, &["added.td:2:5", "`long_udiv` is already defined", "added.td:4", "forgotten.td:1"]);
    assert!(text.contains("def Fine") && !text.contains("long_udiv"), "{text}");
}

#[test]
fn edits_to_rules_that_have_changed_since() {
    // Later releases expand this division, and have more conditions on these negations.
    let negation = r#"def : Unary<fneg, t, "neg" # format.Suffix,"#;
    let fork = Fork::of("0.1.0")
        .replacing(INTEGER, r#"Binary<sdiv, t, "div" # s>"#, r#"Binary<sdiv, t, "div.mine" # s>"#)
        .replacing(FLOAT, negation, &format!("// {negation}"));
    let line = fork.0.read(&format!("old/{FLOAT}")).lines().position(|line| line.contains(negation)).unwrap() + 1;
    let (run, text) = fork.migrate();
    assert_has(&explanation(&target_of(&text), "sdiv", "i64"), &["div.mine.s64"]);
    assert_has(&run.errors, &["cannot carry over the deletion", &format!("{FLOAT}:{line}:"), "release 0.1.0"]);
}

#[test]
fn a_result_that_fails_its_checks_is_written_and_blamed() {
    let fork = Fork::new().adding("nvptx", "def : Combine<(xor i32:$a, 77), (xor $a, $b)>;");
    let (run, text) = fork.migrate();
    let line = text.lines().position(|line| line.contains("77")).unwrap() + 1;
    assert!(!run.passed);
    assert_has(&run.errors, &["`$b` is not defined", &format!("new.td:{line}:")]);
}

#[test]
fn a_copy_that_cannot_be_read_gives_no_file() {
    let fork = Fork::new().replacing(INTEGER, "foreach", "for each");
    let before = fork.0.read(&format!("old/{MAIN}"));
    assert_has(&fork.0.run("migrate old -o new.td").errors, &[&format!("old/{INTEGER}:4")]);
    assert_has(&fork.0.run("migrate . -o new.td").errors, &["holds neither"]);
    assert!(!fork.0.0.path().join("new.td").exists());
    let fork = fork.replacing(INTEGER, "for each", "foreach");
    assert_has(&fork.0.run(&format!("migrate old -o old/{MAIN}")).errors, &["same file"]);
    assert_eq!(fork.0.read(&format!("old/{MAIN}")), before);
}
