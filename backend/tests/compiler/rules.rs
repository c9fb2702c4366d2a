//! `--rules`: tables that are loaded as the compiler runs.

use std::fs;
use std::path::Path;
use std::process::Command;

use tdgen_backend::{Compilation, Rules};
use tempfile::TempDir;

use crate::{assert_has, assert_lacks, examples, options, repository};

const NVPTX: &str = "include \"nvptx/nvptx.td\"\n";
const DOUBLES: &str = "define i32 @f(i32 %x) {\n%y = call i32 @llvm.nvvm.twice(i32 %x)\nret i32 %y\n}\n";

fn twice(mnemonic: &str) -> String {
    format!("def : Intrinsic<\"llvm.nvvm.twice\", [i32], [i32], \"{mnemonic} $d, $a0, $a0\", Pure>;\n")
}

/// A folder to run the command in, with a cache of its own.
struct Workplace(TempDir);

impl Workplace {
    fn with(files: &[(&str, &str)]) -> Workplace {
        let place = Workplace(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| place.write(name, text));
        place
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn run(&self, arguments: &str) -> Result<String, String> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tdllc"));
        command.current_dir(&self.0).env("XDG_CACHE_HOME", self.0.path().join("cache")).args(arguments.split(' '));
        let run = command.output().unwrap();
        let [output, errors] = [run.stdout, run.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert!(matches!(run.status.code(), Some(0 | 1)), "{errors}");
        if run.status.success() { Ok(output) } else { Err(errors) }
    }

    fn ptx(&self) -> String {
        self.run("--rules mine.td -I first -I second -mcpu=sm_80 in.ll -o -").unwrap()
    }
}

fn files_in(folder: &str) -> impl Iterator<Item = std::path::PathBuf> {
    let paths = fs::read_dir(repository().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension() == Some("ll".as_ref()))
}

#[test]
fn loaded_tables_give_the_ptx_of_the_generated_ones() {
    let place = Workplace::with(&[("mine.td", NVPTX)]);
    let loaded = Rules::load(place.0.path().join("mine.td"), &[]).unwrap();
    let written =
        examples().into_iter().chain(files_in("backend/tests/compiler")).chain(files_in("targets/nvptx/routines"));
    let random = (0..40).map(|seed| testkit::random::Case::generate(seed, &[]).ir().into_bytes());
    let mut compiled = 0;
    for ir in written.map(|path| fs::read(path).unwrap()).chain(random) {
        for target in ["sm_50 -O0", "sm_80", "sm_100a -O1 short"] {
            let [ours, theirs] = [&loaded, &Rules::default()].map(|rules| {
                let outcome = Compilation::new(&options(target)).rules(rules).input("in.ll", &ir).to_ptx();
                outcome.map_err(|error| error.to_string())
            });
            assert!(ours == theirs, "for {target}:\n{}", String::from_utf8_lossy(&ir));
            compiled += usize::from(ours.is_ok());
        }
    }
    assert!(compiled > 100, "only {compiled} compiled");
}

#[test]
fn loaded_tables_give_the_metadata_of_the_generated_ones() {
    let place = Workplace::with(&[("mine.td", "include \"amdgpu/amdgpu.td\"")]);
    for path in files_in("backend/tests/amdgpu/cases") {
        fs::copy(path, place.0.path().join("in.ll")).unwrap();
        let flags = "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a --emit=hsa-metadata in.ll -o -";
        assert_eq!(place.run(&format!("--rules mine.td {flags}")).unwrap(), place.run(flags).unwrap());
    }
}

#[test]
fn the_cache_follows_each_file_that_is_read_or_sought() {
    let main = format!("{NVPTX}include \"more.td\"");
    let place = Workplace::with(&[("mine.td", &main), ("second/more.td", &twice("add.s32")), ("in.ll", DOUBLES)]);
    assert_has(&place.ptx(), &["add.s32"]);
    place.write("second/more.td", &twice("add.u32"));
    assert_has(&place.ptx(), &["add.u32"]);
    place.write("first/more.td", &twice("xor.b32"));
    let ptx = place.ptx();
    assert_has(&ptx, &["xor.b32"]);

    let entries =
        Vec::from_iter(fs::read_dir(place.0.path().join("cache/tdgen")).unwrap().map(|entry| entry.unwrap().path()));
    let written = || fs::metadata(&entries[0]).unwrap().modified().unwrap();
    let before = written();
    assert_eq!((entries.len(), place.ptx(), written()), (1, ptx.clone(), before));
    let mut bytes = fs::read(&entries[0]).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(&entries[0], bytes).unwrap();
    assert_eq!(place.ptx(), ptx);
}

#[test]
fn a_wrong_rule_is_located_and_writes_nothing() {
    let place = Workplace::with(&[("mine.td", &format!("{NVPTX}{}", twice("add $a1,"))), ("in.ll", DOUBLES)]);
    let error = place.run("--rules mine.td in.ll").unwrap_err();
    assert_has(&error, &["there is no operand `$a1`", "mine.td:2"]);
    assert!(!place.0.path().join("in.s").exists());
    assert_has(&place.run("--rules absent.td in.ll").unwrap_err(), &["absent.td"]);
    let error = Rules::load(place.0.path().join("mine.td"), &[]).err().unwrap();
    assert_eq!(error.location.map(|location| location.line), Some(2));
}

#[test]
fn the_output_never_replaces_the_rules() {
    let rules = format!("{NVPTX}{}", twice("add.s32"));
    let place = Workplace::with(&[("mine.td", &rules), ("in.ll", DOUBLES)]);
    place.run("--rules mine.td in.ll -o mine.td").unwrap_err();
    assert_eq!(fs::read_to_string(place.0.path().join(Path::new("mine.td"))).unwrap(), rules);
}

#[test]
fn a_named_operand_keeps_its_name_however_another_is_held() {
    let intrinsic = r#"def : NamedIntrinsic<"llvm.nvvm.mix", (signature i32:$mixed), (signature Vector<6, i16>:$v, i32:$n),
                                            "mix $mixed, {$v}, ${v.1}, $n", Pure>;"#;
    let ir = "define i32 @f(<6 x i16> %v) {\n%y = call i32 @llvm.nvvm.mix(<6 x i16> %v, i32 77)\nret i32 %y\n}\n";
    let operands = |held: &str| {
        let ptx = Workplace::with(&[("mine.td", &format!("{NVPTX}{intrinsic}\n{held}")), ("in.ll", ir)]).ptx();
        let line = ptx.lines().find_map(|line| line.trim().strip_prefix("mix ")).unwrap();
        Vec::from_iter(
            line.split([',', '{', '}', ';']).map(str::trim).filter(|word| !word.is_empty()).map(String::from),
        )
    };
    let (pairs, lanes) = (operands(""), operands("def : ScalarizeType<Vector<6, i16>>;"));
    assert_eq!((pairs.len(), &pairs[4], &*pairs[5]), (6, &pairs[2], "77"));
    assert_eq!((lanes.len(), &lanes[7], &*lanes[8]), (9, &lanes[2], "77"));
    assert_lacks(&pairs.concat(), "%rs");
}
