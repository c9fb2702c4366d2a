//! What C adds to [`Program`]: handles, buffers and numbers. The numbers are those that NVIDIA's library returns.

use std::ptr::{null, null_mut};

use super::*;

const KERNEL: &CStr = c"define ptx_kernel void @k(ptr %p) { store i32 7, ptr %p  ret void }";

type Getters = (unsafe extern "C" fn(Handle, *mut usize) -> c_int, unsafe extern "C" fn(Handle, *mut c_char) -> c_int);
const RESULT: Getters = (nvvmGetCompiledResultSize, nvvmGetCompiledResult);
const LOG: Getters = (nvvmGetProgramLogSize, nvvmGetProgramLog);

fn create() -> Handle {
    let mut program = null_mut();
    assert_eq!(unsafe { nvvmCreateProgram(&mut program) }, 0);
    program
}

/// Also checks that just `size` bytes are written, of which the last is the only NUL.
fn fetch(program: Handle, (get_size, get): Getters) -> String {
    let mut size = 0;
    assert_eq!(unsafe { get_size(program, &mut size) }, 0);
    let mut buffer = vec![0xff_u8; size + 1];
    assert_eq!(unsafe { get(program, buffer.as_mut_ptr().cast()) }, 0);
    assert_eq!(buffer.pop(), Some(0xff));
    CStr::from_bytes_with_nul(&buffer).unwrap().to_str().unwrap().into()
}

#[test]
fn null_pointers_give_result_codes() {
    let mut program = create();
    unsafe {
        let without_program = [
            nvvmCreateProgram(null_mut()),
            nvvmDestroyProgram(null_mut()),
            nvvmAddModuleToProgram(null_mut(), KERNEL.as_ptr(), 1, null()),
            nvvmVerifyProgram(null_mut(), 0, null()),
            nvvmCompileProgram(null_mut(), 0, null()),
            nvvmGetProgramLog(null_mut(), null_mut()),
        ];
        assert_eq!(without_program, [5; 6]);
        assert_eq!(nvvmAddModuleToProgram(program, null(), 1, null()), 4);
        assert_eq!(nvvmLazyAddModuleToProgram(program, KERNEL.as_ptr(), 0, null()), 4);
        assert_eq!([nvvmGetProgramLog(program, null_mut()), nvvmGetProgramLogSize(program, null_mut())], [4; 2]);
        assert_eq!(nvvmAddModuleToProgram(program, KERNEL.as_ptr(), usize::MAX, null()), 1);
        assert_eq!(nvvmCompileProgram(program, 0, null()), 8);
        assert_eq!([nvvmCompileProgram(program, 1, null()), nvvmCompileProgram(program, 1, &null())], [7; 2]);
        assert_eq!([nvvmDestroyProgram(&mut program), nvvmDestroyProgram(&mut program)], [0, 5]);
    }
}

#[test]
fn it_describes_itself() {
    let (mut major, mut debug_major) = (0, 0);
    unsafe {
        assert_eq!((nvvmVersion(&mut major, null_mut()), major), (0, 2));
        assert_eq!((nvvmIRVersion(null_mut(), null_mut(), &mut debug_major, null_mut()), debug_major), (0, 3));
        assert_eq!((nvvmLLVMVersion(c"compute_100".as_ptr(), &mut major), major), (0, 22));
        assert_eq!([c"sm_80".as_ptr(), null()].map(|name| nvvmLLVMVersion(name, &mut major)), [4; 2]);
        let name = |result| CStr::from_ptr(nvvmGetErrorString(result));
        assert_eq!(name(Error::InvalidOption as c_int), c"NVVM_ERROR_INVALID_OPTION");
        assert_eq!(name(-1), name(11));
    }
}

#[test]
fn the_header_has_each_result_under_its_number() {
    for (number, name) in RESULT_NAMES.iter().enumerate() {
        let entry = format!("  {} = {number}", name.to_str().unwrap());
        assert!(include_str!("../include/nvvm.h").contains(&entry), "{entry}");
    }
}

#[test]
fn each_thread_gets_its_own_result_and_log() {
    let work = |number: usize| {
        let (mut program, name) = (create(), format!("{number}.ll\0"));
        let text = KERNEL.to_str().unwrap().replace("i32 7", &format!("i32 {}", 1000 + number)) + "\0";
        unsafe {
            assert_eq!((fetch(program, RESULT), fetch(program, LOG)), Default::default());
            assert_eq!(nvvmAddModuleToProgram(program, text.as_ptr().cast(), text.len(), null()), 0);
            assert_eq!(nvvmCompileProgram(program, 1, &c"-arch=compute_90".as_ptr()), 0);
            assert!(fetch(program, RESULT).contains(&format!(" {};", 1000 + number)));
            assert_eq!(nvvmAddModuleToProgram(program, c"nonsense".as_ptr(), 8, name.as_ptr().cast()), 0);
            assert_eq!([nvvmVerifyProgram(program, 0, null()), nvvmCompileProgram(program, 0, null())], [6, 9]);
            assert!(fetch(program, LOG).starts_with(&format!("{number}.ll:1:1: error: ")));
            assert_eq!(fetch(program, RESULT), "");
            assert_eq!(nvvmDestroyProgram(&mut program), 0);
        }
    };
    std::thread::scope(|scope| (0..16).for_each(|number| _ = scope.spawn(move || work(number))));
}
