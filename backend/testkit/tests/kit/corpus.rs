use ptxrun::Runner;
use testkit::corpus::{Options, Run, Verdict, check_module};
use testkit::pack;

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

/// Sums `count` elements for each thread, with `extra` in the loop.
fn summing(extra: &str) -> Result<String, String> {
    Ok(format!(
        ".version 8.0\n.target sm_80\n.address_size 64
        .entry k(.param .u64 data, .param .u32 count) {{
            .reg .b64 %p, %o; .reg .b32 %i, %n, %x, %y; .reg .pred %q;
            ld.param.u64 %p, [data]; ld.param.u32 %n, [count]; mov.u32 %i, %tid.x; mov.b32 %x, 0;
            mad.wide.u32 %o, %i, 4, %p;
            again: .pragma \"nounroll\"; setp.eq.u32 %q, %n, 0; @%q bra done;
            ld.volatile.global.b32 %y, [%p+4096]; {extra} add.u32 %x, %x, %y; add.u64 %p, %p, 4; sub.u32 %n, %n, 1;
            bra again;
            done: st.b32 [%o], %x;
        }}"
    ))
}

const TWICE: &str = "ld.volatile.global.b32 %i, [%p+4100];";
const SASS: Options = Options { seed: 0, attempts: 20, runner: Runner::Sass, plans: None, only_hottest: false };

#[test]
#[ignore = "needs ptxas and nvdisasm"]
fn work_is_counted_on_a_launch_that_runs_the_loop_many_times() {
    let verdict =
        |extra| check_module(&|_, _| summing(extra), &|_, _| summing(""), IR, &[], &SASS).unwrap().remove(0).1;
    let Verdict::Agrees { work: Some(work), .. } = verdict(TWICE) else { panic!("a second load changes no result") };
    assert!(work.trips >= 64 && work.instruction_ratio() > 1.0, "{work:?}");
    // Each warp also stores once.
    let warps = work.reference.accesses[0] / (work.trips + 1);
    assert_eq!(work.tested.accesses, [warps * (2 * work.trips + 1), 0, 0]);
    assert!(matches!(verdict("add.u32 %y, %y, 1;"), Verdict::Fails(_)));
}

#[test]
#[ignore = "needs ptxas and nvdisasm"]
fn a_pack_replays_the_comparison() {
    let passes = |extra| {
        let (folder, runs) =
            (tempfile::tempdir().unwrap(), [Run { file: "k.ll".into(), ir: IR.into(), flags: Vec::new() }]);
        pack::add_corpus(
            folder.path(),
            "kernels".as_ref(),
            [&|_, _| summing(extra), &|_, _| summing("")],
            &runs,
            &SASS,
        )
        .unwrap();
        pack::replay(folder.path(), Runner::Ptx, |_| true, &mut Vec::new()).unwrap()
    };
    assert!(passes(TWICE));
    assert!(!passes("add.u32 %y, %y, 1;"));
}
