//! The intrinsics that are read as other instructions. The results are worked out from LLVM's language reference.

use crate::{assert_gives, assert_maps, word_kernel, words};

/// `%a` is `<1, 2, 3, 4>`, `%b` is `<5, 0, 7, 8>`, and `%m` is `<1, 0, 1, 1>`. `V` and `M` stand for their types.
#[track_caller]
fn assert_call(result: &str, call: &str, wanted: &[i32]) {
    let ir = format!(
        "define ptx_kernel void @k(ptr %in, ptr %out) {{
           %a = load V, ptr %in  %second = getelementptr V, ptr %in, i32 1  %b = load V, ptr %second
           %m = icmp ne V %b, zeroinitializer
           %r = call {result} @llvm.{call}
           {}  ret void }}",
        if result == "M" {
            "%w = zext M %r to V  store V %w, ptr %out".into()
        } else {
            format!("store {result} %r, ptr %out")
        }
    );
    let ir = ir.replace('V', "<4 x i32>").replace('M', "<4 x i1>");
    assert_gives(&ir, &words([1, 2, 3, 4, 5, 0, 7, 8]), &words(wanted.iter().copied()));
}

#[test]
fn lanes_are_rearranged() {
    assert_call("V", "vector.reverse.v4i32(V %a)", &[4, 3, 2, 1]);
    assert_call("V", "vector.splice.v4i32(V %a, V %b, i32 -1)", &[4, 5, 0, 7]);
    assert_call("V", "vector.splice.left.v4i32(V %a, V %b, i32 1)", &[2, 3, 4, 5]);
    assert_call("V", "vector.splice.right.v4i32(V %a, V %b, i32 1)", &[4, 5, 0, 7]);
    assert_call("<2 x i32>", "vector.extract.v2i32.v4i32(V %a, i64 2)", &[3, 4]);
    assert_call("V", "vector.insert.v4i32.v2i32(V %a, <2 x i32> <i32 8, i32 9>, i64 2)", &[1, 2, 8, 9]);
    assert_call("<8 x i32>", "vector.interleave2.v8i32(V %a, V %b)", &[1, 5, 2, 0, 3, 7, 4, 8]);
    assert_call("{ <2 x i32>, <2 x i32> }", "vector.deinterleave2.v4i32(V %a)", &[1, 3, 2, 4]);
    assert_call("V", "experimental.vector.compress.v4i32(V %a, M %m, V %b)", &[1, 3, 4, 8]);
}

#[test]
fn lanes_are_searched_and_masked() {
    assert_call("i32", "experimental.cttz.elts.i32.v4i1(M <i1 0, i1 0, i1 1, i1 1>, i1 false)", &[2]);
    assert_call("i32", "experimental.vector.extract.last.active.v4i32(V %a, M %m, i32 9)", &[4]);
    assert_call("M", "experimental.vector.match.v4i32.v2i32(V %a, <2 x i32> <i32 2, i32 3>, M %m)", &[0, 0, 1, 0]);
    assert_call("M", "get.active.lane.mask.v4i1.i32(i32 -3, i32 -1)", &[1, 1, 0, 0]);
    assert_call("<2 x i32>", "vector.partial.reduce.add.v2i32.v4i32(<2 x i32> zeroinitializer, V %a)", &[4, 6]);
}

#[test]
fn lanes_that_are_off_do_nothing() {
    assert_call("V", "vp.merge.v4i32(M %m, V %a, V %b, i32 3)", &[1, 0, 3, 8]);
    assert_call("i32", "vp.reduce.add.v4i32(i32 10, V %a, M %m, i32 3)", &[14]);
    assert_call("V", "vp.udiv.v4i32(V %b, V %a, M splat (i1 true), i32 4)", &[5, 0, 2, 2]);
    assert_call("M", "vp.icmp.v4i32(V %a, V %b, metadata !\"ult\", M splat (i1 true), i32 4)", &[1, 0, 1, 1]);
    let store =
        "call void @llvm.vp.store.v2i32.p0(<2 x i32> <i32 1, i32 2>, ptr %out, <2 x i1> splat (i1 true), i32 %x)";
    assert_gives(
        &format!("define ptx_kernel void @k(ptr %in, ptr %out) {{ %x = load i32, ptr %in\n{store}\nret void }}"),
        &words([1]),
        &words([1, 0]),
    );
}

#[test]
fn scalar_intrinsics() {
    assert_maps(&word_kernel("%r = call i32 @llvm.clmul.i32(i32 %x, i32 3)"), 0b111, 0b1001);
    assert_maps(&word_kernel("%r = call i32 @llvm.get.rounding()"), 0, 1);
    let on_float = |call: &str| {
        word_kernel(&format!(
            "%f = bitcast i32 %x to float\n%g = call float @llvm.{call}\n%r = bitcast float %g to i32"
        ))
    };
    let bits = |number: f32| number.to_bits() as i32;
    assert_maps(&on_float("powi.f32.i64(float %f, i64 -3)"), bits(2.0), bits(0.125));
    assert_maps(&on_float("arithmetic.fence.f32(float %f)"), 0x7f80_0001, 0x7f80_0001);
    for (rounding, sum) in [("dynamic", 1.0), ("upward", 1f32.next_up())] {
        let call = format!(
            "experimental.constrained.fadd.f32(float %f, float 1.0, metadata !\"round.{rounding}\", metadata !\"fpexcept.strict\")"
        );
        assert_maps(&on_float(&call), bits(1e-10), bits(sum));
    }
}

#[test]
fn a_pattern_fills_memory() {
    let ir = "define ptx_kernel void @k(ptr %in, ptr %out) { %n = load i32, ptr %in
        call void @llvm.experimental.memset.pattern.p0.i32.i32(ptr align 4 %out, i32 77, i32 %n, i1 false)  ret void }";
    assert_gives(ir, &words([2]), &words([77, 77, 0]));
}
