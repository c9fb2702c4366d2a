//! Programs as libNVVM has them. What is expected is what NVIDIA's library, version 13, does with the same input.

use ptxrun::{Device, Launch, Module};
use tdgen_backend::nvvm::{Error, Program};

use crate::{assert_has, assert_lacks};

const NO_OPTIONS: &[&str] = &[];

const ARITHMETIC: &str = r#"
    declare float @llvm.sqrt.f32(float)
    define void @k(float* %p, float %a, float %b) {
      %quotient = fdiv fast float %a, %b
      store volatile float %quotient, float* %p
      %root = call float @llvm.sqrt.f32(float %a)
      store volatile float %root, float* %p
      %product = fmul float %a, %b
      %sum = fadd float %product, %a
      store volatile float %sum, float* %p
      ret void
    }
    !nvvm.annotations = !{!0}
    !0 = !{void (float*, float, float)* @k, !"kernel", i32 1}"#;

fn program(modules: &[&str], lazy_modules: &[&str]) -> Program {
    let mut program = Program::default();
    modules.iter().for_each(|&module| program.add_module("", module.into()));
    lazy_modules.iter().for_each(|&module| program.add_lazy_module("lazy", module.into()));
    program
}

#[track_caller]
fn ptx(mut program: Program, options: &str) -> String {
    let options: Vec<_> = options.split_whitespace().collect();
    assert_eq!((program.verify(&options), program.compile(&options)), (Ok(()), Ok(())), "{}", program.log());
    program.ptx().into()
}

#[test]
fn the_defaults_contract_and_are_otherwise_exact() {
    let ptx = ptx(program(&[ARITHMETIC], &[]), "");
    assert_has(&ptx, &[".version 7.2 .target sm_75", ".entry k(", "div.rn.f32", "sqrt.rn.f32", "fma.rn.f32"]);
}

#[test]
fn options_change_the_code() {
    let with = |options| ptx(program(&[ARITHMETIC], &[]), options);
    assert_has(&with("-ftz=1 -prec-div=0 -prec-sqrt=0"), &["div.full.ftz.f32", "sqrt.approx.ftz.f32", "fma.rn.ftz"]);
    for unfused in ["-fma=0", "-opt=0"] {
        assert_has(&with(unfused), &["mul.rn.f32", "add.rn.f32"]);
    }
    assert_has(&with("-arch=compute_100a -ptx-version-target=88"), &[".version 8.8 .target sm_100a"]);
    let idle = "-opt=3 -ftz=0 -fma=1 -generate-line-info -numba-debug -nvvm-latest -jump-table-density=101";
    assert_eq!(with(idle), with(""));
}

#[test]
fn debugging_keeps_stack_variables() {
    let ir = "define i32 @f(i32 %x) { %at = alloca i32  store i32 %x, ptr %at  %y = load i32, ptr %at  ret i32 %y }";
    for (options, is_kept) in [("", false), ("-opt=0", true), ("-g", true), ("-g -opt=3", true)] {
        assert_eq!(ptx(program(&[ir], &[]), options).contains(".local"), is_kept, "{options}");
    }
}

#[test]
fn bad_options_are_named_in_the_log() {
    let refused = ["-x", "-opt=4", "-ftz", "-fma=2", "-g=1", "-arch=sm_80", "-arch=compute_999", "-gen-lto"];
    let others = [(&["-ftz=1", "-ftz=0"], "more than once"), (&["-arch=compute_103", "-ptx-version-target=86"], "88")];
    let refused = refused.iter().map(|option| (std::slice::from_ref(option), *option));
    for (options, wanted) in refused.chain(others.map(|(options, wanted)| (&options[..], wanted))) {
        let mut program = program(&[ARITHMETIC], &[]);
        assert_eq!([program.verify(options), program.compile(options)], [Err(Error::InvalidOption); 2]);
        assert!(program.log().contains(wanted), "{}", program.log());
    }
}

#[test]
fn each_failure_has_its_result_code() {
    let outcomes = |modules: &[&str], lazy_modules: &[&str]| {
        let mut program = program(modules, lazy_modules);
        [program.verify(NO_OPTIONS).err(), program.compile(NO_OPTIONS).err()]
    };
    let version = |major| format!("!nvvmir.version = !{{!0}}\n!0 = !{{i32 {major}, i32 0}}");
    for lazy_modules in [&[][..], &[""]] {
        assert_eq!(outcomes(&[], lazy_modules), [Some(Error::NoModuleInProgram); 2]);
        assert_eq!(outcomes(&[&version(3)], lazy_modules), [Some(Error::IrVersionMismatch); 2]);
        assert_eq!(outcomes(&[&version(1), &version(2)], lazy_modules), [None; 2]);
        for modules in [&["define void @f() { nonsense }"][..], &[ARITHMETIC; 2]] {
            assert_eq!(outcomes(modules, lazy_modules), [Some(Error::InvalidIr), Some(Error::Compilation)]);
        }
    }
}

