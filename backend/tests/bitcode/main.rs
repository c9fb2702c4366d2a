//! Bitcode gives the PTX that its text does, and damaged bitcode gives errors.

mod limits;

use tdgen_backend::{Compilation, Diagnostic, Options};

const FIXTURES: [(&str, &[u8]); 2] = [
    (include_str!("current.ll"), include_bytes!("current.bc")),
    (include_str!("typed.ll"), include_bytes!("typed.bc")),
];

const DESCRIBED: [&[u8]; 2] = [include_bytes!("variables.bc"), include_bytes!("variables-14.bc")];

fn compile(bytes: &[u8], processor: &str) -> Result<String, Diagnostic> {
    compile_at(bytes, processor, false)
}

fn compile_at(bytes: &[u8], processor: &str, is_unoptimized: bool) -> Result<String, Diagnostic> {
    let mut options = Options::default();
    options.unoptimized = is_unoptimized;
    options.processor = Some(processor.into());
    Compilation::new(&options).input("in", bytes).to_ptx()
}

fn wrapped(stream: &[u8], length: usize) -> Vec<u8> {
    let header = [0x0b17_c0de, 0, 20, length as u32, 0].map(u32::to_le_bytes);
    [header.as_flattened(), stream, &[0; 12]].concat()
}

#[track_caller]
fn assert_located(error: &Diagnostic, length: usize) {
    let offset = error.message.rsplit_once("at byte ").and_then(|(_, rest)| rest.strip_suffix(')')?.parse().ok());
    assert!(offset.is_some_and(|offset: usize| offset <= length), "{error}");
}

#[test]
fn bitcode_gives_the_ptx_of_its_text() {
    for (text, bitcode) in FIXTURES {
        let expected = compile(text.as_bytes(), "sm_90").unwrap();
        assert!(expected.contains(".entry kernel(") && expected.contains(".loc\t1 2 "), "{expected}");
        assert_eq!(compile(bitcode, "sm_90").unwrap(), expected);
        assert_eq!(compile(&wrapped(bitcode, bitcode.len()), "sm_90").unwrap(), expected);
    }
}

#[test]
fn bitcode_gives_the_debug_information_of_its_text() {
    let described = DESCRIBED.map(|bitcode| (include_str!("variables.ll"), bitcode));
    for (text, bitcode) in described.into_iter().chain(FIXTURES) {
        let expected = compile_at(text.as_bytes(), "sm_90", true).unwrap();
        assert!(expected.contains(".debug_info"), "{expected}");
        assert_eq!(compile_at(bitcode, "sm_90", true).unwrap(), expected);
    }
}

#[test]
fn a_wrapper_must_hold_its_stream() {
    let error = compile(&wrapped(FIXTURES[0].1, 1 << 20), "sm_90").unwrap_err().to_string();
    assert_eq!(error, "in: error: the bitcode is corrupt: its wrapper does not lead to a whole stream (at byte 0)");
}

#[test]
fn an_error_in_a_body_names_the_function() {
    let mut options = Options::default();
    options.processor = Some("sm_90".into());
    let callee = b"define ptx_kernel void @print() { ret void }";
    let error = Compilation::new(&options).input("a", FIXTURES[0].1).input("b", callee).to_ptx().unwrap_err();
    assert!(error.to_string().starts_with("a: error: a kernel cannot be called (in `@kernel`, at byte "), "{error}");
}

#[test]
fn every_truncation_is_an_error() {
    for (_, bitcode) in FIXTURES {
        // The last word may be padding.
        for length in 4..bitcode.len() - 4 {
            assert_located(&compile(&bitcode[..length], "sm_90").unwrap_err(), length);
        }
    }
}

/// `BITCODE_MUTATIONS` asks for a longer run.
#[test]
fn damage_gives_an_error_or_ptx() {
    let rounds = std::env::var("BITCODE_MUTATIONS").map_or(40_000, |count| count.parse().unwrap());
    let (mut rng, mut errors) = (fastrand::Rng::with_seed(1), 0);
    for round in 0..rounds {
        let is_described = round % 4 >= 2;
        let mut bytes = if is_described { DESCRIBED[round % 2] } else { FIXTURES[round % 2].1 }.to_vec();
        for _ in 0..rng.u8(1..4) {
            let at = rng.usize(4..bytes.len());
            bytes[at] ^= if rng.u8(..4) == 0 { rng.u8(..) } else { 1 << rng.u8(..8) };
        }
        let outcome = std::panic::catch_unwind(|| compile_at(&bytes, "sm_90", is_described));
        // A damaged triple is an error of no file.
        if let Some(error) =
            outcome.unwrap_or_else(|_| panic!("in round {round}")).err().filter(|error| error.file.is_some())
        {
            assert_located(&error, bytes.len());
            errors += 1;
        }
    }
    assert!(errors > rounds / 4);
}

/// Only what is reached of a library is read, so one file serves for all.
#[test]
fn both_forms_refuse_what_the_target_lacks() {
    for (function, message) in [
        ("thread_local", "the target has no thread-local variables"),
        ("prefix", "PTX has no place for a function's `prefix` or `prologue` data"),
        ("prologue", "PTX has no place for a function's `prefix` or `prologue` data"),
        ("far_callee", "only a pointer in the generic address space can be called"),
        ("forward", "the target cannot forward variable arguments with `musttail`"),
        ("bundle", "the target does not support the operand bundle \"kcfi\""),
        ("signed_pointer", "the target has no `ptrauth`"),
        ("shared_stack", "the stack is not in address space 3"),
        ("foreign_space", "the target has no address space 16"),
        ("wide_exponent", "`llvm.powi` cannot take (float, i64)"),
    ] {
        let (options, user) = (Options::default(), format!("declare void @{function}()  @p = global ptr @{function}"));
        for library in [&include_bytes!("refused.ll")[..], include_bytes!("refused.bc")] {
            let error = Compilation::new(&options).input("a", user.as_bytes()).library("b", library).to_ptx();
            assert!(error.as_ref().is_err_and(|error| error.message.starts_with(message)), "{function}: {error:?}");
        }
    }
}
