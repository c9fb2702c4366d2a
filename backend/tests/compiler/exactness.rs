//! Defaults that give what the IR means, where the hardware or llc would give something else.

use ptxrun::{Device, Launch, Module};
use tdgen_backend::{Compilation, Division};

use crate::linking::link;
use crate::{
    assert_gives, assert_has, assert_lacks, assert_maps, bytes, compile, options, try_compile, word_kernel, words,
};

#[test]
fn atomic_sums_keep_subnormals() {
    let (tiny, least_normal, edge) = (f32::from_bits(3), f32::MIN_POSITIVE, 2f32.powi(-101));
    let numbers = [0.0, -0.0, tiny, -tiny, least_normal, -1.5 * least_normal, edge, -edge, edge.next_down(), 1.0];
    for (space, ordering) in [(0, "monotonic"), (1, "seq_cst"), (1, "release")] {
        let ir = format!(
            "define ptx_kernel void @k(ptr addrspace({space}) %in, ptr addrspace({space}) %out) {{
               %both = load [2 x float], ptr addrspace({space}) %in
               %old = extractvalue [2 x float] %both, 0  %v = extractvalue [2 x float] %both, 1
               store float %old, ptr addrspace({space}) %out
               %seen = atomicrmw fadd ptr addrspace({space}) %out, float %v {ordering}
               %next = getelementptr float, ptr addrspace({space}) %out, i32 1
               store float %seen, ptr addrspace({space}) %next  ret void }}"
        );
        let module = Module::parse(&compile("sm_80", ir)).unwrap();
        for (old, v) in numbers.into_iter().flat_map(|old| numbers.map(|v| (old, v))) {
            let found = Device::new(&module).run("k", &Launch::linear(1, 1), &bytes([old, v], f32::to_le_bytes), 8);
            assert_eq!(found.unwrap(), bytes([old + v, old], f32::to_le_bytes), "{old:e} + {v:e}");
        }
    }
}

#[test]
fn an_atomic_sum_that_cannot_flush_or_may_is_one_instruction() {
    let ir = |space, value, mode| {
        format!(
            "define void @f(ptr addrspace({space}) %p, float %v) {mode} {{
           atomicrmw fadd ptr addrspace({space}) %p, float {value} monotonic  ret void }}"
        )
    };
    for ir in [ir(1, "1.0", ""), ir(3, "%v", ""), ir(1, "%v", r#""denormal-fp-math-f32"="preserve-sign""#)] {
        assert_lacks(&compile("sm_80", ir), "bra");
    }
    let mut options = options("sm_80");
    options.flushing_atomics = true;
    assert_lacks(&Compilation::new(&options).input("in.ll", ir(1, "%v", "").as_bytes()).to_ptx().unwrap(), "bra");
}

#[test]
fn reflection_is_exact_unless_a_flag_says_otherwise() {
    let answers = |options: &tdgen_backend::Options| {
        ["PREC_SQRT", "PREC_DIV", "FTZ"].map(|question| {
            let ir = format!(
                "@q = private constant [{} x i8] c\"__CUDA_{question}\\00\"
                define i32 @f() {{ %r = call i32 @__nvvm_reflect(ptr @q)  ret i32 %r }}",
                question.len() + 8
            );
            Compilation::new(options).input("in.ll", ir.as_bytes()).to_ptx().unwrap().contains("[func_retval0], 1;")
        })
    };
    let mut options = options("sm_80");
    assert_eq!(answers(&options), [true, true, false]);
    (options.approximate_root, options.division, options.flush_subnormals) = (true, Some(Division::TwoUlp), true);
    assert_eq!(answers(&options), [false, false, true]);
}

#[test]
fn each_kernel_clears_the_shared_variables_that_it_reaches() {
    let ir = "@counts = internal addrspace(3) global [333 x i16] zeroinitializer, align 2
        @unset = internal addrspace(3) global i32 undef
        @table = addrspace(1) global ptr @read
        define internal i32 @read(i32 %i) {
          %at = getelementptr i16, ptr addrspace(3) @counts, i32 %i
          %x = load i16, ptr addrspace(3) %at  %r = zext i16 %x to i32  ret i32 %r }
        define ptx_kernel void @k(ptr %in, ptr %out) {
          %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
          %i = sub i32 332, %t
          %f = load ptr, ptr addrspace(1) @table
          %x = call i32 %f(i32 %i)  %r = add i32 %x, 1
          %at = getelementptr i32, ptr %out, i32 %t
          store i32 %r, ptr %at  ret void }
        define ptx_kernel void @other() { store i32 1, ptr addrspace(3) @unset  ret void }";
    let ptx = compile("sm_80", ir);
    let module = Module::parse(&ptx).unwrap();
    assert_eq!(Device::new(&module).run("k", &Launch::linear(1, 70), &[], 280).unwrap(), words([1; 70]));
    assert_eq!(ptx.matches("bar.sync").count(), 1);
}

