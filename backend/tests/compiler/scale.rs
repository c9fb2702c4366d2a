//! Long and deep inputs. The benchmarks time them; here they must only compile, on a small stack.

use crate::options;

#[test]
fn no_shape_overflows_the_stack() {
    for (shape, target) in testkit::shapes::ALL.iter().flat_map(|shape| [(shape, "sm_80 -O1"), (shape, "sm_80")]) {
        let ir = (shape.generate)(5000);
        let compile = move || tdgen_backend::Compilation::new(&options(target)).input("in.ll", ir.as_bytes()).to_ptx();
        let outcome = std::thread::Builder::new().stack_size(512 << 10).spawn(compile).unwrap().join().unwrap();
        // The optimizer may leave little of it.
        assert!(outcome.unwrap().len() > if target == "sm_80" { 100 } else { 5000 }, "{}", shape.name);
    }
}

#[test]
fn a_function_does_not_depend_on_what_was_compiled_before_it() {
    let programs: Vec<String> = (100..130).map(|seed| testkit::random::Case::generate(seed, &[]).ir()).collect();
    let mut options = options("sm_90");
    options.threads = 1;
    let kernels = |programs: &[&String]| {
        let all = programs
            .iter()
            .fold(tdgen_backend::Compilation::new(&options), |all, ir| all.input("in.ll", ir.as_bytes()));
        let ptx = all.to_ptx().unwrap();
        let texts = ptx.split(".entry ").skip(1).map(|rest| rest.split("\n}\n").next().unwrap().to_owned());
        texts.collect::<std::collections::BTreeSet<String>>()
    };
    let together = kernels(&programs.iter().collect::<Vec<_>>());
    assert_eq!(together.len(), programs.len());
    assert!(together == programs.iter().flat_map(|ir| kernels(&[ir])).collect());
}

#[test]
fn the_output_does_not_depend_on_the_threads() {
    let ir: String = (0..60).map(|seed| testkit::random::Case::generate(seed, &[]).ir()).collect();
    let ir: String = ir
        .lines()
        .filter(|line| !line.starts_with("declare") && !line.starts_with("target"))
        .flat_map(|line| [line, "\n"])
        .collect();
    let with_threads = |threads| {
        let mut options = options("sm_90");
        options.threads = threads;
        tdgen_backend::Compilation::new(&options).input("in.ll", ir.as_bytes()).to_ptx().unwrap()
    };
    assert!(ir.len() > 200_000, "it must be large enough for threads to start");
    assert!(with_threads(1) == with_threads(5));
}
