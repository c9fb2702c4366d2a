//! The compiler inside another program.

use std::sync::Barrier;
use std::thread;

use tdgen_backend::command::{Compiler, Output};
use tdgen_backend::{Compilation, Diagnostic, Input, Libdevice, Options, amdgpu};

const _: () = {
    const fn crosses_threads<T: Send + Sync>() {}
    crosses_threads::<(Compilation, Options, Libdevice, Diagnostic, Compiler, Output)>();
    crosses_threads::<(amdgpu::Options, amdgpu::Description, amdgpu::Metadata, amdgpu::DecodeError)>();
};

#[test]
fn many_threads_get_what_one_does() {
    const THREADS: usize = 16;
    let libdevice = Libdevice::from_bytes("define float @__nv_sinf(float %x) alwaysinline { ret float 42.0 }");
    let (options, describer) = (Options::default(), Compiler::new(["--emit=hsa-metadata", "-mcpu=gfx90a"]).unwrap());
    let work = |n: usize| {
        let sine = format!("define float @f{n}(float %x) {{ %y = call float @llvm.sin.f32(float %x)  ret float %y }}");
        let kernel = format!("define amdgpu_kernel void @k([{} x i32] %a) {{ ret void }}", n + 1);
        let compile =
            |ir: &str| Compilation::new(&options).input("in.ll", ir.as_bytes()).libdevice(&libdevice).to_ptx();
        let metadata = describer.compile(&[Input { name: "in.ll", bytes: kernel.as_bytes() }]);
        (compile(&sine).unwrap(), compile(&sine[..30 + n]).unwrap_err(), metadata.unwrap())
    };
    let (alone, start) = ((0..THREADS).map(work).collect::<Vec<_>>(), Barrier::new(THREADS));
    thread::scope(|scope| {
        for (n, expected) in alone.iter().enumerate() {
            let start = &start;
            scope.spawn(move || {
                start.wait();
                (0..50).for_each(|_| assert_eq!(&work(n), expected));
            });
        }
    });
}

#[test]
fn flags_that_only_the_command_can_honour_are_refused() {
    for (flag, reason) in [("k.ll", "`k.ll` is not a flag"), ("-o=k.ptx", "-o is only"), ("--help", "help and")] {
        let error = Compiler::new([flag]).err().unwrap();
        assert!(error.message.starts_with(reason), "{error}");
    }
}