#[test]
fn no_load_moves_above_what_waits_or_may_not_return() {
    for between in ["@llvm.nvvm.griddepcontrol.wait()", "@llvm.nvvm.exit()", "@other()"] {
        let ir = format!(
            "declare void @other()
            define ptx_kernel void @k(ptr noalias readonly %in, ptr %out) {{
              %q = getelementptr i8, ptr %in, i64 4  %b = load i32, ptr %q, align 4
              call void {between}
              %a = load i32, ptr %in, align 8  %r = add i32 %a, %b  store i32 %r, ptr %out  ret void }}"
        );
        assert_lacks(&compile("sm_90", ir), ".v2");
    }
}

#[test]
fn launch_directives_do_not_conflict() {
    let ir =
        |attributes: &str| format!("define ptx_kernel void @k() {} {{ ret void }}", attributes.replace('\'', "\""));
    let ptx = compile(
        "sm_90",
        ir("'nvvm.maxntid'='64' 'nvvm.reqntid'='32' 'nvvm.cluster_dim'='2' 'nvvm.maxclusterrank'='4'"),
    );
    assert_has(&ptx, &[".reqntid 32 .explicitcluster .reqnctapercluster 2 {"]);
    assert_has(
        &compile("sm_90", ir("'nvvm.maxntid'='0' 'nvvm.minctasm'='0' 'nvvm.maxnreg'='0' 'nvvm.reqntid'='4,0'")),
        &["k() {"],
    );
    let clusters = ir("'nvvm.blocksareclusters' 'nvvm.reqntid'='32' 'nvvm.cluster_dim'='2'");
    assert_has(&compile("sm_90", &clusters), &[".version 9.0", ".blocksareclusters"]);
    for (target, ir) in [("sm_90 +ptx87", &clusters), ("sm_80", &clusters), ("sm_90", &ir("'nvvm.blocksareclusters'"))]
    {
        assert!(try_compile(target, ir).unwrap_err().contains("\"nvvm.blocksareclusters\" needs"));
    }
}

#[test]
fn names_neither_are_reserved_nor_hide_behind_a_templates_registers() {
    for name in ["A7", "function_name", "inlined_at"] {
        assert_has(&compile("sm_80", format!("@{name} = global i8 0")), &[&format!("_$${name}")]);
    }
    let ir = "@whole = addrspace(1) global i128 6, align 16
        define i128 @f() { %x = load atomic i128, ptr addrspace(1) @whole monotonic, align 16  ret i128 %x }";
    assert_has(&compile("sm_90", ir), &[".reg .b128 %_whole;", "%_whole, [whole];"]);
}

#[test]
fn nothing_unwinds() {
    let callee = "define internal i32 @twice(i32 %x) noinline { %r = shl i32 %x, 1  ret i32 %r }";
    for handler in [
        "%e = landingpad { ptr, i32 } cleanup catch ptr null  %t = call i32 @llvm.eh.typeid.for(ptr null)  br label %join",
        "%s = catchswitch within none [label %catch] unwind label %clean
         clean: %c = cleanuppad within none []  cleanupret from %c unwind to caller
         catch: %p = catchpad within %s [ptr null]  catchret from %p to label %late
         late: br label %join",
    ] {
        let from = if handler.contains("late") { "late" } else { "pad" };
        let body = format!(
            "%y = invoke i32 @twice(i32 %x) to label %join unwind label %pad
            pad: {handler}
            join: %r = phi i32 [ %y, %0 ], [ -1, %{from} ]"
        );
        assert_maps(&(word_kernel(&body) + callee), 21, 42);
    }
}

