use testkit::corpus::{Options, Verdict, check_module};

use crate::PTX_HEADER;

const IR: &str = "define ptx_kernel void @k(ptr %data, i32 %count) {\n  %y = fmul contract float %x, %x\n}\n";

/// Replaces `%x` in the first `count` elements.
fn kernel(update: &str) -> Result<String, String> {
    Ok(format!(
        "{PTX_HEADER}.entry k(.param .u64 data, .param .u32 count) {{
            .reg .b64 %p; .reg .b32 %i, %n, %x, %y; .reg .pred %q;
            ld.param.u64 %p, [data]; ld.param.u32 %n, [count]; mov.u32 %i, %tid.x;
            setp.ge.u32 %q, %i, %n; @%q ret;
            mad.wide.u32 %p, %i, 4, %p; ld.b32 %x, [%p]; {update} st.b32 [%p], %x;
        }}"
    ))
}

const UNFUSED: &str = "cvt.rn.f32.u32 %x, %i; mul.rn.f32 %y, %x, 0.1; add.rn.f32 %x, %y, 0.7;";
const FUSED: &str = "cvt.rn.f32.u32 %x, %i; fma.rn.f32 %x, %x, 0.1, 0.7;";

/// The verdict on a compiler that gives one update where the IR allows fusing, and another where it does not.
fn verdict(reference: &str, relaxed: &str, strict: &str) -> Verdict {
    let compiler = |ir: &str, _: &[&str]| kernel(if ir.contains("contract") { relaxed } else { strict });
    check_module(&compiler, &|_, _| kernel(reference), IR, &[], &Options::default()).unwrap().remove(0).1
}

#[test]
fn fusing_is_allowed_only_where_the_ir_allows_it() {
    assert!(matches!(verdict(UNFUSED, FUSED, UNFUSED), Verdict::Agrees { .. }));
    assert!(matches!(verdict(UNFUSED, FUSED, FUSED), Verdict::Fails(_)));
}

#[test]
fn wrong_results_fail() {
    assert!(matches!(verdict(UNFUSED, &FUSED.replace("0.7", "0.8"), UNFUSED), Verdict::Fails(_)));
    assert!(matches!(verdict("mov.b32 %x, -2;", "mov.b32 %x, -2;", "mov.b32 %x, -3;"), Verdict::Fails(_)));
}

#[test]
fn only_special_hardware_excuses_a_kernel() {
    assert_eq!(verdict("wgmma.fence;", "", ""), Verdict::LeftOut("wgmma.fence".into()));
    assert!(matches!(verdict("suld.b;", "", ""), Verdict::Fails(_)));
    assert!(matches!(verdict("", "", ""), Verdict::Fails(message) if message.contains("writes nothing")));
}