#[test]
fn only_what_can_be_reached_from_outside_is_kept() {
    let ir = "@exported = global i32 1  @unused_variable = internal global i32 1
              define void @function() { ret void }
              define weak_odr void @weak() { ret void }
              define linkonce_odr void @unused_copy() { ret void }
              declare void @__nv_missing()  declare void @wanted()
              define ptx_kernel void @k() { call void @__nv_missing()  call void @wanted()  ret void }";
    let library = "@counter = global i32 1
                   define void @wanted() noinline { store volatile i32 1, ptr @counter  ret void }
                   define ptx_kernel void @unused_kernel() { ret void }";
    for level in ["-opt=0", "-opt=3"] {
        let ptx = ptx(program(&[ir], &[library]), level);
        assert_has(&ptx, &[".extern .func __nv_missing", "exported", ".visible .func function", ".weak .func weak"]);
        assert!(ptx.contains("\n.func wanted") && ptx.contains("\n.global .align 4 .u32 counter"), "{ptx}");
        assert_lacks(&ptx, "unused");
    }
}

#[test]
fn a_lazy_module_is_read_only_if_something_is_missing() {
    assert_has(&ptx(program(&[ARITHMETIC], &["nonsense"]), ""), &[".entry k("]);
    let mut program = program(&["declare void @f()"], &["nonsense"]);
    assert_eq!(program.compile(NO_OPTIONS), Err(Error::Compilation));
    assert!(program.log().starts_with("lazy:1:1: error: "), "{}", program.log());
}

#[test]
fn a_void_function_that_is_declared_with_a_result_is_inlined() {
    let ir = "declare i8* @__nv_fill(i8*)
              define ptx_kernel void @k(i8* %in, i8* %out) { %unread = call i8* @__nv_fill(i8* %out)  ret void }";
    let ptx =
        ptx(program(&[ir], &["define void @__nv_fill(i8* %p) alwaysinline { store i8 7, i8* %p  ret void }"]), "");
    assert_lacks(&ptx, "call");
    assert_eq!(Device::new(&Module::parse(&ptx).unwrap()).run("k", &Launch::linear(1, 1), &[], 1).unwrap(), [7]);
}

#[test]
fn what_changes_after_verifying_is_compiled() {
    let sine = "define ptx_kernel void @k(ptr %in, ptr %out) {
                  %x = load float, ptr %in  %y = call float @llvm.sin.f32(float %x)  store float %y, ptr %out  ret void
                }";
    let mut program = program(&[sine], &[""]);
    assert_eq!(program.verify(NO_OPTIONS), Ok(()));
    program.add_lazy_module("libdevice", crate::SINE.into());
    assert_eq!((program.verify(NO_OPTIONS), program.compile(&["-arch=compute_90"])), (Ok(()), Ok(())));
    assert_has(program.ptx(), &[".target sm_90"]);
    let module = Module::parse(program.ptx()).unwrap();
    let half = Device::new(&module).run("k", &Launch::linear(1, 1), &3f32.to_le_bytes(), 4).unwrap();
    assert_eq!(half, 1.5f32.to_le_bytes());

    assert_eq!(program.verify(NO_OPTIONS), Ok(()));
    program.add_module("", "define void @added() { ret void }".into());
    assert_eq!(program.compile(NO_OPTIONS), Ok(()));
    assert_has(program.ptx(), &[".func added"]);
}

#[test]
fn the_intrinsics_of_the_specification_compile() {
    let ptx = ptx(program(&[include_str!("nvvm_intrinsics.ll")], &[]), "-arch=compute_90");
    let wanted = "texref; mov.u64; membar.gl; membar.cta; membar.sys; fence.sc.cluster; barrier.cluster.arrive; \
                  barrier.cluster.wait; barrier.cluster.arrive.relaxed; isspacep.param; isspacep.shared::cluster; \
                  wmma.load.a.sync.aligned.row.m32n8k16.global.f16; wmma.load.b.sync.aligned.col.m32n8k16.global.f16; \
                  wmma.load.c.sync.aligned.row.m32n8k16.global.f16; wmma.mma.sync.aligned.row.col.m32n8k16.f32.f16; \
                  wmma.store.d.sync.aligned.col.m32n8k16.global.f32";
    assert_has(&ptx, &wanted.split("; ").collect::<Vec<_>>());
}