#[test]
fn a_runtime_can_run_constructors_and_destructors() {
    let ir = "@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 7, ptr @triple, ptr null }]
        @llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 9, ptr @bump, ptr null }]
        @x = addrspace(1) global i32 1
        define void @triple() { %x = load i32, ptr addrspace(1) @x  %y = mul i32 %x, 3  store i32 %y, ptr addrspace(1) @x  ret void }
        define void @bump() { %x = load i32, ptr addrspace(1) @x  %y = add i32 %x, 1  store i32 %y, ptr addrspace(1) @x  ret void }";
    // What the runtime does, with both functions in both arrays.
    let bounds = ["init_array_start", "init_array_end", "fini_array_start", "fini_array_end"];
    let declared = bounds.map(|name| format!("@__{name} = external addrspace(1) global ptr addrspace(1)\n")).concat();
    let stores = [0, 1, 2, 3].map(|n| {
        let place = format!("getelementptr (ptr, ptr addrspace(1) @array, i32 {})", n % 2 * 2);
        format!("store ptr addrspace(1) {place}, ptr addrspace(1) @__{}\n", bounds[n])
    });
    let runtime = format!(
        "{declared} @x = external addrspace(1) global i32  declare void @triple()  declare void @bump()
        @array = addrspace(1) global [2 x ptr] [ptr @triple, ptr @bump]
        define ptx_kernel void @k(ptr %in, ptr %out) {{ {} %x = load i32, ptr addrspace(1) @x  store i32 %x, ptr %out  ret void }}",
        stores.concat()
    );
    let ptx = link(&[ir, &runtime], "").unwrap();
    assert_has(
        &ptx,
        &[".visible .const .align 8 .u64 __init_array_object_", "_7 = triple;", "__fini_array_object_", "_9 = bump;"],
    );
    let module = Module::parse(&ptx).unwrap();
    let (mut device, one) = (Device::new(&module), Launch::linear(1, 1));
    device.run("k", &one, &[], 4).unwrap();
    for (kernel, wanted) in [("nvptx$device$init", 4), ("nvptx$device$fini", 15)] {
        device.launch(kernel, &one, &[[0u8; 0]; 0]).unwrap();
        assert_eq!(device.run("k", &one, &[], 4).unwrap(), words([wanted]));
    }
}

#[test]
fn the_reciprocal_of_an_approximate_root_is_one_instruction() {
    for (root, wanted) in [("sqrt.approx.f", "rsqrt.approx.f32"), ("sqrt.rn.f", "rcp.rn.f32")] {
        let ir = format!(
            "define float @f(float %x) {{ %s = call float @llvm.nvvm.{root}(float %x)  %r = fdiv float 1.0, %s  ret float %r }}"
        );
        assert_has(&compile("sm_80", ir), &[wanted]);
    }
}

#[test]
fn a_rounding_argument_is_carried_out() {
    for (mode, wanted) in [(0, -1.0), (1, -1.0), (2, -1.0), (3, (-1f32).next_down())] {
        let ir = format!(
            "define ptx_kernel void @k(ptr %in, ptr %out) {{ %x = load float, ptr %in
               %r = call float @llvm.nvvm.fma.f32(float %x, float %x, float -1.0, i32 {mode})
               %n = fneg float %x  %s = call float @llvm.nvvm.fadd.f32(float %n, float -1.0, i32 {mode})
               store float %s, ptr %out  %next = getelementptr float, ptr %out, i32 1  store float %r, ptr %next  ret void }}"
        );
        let fused = if matches!(mode, 0 | 2) { (-1f32).next_up() } else { -1.0 };
        assert_gives(&ir, &1e-10f32.to_le_bytes(), &bytes([wanted, fused], f32::to_le_bytes));
    }
}

/// With another type, ptxas unrolls this loop into one that steps over its end.
#[test]
fn a_loop_that_ends_on_equality_compares_as_signed() {
    let ir = word_kernel(
        "br label %start\nstart:\nbr label %loop\nloop:\n%i = phi i32 [%x, %start], [%r, %loop]\n%r = add i32 %i, 1\n\
         %again = icmp ne i32 %r, -2147483647\nbr i1 %again, label %loop, label %end\nend:",
    );
    assert_has(&compile("sm_90", &ir), &["setp.ne.s32"]);
    assert_maps(&ir, i32::MAX - 3, i32::MIN + 1);
}

/// ptxas would always pick the parameter.
#[test]
fn a_parameter_whose_address_meets_another_is_copied() {
    let ir = "define i32 @pick(ptr byval(i32) %given, ptr %other, i1 %c) noinline {
        %p = select i1 %c, ptr %given, ptr %other\n%v = load i32, ptr %p\nret i32 %v\n}\n"
        .to_string()
        + &word_kernel(
            "%own = alloca i32\nstore i32 7, ptr %own\n%c = icmp eq i32 %x, 1\n%r = call i32 @pick(ptr byval(i32) %own, ptr %in, i1 %c)",
        );
    let ptx = compile("sm_90", &ir);
    assert!(!ptx.lines().any(|line| line.contains("mov.") && line.contains("pick_param_0")), "{ptx}");
    assert_maps(&ir, 1, 7);
    assert_maps(&ir, 2, 2);
}
