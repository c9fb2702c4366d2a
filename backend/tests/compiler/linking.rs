//! Several inputs, libraries and libdevice.

use std::process::Command;

use ptxrun::{Device, Launch, Module};
use tdgen_backend::{Compilation, Libdevice};

use crate::options;

pub fn link(inputs: &[&str], library: &str) -> Result<String, String> {
    let options = options("sm_80");
    let compilation = inputs.iter().fold(Compilation::new(&options), |all, input| all.input("in.ll", input.as_bytes()));
    compilation.library("library.ll", library.as_bytes()).to_ptx().map_err(|error| error.to_string())
}

/// A kernel whose body makes `%r` of `%x`.
pub fn kernel(body: &str) -> String {
    format!("define ptx_kernel void @k(ptr %p) {{\n%x = load i32, ptr %p\n{body}\nstore i32 %r, ptr %p\nret void\n}}\n")
}

pub fn run(ptx: &str, x: u32) -> u32 {
    let module = Module::parse(ptx).unwrap_or_else(|error| panic!("{error}\n{ptx}"));
    let mut device = Device::new(&module);
    let cell = device.allocate(&x.to_le_bytes()).unwrap();
    device.launch("k", &Launch::linear(1, 1), &[device.pointer(cell)]).unwrap_or_else(|error| panic!("{error}\n{ptx}"));
    u32::from_le_bytes(device.read(cell, 4).unwrap()[..].try_into().unwrap())
}

pub fn functions(ptx: &str) -> usize {
    ptx.lines().filter(|&line| line == "{").count()
}

pub const CALLS_F: &str = "%r = call i32 @f(i32 %x)";

pub fn adds(linkage: &str, name: &str, addend: u32) -> String {
    format!("define {linkage} i32 @{name}(i32 %x) {{ %y = add i32 %x, {addend}  ret i32 %y }}\n")
}

#[test]
fn the_strongest_definition_wins() {
    let caller = kernel(CALLS_F) + "declare i32 @f(i32)";
    let (weak, strong, library) = (adds("weak", "f", 1), adds("", "f", 2), adds("", "f", 3));
    assert_eq!(run(&link(&[&caller, &weak, &strong], &library).unwrap(), 10), 12);
    assert_eq!(run(&link(&[&weak, &caller], &library).unwrap(), 10), 11);
    assert_eq!(run(&link(&[&caller], &library).unwrap(), 10), 13);
    assert!(link(&[&strong, &strong], "").unwrap_err().starts_with("in.ll:1:13: error: `@f` is defined in two inputs"));
}

#[test]
fn a_common_variable_has_room_for_each_of_its_definitions() {
    let weak = "@v = weak global i8 1";
    let (aligned, large) = ("@v = common global i16 0, align 16", "@v = common global [3 x i32] zeroinitializer");
    for inputs in [[weak, aligned, large], [large, aligned, weak]] {
        let ptx = link(&inputs, "").unwrap();
        assert!(ptx.contains(".common .global .align 16 .b8 v[12];"), "{ptx}");
    }
}

#[test]
fn internal_names_do_not_meet() {
    let first = kernel("%y = call i32 @own(i32 %x)\n%r = call i32 @f(i32 %y)") + "declare i32 @f(i32)\n";
    let second = "define i32 @f(i32 %x) { %y = call i32 @own(i32 %x)  ret i32 %y }\n".to_owned();
    let ptx = link(&[&(first + &adds("internal", "own", 1)), &(second + &adds("internal", "own", 100))], "").unwrap();
    assert_eq!(run(&ptx, 0), 101);
}

#[test]
fn only_what_is_used_of_a_library_is_read() {
    let library = "@used = addrspace(1) global i32 5\n@unused = addrspace(1) global i32 6
        define i32 @f(i32 %x) noinline { %y = load i32, ptr addrspace(1) @used  ret i32 %y }
        define void @broken() { not an instruction }";
    let ptx = link(&[&(kernel(CALLS_F) + "declare i32 @f(i32)")], library).unwrap();
    assert_eq!((run(&ptx, 0), functions(&ptx), ptx.matches(".visible").count()), (5, 2, 1));
    assert!(!ptx.contains("unused"));
}

#[test]
fn reflection_removes_calls_before_they_are_followed() {
    let library = r#"@question = private constant [12 x i8] c"__CUDA_ARCH\00"
        define i32 @f(i32 %x) {
          %arch = call i32 @__nvvm_reflect(ptr @question)
          switch i32 %arch, label %old [ i32 800, label %new ]
        old:
          %y = call i32 @broken()
          ret i32 %y
        new:
          ret i32 %arch
        }
        define i32 @broken() { not an instruction }"#;
    let ptx = link(&[&(kernel(CALLS_F) + "declare i32 @f(i32)")], library).unwrap();
    assert_eq!((run(&ptx, 0), functions(&ptx)), (800, 1));
    assert!(!ptx.contains("question"));
}

const SINE: &str =
    "%a = bitcast i32 %x to float  %b = call float @llvm.sin.f32(float %a)  %r = bitcast float %b to i32";
const STAND_IN: &str = "define float @__nv_sinf(float %x) alwaysinline { ret float 42.0 }";

#[test]
fn libdevice_is_read_once_and_only_when_it_is_needed() {
    let (options, folder) = (options("sm_80"), tempfile::tempdir().unwrap());
    let path = folder.path().join("libdevice.ll");
    let compile = |ir: &str, with| Compilation::new(&options).input("in.ll", ir.as_bytes()).libdevice(with).to_ptx();
    let (early, late) = (Libdevice::from_path(&path), Libdevice::from_path(&path));
    assert_eq!(run(&compile(&kernel("%r = add i32 %x, 1"), &early).unwrap(), 0), 1);
    std::fs::write(&path, STAND_IN).unwrap();
    let direct = kernel(&SINE.replace("llvm.sin.f32", "__nv_sinf")) + "declare float @__nv_sinf(float)";
    for ir in [kernel(SINE), direct] {
        let ptx = compile(&ir, &early).unwrap();
        assert_eq!((run(&ptx, 0), functions(&ptx)), (42f32.to_bits(), 1));
        _ = std::fs::remove_file(&path);
    }
    assert!(compile(&kernel(SINE), &late).unwrap_err().message.starts_with("cannot read"));
    let error = link(&[&kernel(SINE)], "").unwrap_err();
    assert!(error.contains("error: this needs `__nv_sinf` from libdevice; name that file with --libdevice"), "{error}");
}

#[test]
fn the_command_finds_the_toolkits_libdevice() {
    let toolkit = tempfile::tempdir().unwrap();
    let (folder, input) = (toolkit.path().join("nvvm/libdevice"), toolkit.path().join("in.ll"));
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("libdevice.10.bc"), STAND_IN).unwrap();
    std::fs::write(&input, kernel(SINE)).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_tdllc"));
    let output = command.env("CUDA_HOME", toolkit.path()).arg(input).args(["-o", "-"]).output().unwrap();
    assert_eq!(run(&String::from_utf8(output.stdout).unwrap(), 0), 42f32.to_bits());
}
