use testkit::random::{self, Case, Options};

use crate::PTX_HEADER;

/// The evaluator panics on a program that is not defined.
#[test]
fn programs_are_defined_and_repeatable() {
    let texts: Vec<String> = (0..300).map(|seed| Case::generate(seed, &[]).ir()).collect();
    assert_eq!(texts[7], Case::generate(7, &[]).ir());
    let constructs =
        ["switch", "phi ptr", "byval", "cmpxchg", "llvm.memmove", "shfl.sync", "barrier", "add nsw", "fp128"];
    for construct in
        constructs.into_iter().chain(["lifetime.start.p0(i64 4,", "lifetime.end.p5", "store i1 ", "load i20"])
    {
        assert!(texts.iter().any(|text| text.contains(construct)), "no program has {construct}");
    }
}

/// A kernel that stores a program's expected output, whatever its IR says.
fn parrot(case: &Case, flipped_bits: u8) -> String {
    let mut bytes = case.expected.clone();
    bytes[0] ^= flipped_bits;
    let stores: String =
        bytes.iter().enumerate().map(|(offset, byte)| format!("st.u8 [%p+{offset}], {byte};")).collect();
    format!(
        ".entry {}(.param .u64 in, .param .u64 out) {{ .reg .b64 %p; ld.param.u64 %p, [out]; {stores} }}",
        case.kernel()
    )
}

#[test]
fn each_failure_is_traced_to_its_seed_and_kept() {
    let (folder, without) = (tempfile::tempdir().unwrap(), vec![random::Feature::Threads]);
    let cases: Vec<Case> = (0..8).map(|seed| Case::generate(seed, &without)).collect();
    let compiler = |ir: &str, _: &[&str]| {
        if ir.contains("@k5(") {
            return Err("refused".to_string());
        }
        let present = cases.iter().filter(|case| ir.contains(&format!("@{}(", case.kernel())));
        Ok(PTX_HEADER.to_string() + &present.map(|case| parrot(case, (case.seed == 2).into())).collect::<String>())
    };
    let report = random::check(&compiler, &[], &Options { seeds: 0..8, without, keep: Some(folder.path().into()) });
    assert_eq!(report.failures.iter().map(|failure| failure.seed).collect::<Vec<_>>(), [2, 5]);
    assert!(report.to_string().ends_with("6 of 8 programs pass"));
    assert_eq!(std::fs::read_to_string(folder.path().join("2.ll")).unwrap(), cases[2].ir());
}
