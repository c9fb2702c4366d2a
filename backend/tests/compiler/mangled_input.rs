//! Whatever is done to a valid module, the compiler gives PTX or a located error.

use tdgen_backend::Compilation;
use testkit::random::Case;

use crate::{examples, options};

/// Set `MANGLED_INPUTS` for a longer run.
#[test]
fn no_edit_causes_a_panic() {
    let mut modules: Vec<String> = examples().iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    modules.extend((0..12).map(|seed| Case::generate(seed, &[]).ir()));
    modules.extend([include_str!("../bitcode/variables.ll"); 6].map(String::from));
    let mut rng = fastrand::Rng::with_seed(1);
    let mut refused = 0;
    let count = std::env::var("MANGLED_INPUTS").map_or(5000, |count| count.parse().unwrap());
    for _ in 0..count {
        let module = &modules[rng.usize(..modules.len())];
        let options = options(if module.contains("FullDebug") { "sm_90 -O0" } else { "sm_90" });
        let mut tokens: Vec<&str> = module.split_inclusive([' ', '\n', ',', '(', '<', '[']).collect();
        for _ in 0..rng.usize(1..3) {
            let (at, other) = (rng.usize(..tokens.len()), rng.usize(..tokens.len()));
            match rng.u8(..8) {
                0 => tokens[at] = "",
                1 => tokens.truncate(at + 1),
                2 => tokens.swap(at, other),
                // A token of the same kind often gets past the reader.
                _ => {
                    tokens[at] =
                        tokens[other..].iter().find(|token| token.get(..1) == tokens[at].get(..1)).unwrap_or(&"")
                }
            }
        }
        let text = tokens.concat();
        let compile = || Compilation::new(&options).input("in.ll", text.as_bytes()).to_ptx();
        match std::panic::catch_unwind(std::panic::AssertUnwindSafe(compile)) {
            Ok(Ok(ptx)) => assert!(ptx.is_ascii()),
            Ok(Err(error)) => {
                assert!(error.location.is_some() || error.message.starts_with("cannot compile for"), "{error}");
                refused += 1;
            }
            Err(_) => panic!("the compiler panicked on\n{text}"),
        }
    }
    assert!(refused > count / 4 && refused < count * 19 / 20, "{refused} of {count} were refused");
}
