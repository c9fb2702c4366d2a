//! The machine code that ptxas makes. Run these with `--ignored`.

use std::fmt::Write;

use ptxrun::{Device, ErrorKind, Launch, Module, Statistics};

use crate::module_text;

/// A generic store of the results would keep ptxas from removing any stack variable.
fn assemble(declarations: &str, body: &str) -> Module {
    let text = module_text(declarations, body).replace("sm_100", "sm_90").replace("st.v2.b32", "st.global.v2.b32");
    Module::assemble(&text).unwrap()
}

/// Each thread's `%r0`. The input is the bytes from 0 to 31.
fn run(module: &Module, launch: &Launch) -> Result<(Vec<u32>, Statistics), ptxrun::Error> {
    let (mut device, size) = (Device::new(module), 8 * (launch.grid[0] * launch.block[0]) as usize);
    let (input, output) = (device.allocate(&Vec::from_iter(0..32))?, device.allocate(&vec![0; size])?);
    let statistics = device.launch("k", launch, &[device.pointer(input), device.pointer(output)])?;
    let words = device.read(output, size)?.as_chunks().0.iter().step_by(2).copied().map(u32::from_le_bytes);
    Ok((words.collect(), statistics))
}

#[track_caller]
fn check(threads: u32, declarations: &str, body: &str, expected: impl Fn(u32) -> u32) -> Statistics {
    let (results, statistics) = run(&assemble(declarations, body), &Launch::linear(1, threads)).unwrap();
    assert_eq!(results, Vec::from_iter((0..threads).map(expected)), "{body}");
    statistics
}

/// Operands at the edges of each type, in both halves of a register pair.
fn operands() -> Vec<u64> {
    let words =
        [0, 1, 7, 31, 32, 33, 0x80ff, 0x7fff_ffff, 0x8000_0000, u32::MAX, 0x1234_fedc, 0x3c01_c500, 0x7c00_0001];
    let singles = [0.3f32, -2.5, 1e-40, 3e9, 1e30, f32::INFINITY].map(f32::to_bits);
    let doubles = [0.1, -2.5, 1e-310, 1e19, 1e300, f64::NEG_INFINITY, f64::NAN].map(f64::to_bits);
    let words = words.into_iter().chain(singles).map(u64::from);
    words.flat_map(|word| [word, word.rotate_left(32) | (word ^ 5)]).chain(doubles).collect()
}

