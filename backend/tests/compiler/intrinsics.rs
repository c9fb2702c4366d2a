//! NVVM's intrinsics: the instructions of a few families, and the errors for calls that have none.

fn compile(target: &str, ir: &str) -> Result<String, String> {
    crate::try_compile(target, ir).map(|ptx| ptx.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// A function whose second line calls an intrinsic, and that returns the result.
fn calling(parameters: &str, result: &str, call: &str) -> String {
    let (name, returned) = if result == "void" { ("", "") } else { ("%result = ", "%result") };
    format!(
        "define {result} @f({parameters}) {{\n  {name}call {result} @llvm.nvvm.{call}\n  ret {result} {returned}\n}}"
    )
}

#[track_caller]
fn gives(target: &str, ir: &str, wanted: &[&str]) {
    let ptx = compile(target, ir).unwrap_or_else(|error| panic!("{error}"));
    wanted.iter().for_each(|text| assert!(ptx.contains(text), "no `{text}` in {ptx}"));
}

#[track_caller]
fn fails(target: &str, ir: &str, message: &str) {
    let error = compile(target, ir).expect_err("it compiled");
    assert_eq!(error.lines().next(), Some(&*format!("in.ll:2:3: error: {message}")));
}

#[test]
fn operands_go_in_the_order_of_the_instruction() {
    let ir = calling("float %x", "{float, i1}", "shfl.sync.down.f32p(i32 -1, float %x, i32 4, i32 31)");
    gives("sm_70", &ir, &["shfl.sync.down.b32 %r2|%p1, %r1, 4, 31, -1;"]);
}

#[test]
fn types_choose_among_overloads() {
    let ir = calling("<2 x half> %x", "<2 x half>", "ex2.approx.v2f16(<2 x half> %x)");
    gives("sm_75", &ir, &[".version 7.0", "ex2.approx.f16x2 %r2, %r1;"]);
}

#[test]
fn constants_choose_qualifiers_and_operands() {
    let prefetch = |hinted| {
        let call = format!("cp.async.bulk.prefetch.L2(ptr addrspace(1) %p, i32 64, i64 7, i1 {hinted})");
        calling("ptr addrspace(1) %p", "void", &call)
    };
    gives("sm_90", &prefetch(false), &["cp.async.bulk.prefetch.L2.global [%rd1], %r1;"]);
    gives("sm_90", &prefetch(true), &["cp.async.bulk.prefetch.L2.global.L2::cache_hint [%rd1], %r1, 7;"]);
}

#[test]
fn constant_fragments_go_through_registers() {
    let call = "mma.m8n8k16.row.col.s8.u8(i32 %a, i32 %a, i32 0, i32 5)";
    let wanted = ["mov.b32 %r5, 5;", "m8n8k16.row.col.s32.s8.u8.s32 {%r2, %r3}, {%r1}, {%r1}, {%r4, %r5};"];
    gives("sm_75", &calling("i32 %a", "{i32, i32}", call), &wanted);
}

#[test]
fn vectors_become_lists_of_registers() {
    let ir = "define void @f(ptr addrspace(6) %p) {
        %v = call <2 x i32> @llvm.nvvm.tcgen05.ld.32x32b.x2(ptr addrspace(6) %p, i1 false)
        %swapped = shufflevector <2 x i32> %v, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
        call void @llvm.nvvm.tcgen05.st.16x32bx2.x2(ptr addrspace(6) %p, i64 8, <2 x i32> %swapped, i1 true)
        ret void
    }";
    gives("sm_100a", ir, &["32x32b.x2.b32 {%r2, %r3}, [%r1];", "16x32bx2.x2.unpack::16b.b32 [%r1], 8, {%r3, %r2};"]);
}

#[test]
fn scoped_atomics_take_generic_addresses() {
    let add =
        |pointer| calling(&format!("{pointer} %p"), "i32", &format!("atomic.add.gen.i.cta.i32({pointer} %p, i32 1)"));
    gives("sm_60", &add("ptr"), &["atom.cta.add.s32 %r1, [%rd1], 1;"]);
    gives("sm_60", &add("ptr addrspace(3)"), &["cvta.shared.u64 %rd2, %rd1; atom.cta.add.s32 %r1, [%rd2], 1;"]);
}

#[test]
fn wmma_is_spelled_for_the_version_that_the_module_gets() {
    let call = "wmma.m16n16k16.load.c.row.f16.p0(ptr %p)";
    let ir = calling("ptr %p", "{<2 x half>, <2 x half>, <2 x half>, <2 x half>}", call);
    gives("sm_70 +ptx60", &ir, &[".version 6.0", "wmma.load.c.sync.row."]);
    gives("sm_70", &ir, &[".version 6.3", "wmma.load.c.sync.aligned.row."]);
}

#[test]
fn old_names_still_compile() {
    gives("sm_50", &calling("", "void", "barrier0()"), &["bar.sync 0;"]);
    gives("sm_50", &calling("i64 %x", "i32", "clz.ll(i64 %x)"), &["clz.b64 %r1, %rd1;"]);
    let ir = calling("ptr %p", "<2 x float>", "ldg.global.f.v2f32.p0(ptr %p, i32 8)");
    gives("sm_50", &ir, &["ld.global.nc.v2.b32"]);
}

#[test]
fn annotations_make_handles() {
    let ir = r#"target triple = "nvptx64-unknown-nvcl"
    @sampler = internal addrspace(1) global i64 18
    define ptx_kernel void @f(i64 %image, i64 %unused, ptr %out) {
        %sampler = call i64 @llvm.nvvm.texsurf.handle.internal.p1(ptr addrspace(1) @sampler)
        %texel = call {i32, i32, i32, i32} @llvm.nvvm.tex.1d.v4s32.s32(i64 %image, i64 %sampler, i32 0)
        store {i32, i32, i32, i32} %texel, ptr %out
        ret void
    }
    !nvvm.annotations = !{!0, !1}
    !0 = !{ptr addrspace(1) @sampler, !"sampler", i32 1}
    !1 = !{ptr @f, !"rdoimage", i32 0, !"wroimage", i32 1}"#;
    let wanted = [
        ".global .samplerref sampler = { addr_mode_0 = clamp_to_edge,",
        "filter_mode = linear, force_unnormalized_coords = 1 };",
        ".param .texref f_param_0, .param .u64 .ptr .surfref f_param_1,",
        "[f_param_0, sampler, {",
    ];
    gives("sm_50", ir, &wanted);
}

#[test]
fn a_wrong_signature_is_an_error() {
    let ir = calling("double %x", "float", "sqrt.rn.f(double %x)");
    fails("sm_80", &ir, "`llvm.nvvm.sqrt.rn.f` has no signature that takes (double)");
}

#[test]
fn an_immediate_must_be_a_constant_in_range() {
    let ir = calling("i32 %n", "void", "cp.async.wait.group(i32 %n)");
    fails("sm_80", &ir, "argument 1 of `llvm.nvvm.cp.async.wait.group` must be a constant");
    let ir = calling("", "void", "setmaxnreg.inc.sync.aligned.u32(i32 100)");
    fails("sm_90a", &ir, "argument 1 of `llvm.nvvm.setmaxnreg.inc.sync.aligned.u32` cannot be 100");
}

#[test]
fn the_wrong_processor_or_version_is_an_error() {
    let ir = calling("", "void", "wgmma.fence.sync.aligned()");
    let message = "`llvm.nvvm.wgmma.fence.sync.aligned` needs -mcpu=sm_90a, but the target is sm_90 with PTX 7.8";
    fails("sm_90", &ir, message);
    let ir = calling("", "i32", "activemask()");
    fails("sm_70 +ptx60", &ir, "`llvm.nvvm.activemask` needs -mattr=+ptx62, but the target is sm_70 with PTX 6.0");
}

#[test]
fn nvidias_spellings_take_the_mode_as_an_argument() {
    let ir = calling("i32 %x", "{i32, i1}", "shfl.sync.i32(i32 -1, i32 2, i32 %x, i32 4, i32 31)");
    gives("sm_70", &ir, &["shfl.sync.down.b32 %r2|%p1, %r1, 4, 31, -1;"]);
    gives("sm_70", &calling("i1 %x", "{i32, i1}", "vote.sync(i32 -1, i32 3, i1 %x)"), &["vote.sync.ballot.b32"]);
    gives("sm_70", &calling("i64 %x", "{i32, i1}", "match.all.sync.i64(i32 -1, i64 %x)"), &["match.all.sync.b64"]);
}

#[test]
fn versions_and_processors_are_the_lowest_that_ptxas_takes() {
    let fetch = "tex.1d.v4s32.s32(i64 %image, i64 %sampler, i32 0)";
    gives("sm_50", &calling("i64 %image, i64 %sampler", "{i32, i32, i32, i32}", fetch), &[".version 4.3"]);
    let ir = calling("float %x", "half", "f2f16.rn.satfinite(float %x)");
    gives("sm_70", &ir, &[".version 8.1", "cvt.rn.satfinite.f16.f32"]);
    let ir = "define float @f(float %x, float %y) {
        %size = call float @llvm.fabs.f32(float %x)
        %root = call float @llvm.nvvm.sqrt.rn.f(float %size)
        %minus = fneg float %root
        %result = call float @llvm.nvvm.add.rz.f(float %minus, float %y)
        ret float %result
    }";
    gives("sm_50", ir, &[".version 4.0", "abs.f32", "neg.f32"]);
}
