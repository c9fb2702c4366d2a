//! Types that are narrower than any register, in variables, parameters and intrinsics.

use crate::{assert_gives, assert_has, compile};

#[test]
fn integers_of_odd_widths_are_stored_in_whole_bytes() {
    for (bits, directive) in [(1, ".u8"), (2, ".u8"), (7, ".u8"), (9, ".u16"), (24, ".u32"), (33, ".u64")] {
        assert_has(&compile("sm_80", format!("@v = addrspace(1) global i{bits} 1")), &[&format!("{directive} v = 1;")]);
    }
    assert_has(&compile("sm_80", "@v = global i5 -1"), &[".u8 v = 31;"]);
    assert_has(&compile("sm_80", "@v = global i65 258"), &[".align 16 .b8 v[16] = {2, 1};"]);
}

#[test]
fn arrays_of_narrow_integers_take_a_byte_for_each_element() {
    let ir = "@flags = constant [5 x i1] [i1 false, i1 true, i1 true, i1 false, i1 false]
              @pairs = constant [2 x [2 x i3]] [[2 x i3] [i3 -1, i3 2], [2 x i3] [i3 0, i3 -4]]
              define ptx_kernel void @k(ptr %in, ptr %out) {
                %index = load i8, ptr %in
                %flag.at = getelementptr i1, ptr @flags, i8 %index
                %flag = load i1, ptr %flag.at
                %pair.at = getelementptr [2 x i3], ptr @pairs, i8 %index, i8 1
                %second = load i3, ptr %pair.at
                %wide = sext i3 %second to i8
                %result = select i1 %flag, i8 %wide, i8 100
                store i8 %result, ptr %out
                ret void
              }";
    assert_has(&compile("sm_20", ir), &["flags[5] = {0, 1, 1};", "pairs[4] = {7, 2, 0, 4};"]);
    assert_gives(ir, &[0], &[100]);
    assert_gives(ir, &[1], &[0xfc]);
}

#[test]
fn short_vectors_of_bytes_keep_their_size_as_parameters() {
    for (lanes, size) in [(1, 1), (2, 2), (3, 4), (4, 4), (5, 8), (7, 8)] {
        let ty = format!("<{lanes} x i8>");
        let ir = format!(
            "define {ty} @negate({ty} %v) noinline {{
               %negated = sub {ty} zeroinitializer, %v
               ret {ty} %negated
             }}
             define ptx_kernel void @k(ptr %in, ptr %out) {{
               %v = load {ty}, ptr %in
               %negated = call {ty} @negate({ty} %v)
               store {ty} %negated, ptr %out
               ret void
             }}"
        );
        let declared = |name| format!(".param .align {size} .b8 {name}[{size}]");
        assert_has(&compile("sm_80", &ir), &[&declared("func_retval0"), &declared("negate_param_0")]);
        let input = [1, 0x80, 0xff, 0, 77, 200, 9, 3];
        let negated: Vec<u8> = input[..lanes].iter().map(|byte: &u8| byte.wrapping_neg()).chain([0]).collect();
        assert_gives(&ir, &input, &negated);
    }
}

#[test]
fn an_intrinsic_on_16_bit_floats_is_one_instruction() {
    for (ty, suffix, instruction) in [
        ("half", "f16", "ex2.approx.f16 %rs2, %rs1;"),
        ("<2 x half>", "v2f16", "ex2.approx.f16x2 %r2, %r1;"),
        ("bfloat", "ftz.bf16", "ex2.approx.ftz.bf16 %rs2, %rs1;"),
        ("<2 x bfloat>", "ftz.v2bf16", "ex2.approx.ftz.bf16x2 %r2, %r1;"),
    ] {
        let ir = format!(
            "define {ty} @f({ty} %x) {{\n%y = call {ty} @llvm.nvvm.ex2.approx.{suffix}({ty} %x)\nret {ty} %y\n}}"
        );
        assert_has(&compile("sm_90", ir), &[&format!("[f_param_0]; {instruction} st.param")]);
    }
}

#[test]
fn pairs_of_floats_share_instructions_where_the_processor_has_them() {
    let ir = "define ptx_kernel void @k(ptr %in, ptr %out) {
                %x = load <5 x float>, ptr %in, align 4
                %square = fmul contract <5 x float> %x, %x
                %sum = fadd contract <5 x float> %square, %x
                %rest = fsub <5 x float> %sum, splat (float 0.5)
                store <5 x float> %rest, ptr %out, align 4
                ret void
              }";
    let ptx = crate::compile("sm_100", ir);
    let counts = ["fma.rn.f32x2", "sub.rn.f32x2", "fma.rn.f32 ", "mul."].map(|mnemonic| ptx.matches(mnemonic).count());
    assert_eq!(counts, [2, 2, 1, 0], "{ptx}");
    crate::assert_lacks(&crate::compile("sm_90", ir), "f32x2");
    let [input, output] =
        [[1.0, 2.0, 3.0, 4.0, 5.0], [1.5, 5.5, 11.5, 19.5, 29.5]].map(|lanes| crate::bytes(lanes, f32::to_le_bytes));
    let module = ptxrun::Module::parse(&ptx).unwrap();
    assert_eq!(ptxrun::Device::new(&module).run("k", &ptxrun::Launch::linear(1, 1), &input, 20).unwrap(), output);
}