/// The interpreter of PTX follows the manual, and has tests of its own.
#[test]
#[ignore = "needs ptxas and nvdisasm"]
fn instructions_mean_what_they_do_in_ptx() {
    let snippets: Vec<&str> =
        include_str!("instructions.txt").lines().filter(|line| !line.is_empty() && !line.starts_with("//")).collect();
    let mut text = String::from(".version 8.7\n.target sm_90\n.address_size 64\n");
    for (index, snippet) in snippets.iter().enumerate() {
        writeln!(
            text,
            ".entry k{index}(.param .u64 in, .param .u64 out) {{
                .reg .b64 in_, out_, A, B, C, D; .reg .b32 t, u, a, b, c, d, e; .reg .b16 x, y, z, w; .reg .pred p, q;
                .shared .align 16 .b8 s[1024];
                ld.param.u64 in_, [in]; ld.param.u64 out_, [out];
                mov.u32 t, %tid.x; mov.u32 u, %ctaid.x; mad.lo.u32 u, u, 64, t;
                mad.wide.u32 in_, u, 24, in_; mad.wide.u32 out_, u, 16, out_;
                ld.global.b64 A, [in_]; ld.global.b64 B, [in_+8]; ld.global.b64 C, [in_+16];
                cvt.u32.u64 a, A; cvt.u32.u64 b, B; cvt.u32.u64 c, C;
                cvt.u16.u64 x, A; cvt.u16.u64 y, B; cvt.u16.u64 z, C;
                mov.b64 D, 0; mov.b32 d, 0; mov.b16 w, 0; setp.lt.u32 p, a, c; setp.lt.u32 q, b, c;
                {snippet};
                st.global.b64 [out_], D; st.global.b32 [out_+8], d; st.global.b16 [out_+12], w;
                @p st.global.b8 [out_+14], 1; @q st.global.b8 [out_+15], 1;
            }}"
        )
        .unwrap();
    }
    let values = operands();
    let count = values.len();
    let launch = Launch::linear((count * count).div_ceil(64) as u32, 64);
    let triples = Vec::from_iter(
        (0..64 * launch.grid[0] as usize).map(|n| [n, n / count, n * 7 + n / count].map(|at| values[at % count])),
    );
    let input: Vec<u8> = triples.iter().flatten().flat_map(|value| value.to_le_bytes()).collect();
    let modules = [Module::parse(&text).unwrap(), Module::assemble(&text).unwrap()];
    let mut failures = String::new();
    for (index, snippet) in snippets.iter().enumerate() {
        let run = |module| Device::new(module).run(&format!("k{index}"), &launch, &input, 16 * triples.len());
        match modules.each_ref().map(run) {
            [Ok(ptx), Ok(sass)] => {
                let mut results = ptx.chunks(16).zip(sass.chunks(16)).zip(&triples);
                if let Some(((ptx, sass), triple)) = results.find(|((ptx, sass), _)| ptx != sass) {
                    writeln!(failures, "{snippet}: {triple:x?} gives {}, not {}", hex::encode(sass), hex::encode(ptx))
                        .unwrap();
                }
            }
            [Err(error), _] | [_, Err(error)] => writeln!(failures, "{snippet}: {error}").unwrap(),
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
#[ignore = "needs ptxas and nvdisasm"]
fn a_warp_issues_both_sides_of_a_branch_and_then_goes_on_as_one() {
    let body = |bound: u32| {
        format!(
            "setp.lt.u32 %p0, %t, {bound}; mov.b32 %r2, 0; @%p0 bra left;
             right: .pragma \"nounroll\"; ld.volatile.global.u8 %r0, [%in+1]; add.u32 %r2, %r2, %r0;
                 setp.lt.u32 %p1, %r2, 100; @%p1 bra right; bra done;
             left: .pragma \"nounroll\"; ld.volatile.global.u8 %r0, [%in+2]; add.u32 %r2, %r2, %r0;
                 setp.lt.u32 %p1, %r2, 100; @%p1 bra left;
             done: shfl.sync.bfly.b32 %r0, %r0, 31, 31, -1;"
        )
    };
    // Each also has the store of its result.
    assert_eq!(check(32, "", &body(32), |_| 2).accesses, [50 + 1, 0, 0]);
    assert_eq!(check(32, "", &body(8), |lane| if lane < 24 { 1 } else { 2 }).accesses, [150 + 1, 0, 0]);
}

#[test]
#[ignore = "needs ptxas and nvdisasm"]
fn lanes_meet_at_shuffles_in_different_branches() {
    let body = "and.b32 %r2, %t, 1; setp.eq.u32 %p0, %r2, 0; @%p0 bra even;
        ld.volatile.global.u8 %r3, [%in+3]; shfl.sync.bfly.b32 %r0, %r3, 1, 31, -1; st.volatile.global.u8 [%in], 0; bra done;
        even: shfl.sync.bfly.b32 %r0, %t, 1, 31, -1; done:";
    check(32, "", body, |lane| if lane % 2 == 0 { 3 } else { lane - 1 });
}

#[test]
#[ignore = "needs ptxas and nvdisasm"]
fn threads_take_turns_at_a_lock() {
    let body =
        "spin: atom.shared.cas.b32 %r2, [lock], 0xcdcdcdcd, 1; setp.eq.u32 %p0, %r2, 1; @%p0 bra spin; membar.cta;
        ld.volatile.global.u32 %r2, [count]; add.u32 %r2, %r2, 1; st.volatile.global.u32 [count], %r2;
        membar.cta; atom.shared.exch.b32 %r2, [lock], 0xcdcdcdcd; barrier.sync 0; ld.volatile.global.u32 %r0, [count];";
    check(70, ".shared .u32 lock; .global .u32 count;", body, |_| 70);
}

#[test]
#[ignore = "needs ptxas and nvdisasm"]
fn calls_recurse_through_a_table_and_reach_the_driver() {
    let declarations = ".extern .func (.param .b32 r) vprintf(.param .b64 format, .param .b64 values);
        .func (.param .b32 r) sum(.param .b32 n);
        .const .u64 table[2] = {0, sum}; .global .u8 text[3] = {37, 100, 0}; .global .u64 format = generic(text);
        .func (.param .b32 r) sum(.param .b32 n) {
            .reg .b32 %n, %s; .reg .pred %p; .reg .b64 %f;
            ld.param.b32 %n, [n]; mov.b32 %s, 0; setp.eq.u32 %p, %n, 0; @%p bra done;
            sub.u32 %s, %n, 1; ld.const.u64 %f, [table+8];
            { .param .b32 a, b; st.param.b32 [a], %s; p: .callprototype (.param .b32 _) _ (.param .b32 _);
              call (b), %f, (a), p; ld.param.b32 %s, [b]; }
            done: add.u32 %s, %s, %n; st.param.b32 [r], %s;
        }";
    let body = ".local .u32 value;
        { .param .b32 a, b; st.param.b32 [a], %t; call (b), sum, (a); ld.param.b32 %r0, [b]; }
        st.local.u32 [value], %r0; cvta.local.u64 %d1, value; ld.global.u64 %d0, [format];
        { .param .b64 a, b; .param .b32 c; st.param.b64 [a], %d0; st.param.b64 [b], %d1; call (c), vprintf, (a, b); }";
    check(40, declarations, body, |thread| thread * (thread + 1) / 2);
    let module = assemble(declarations, body);
    let mut device = Device::new(&module);
    device.run("k", &Launch::linear(1, 5), &[], 40).unwrap();
    assert_eq!(device.take_printed(), "013610");
}

#[test]
#[ignore = "needs ptxas and nvdisasm"]
fn a_narrow_constant_address_faults_beside_a_constant_pointer_parameter() {
    let body = "ld.u8 %r2, [%in+4]; mov.u32 %r3, c; add.u32 %r2, %r2, %r3; ld.const.u32 %r0, [%r2];";
    let declarations = |space| format!(".const .u32 c[2] = {{6, 7}}; .entry other(.param .u64 .ptr .{space} p) {{}}");
    check(1, &declarations("global"), body, |_| 7);
    let error = run(&assemble(&declarations("const"), body), &Launch::linear(1, 1)).unwrap_err();
    assert!(error.message.contains("not an address in global memory"), "{error}");
}

#[test]
#[ignore = "needs ptxas and nvdisasm"]
fn ptxas_fuses_through_a_stack_variable_unless_it_is_volatile() {
    // (1 + 2^-12)^2 is 1 + 2^-11 + 2^-24, of which rounding drops the last term.
    let body = |access| {
        format!(
            ".local .f32 kept; ld.global.u8 %r2, [%in+8]; mad.lo.u32 %r2, %r2, 256, 0x3f800000; mul.f32 %r3, %r2, %r2;
             {access}; add.f32 %r0, %r3, 0fbf801000;"
        )
    };
    check(1, "", &body("st.local.f32 [kept], %r3; ld.local.f32 %r3, [kept]"), |_| 2f32.powi(-24).to_bits());
    let volatile = "cvta.local.u64 %d0, kept; st.volatile.f32 [%d0], %r3; ld.volatile.f32 %r3, [%d0]";
    check(1, "", &body(volatile), |_| 0);
}

#[test]
#[ignore = "needs ptxas and nvdisasm"]
fn faults_and_unknown_instructions_are_errors() {
    let launch = Launch { step_limit: 10_000, ..Launch::linear(1, 32) };
    let fails = |body| run(&assemble("", body), &launch).unwrap_err();
    assert!(fails("ld.u32 %r0, [%in+32];").message.contains("out-of-bounds"));
    assert_eq!(fails("trap;").kind, ErrorKind::Trap);
    assert_eq!(
        fails("again: ld.volatile.u8 %r0, [%in]; setp.eq.u32 %p0, %r0, 0; @%p0 bra again;").kind,
        ErrorKind::StepLimit
    );
    let unknown = fails("movmatrix.sync.aligned.m8n8.trans.b16 %r0, %t;");
    assert!(matches!(unknown.kind, ErrorKind::UnknownInstruction(name) if name.starts_with("MOVM")));
    let refused = Module::assemble(&module_text("", "")).err().unwrap();
    assert!(refused.message.starts_with("ptxas failed"), "{refused}");
}
