use crate::check;

/// Each body leaves its result in `%r1:%r0`, in `%d0`, in `%h0` or in `%p0`: the first of these that it names.
#[track_caller]
fn check_all(cases: &[(&str, u64)]) {
    let collectors = [
        ("%r0", ""),
        ("%d0", "mov.b64 {%r0, %r1}, %d0;"),
        ("%h0", "cvt.u32.u16 %r0, %h0;"),
        ("%p0", "selp.u32 %r0, 1, 0, %p0;"),
    ];
    for (body, expected) in cases {
        let (_, collect) = collectors.iter().find(|(register, _)| body.contains(register)).unwrap();
        check("", &format!("{body}; {collect}"), *expected);
    }
}

#[test]
fn integer_arithmetic() {
    check_all(&[
        ("add.sat.s32 %r0, 0x7fffffff, 5", 0x7fff_ffff),
        ("add.s16x2 %r0, 0x0001ffff, 0x00010001", 0x0002_0000),
        ("add.cc.u32 %r0, -1, 2; addc.u32 %r1, 5, 6", 0xc_0000_0001),
        ("sub.cc.u32 %r0, 0, 1; subc.cc.u32 %r2, 0, 0; subc.u32 %r1, 9, 2", 0x6_ffff_ffff),
        ("sub.cc.u32 %r2, 0, 1; addc.u32 %r0, 4, 0; sub.cc.u32 %r2, 1, 0; addc.u32 %r1, 4, 0", 0x5_0000_0004),
        ("add.cc.u32 %r2, 0, 1; subc.u32 %r0, 4, 0; add.cc.u32 %r2, -1, 1; subc.u32 %r1, 4, 0", 0x4_0000_0003),
        ("mad.lo.cc.u32 %r0, -1, -1, -1; madc.hi.u32 %r1, -1, -1, 0", 0xffff_ffff_0000_0000),
        ("mul.hi.u64 %d0, -1, -1", u64::MAX - 1),
        ("mul.hi.s64 %d0, -1, 2", u64::MAX),
        ("mad.wide.s32 %d0, -3, 4, 2", -10i64 as u64),
        ("mul24.hi.s32 %r0, 0x00800000, 0x100", 0xffff_8000),
        ("div.s16 %h0, -7, 2", 0xfffd),
        ("div.u32 %r0, 1, 0", 0xcdcd_cdcd),
        ("rem.s32 %r0, -7, 2", 0xffff_ffff),
        ("max.relu.s16x2 %r0, 0xffff0003, 0xfffe0001", 3),
        ("min.u32 %r0, -1, 3", 3),
        ("sad.s32 %r0, -2, 3, 10", 15),
        ("dp4a.s32.u32 %r0, 0x000002ff, 0x000003ff, 1", -248i32 as u32 as u64),
        ("dp2a.hi.u32.u32 %r0, 0x00020003, 0x04050000, 0", 23),
    ]);
}

#[test]
fn bits() {
    check_all(&[
        ("shl.b32 %r0, 1, 32", 0),
        ("shr.s16 %h0, -4, 99", 0xffff),
        ("shf.l.wrap.b32 %r0, 0x80000000, 1, 33", 3),
        ("shf.r.clamp.b32 %r0, 7, 9, 40", 9),
        ("bfe.s32 %r0, 0x0f00, 8, 4", 0xffff_ffff),
        ("bfe.s32 %r0, 0x80000000, 30, 8", 0xffff_fffe),
        ("bfe.u64 %d0, -1, 60, 8", 15),
        ("bfi.b32 %r0, 0xff, 0x1001, 4, 4", 0x10f1),
        ("bfind.s32 %r0, -5", 2),
        ("bfind.shiftamt.u64 %r0, 1", 63),
        ("bfind.u32 %r0, 0", 0xffff_ffff),
        ("clz.b32 %r0, 0", 32),
        ("brev.b32 %r0, 6", 0x6000_0000),
        ("fns.b32 %r0, 0xaaaaaaaa, 4, -2", 1),
        ("lop3.b32 %r0, 0xf0, 0xcc, 0xaa, 0x1e", 0x1e),
        ("szext.wrap.s32 %r0, 0x1f0, 40", 0xffff_fff0),
        ("bmsk.clamp.b32 %r0, 28, 8", 0xf000_0000),
        ("prmt.b32 %r0, 0x83020100, 0x07060504, 0xb751", 0xff07_0501),
        ("prmt.b32.b4e %r0, 0x03020100, 0x07060504, 1", 0x0607_0001),
    ]);
}

#[test]
fn floating_point() {
    check_all(&[
        ("add.rp.f32 %r0, 1.0, 0f00000001", 0x3f80_0001),
        ("sub.rm.f64 %d0, 1.0, 1.0", 1 << 63),
        ("mul.rz.f32 %r0, 0f7f000000, 4.0", 0x7f7f_ffff),
        ("mul.ftz.f32 %r0, 0f80800000, 0.5", 0x8000_0000),
        ("add.sat.f32 %r0, 0f7fc00000, 1.0", 0),
        ("fma.rn.f32 %r0, 0f3f800001, 0f3f800001, 0fbf800002", 0x2880_0000),
        ("div.rz.f32 %r0, 1.0, 3.0", 0x3eaa_aaaa),
        ("sqrt.rp.f32 %r0, 2.0", 0x3fb5_04f4),
        ("neg.f32 %r0, 0f7fc01234", 0x7fff_ffff),
        ("copysign.f32 %r0, -1.0, 0f7fc01234", 0xffc0_1234),
        ("min.f32 %r0, 0.0, -0.0", 0x8000_0000),
        ("max.f32 %r0, 0f7fc00000, 2.0", 0x4000_0000),
        ("max.NaN.f32 %r0, 0f7fc00000, 2.0", 0x7fff_ffff),
        ("min.xorsign.abs.f32 %r0, -4.0, 2.0", 0xc000_0000),
        ("ex2.approx.f32 %r0, 3.0", 0x4100_0000),
        ("mov.b32 %r2, 0x40003c00; fma.rn.f16x2 %r0, %r2, %r2, %r2", 0x4600_4000),
        ("mov.b16 %h1, 0xbf80; mov.b16 %h2, 0x4000; fma.rn.relu.bf16 %h0, %h1, %h2, %h1", 0),
        ("mov.b64 %d1, 0x400000003f800000; add.f32x2 %d0, %d1, %d1", 0x4080_0000_4000_0000),
        ("mov.b16 %h1, 0x4000; fma.rn.f32.f16 %r0, %h1, %h1, 0.5", 0x4090_0000),
        ("testp.subnormal.f32 %p0, 0f00000001", 1),
    ]);
}

#[test]
fn comparisons() {
    check_all(&[
        ("setp.lo.u32 %p0, 1, -1", 1),
        ("setp.ne.f32 %p0, 0f7fc00000, 1.0", 0),
        ("setp.geu.f32 %p0, 0f7fc00000, 1.0", 1),
        ("mov.pred %p1, 0; setp.lt.and.s32 %p2|%p0, 3, -1, !%p1", 1),
        ("mov.pred %p1, 1; @%p1 setp.eq.u32 %p1|%p0, 1, 2", 1),
        ("mov.b32 %r2, 0x40003c00; mov.b32 %r3, 0x40000000; set.eq.f16x2.f16x2 %r0, %r2, %r3", 0x3c00_0000),
        ("set.gt.u32.f64 %r0, 2.0, 1.0", 0xffff_ffff),
        ("slct.u32.f32 %r0, 1, 2, -0.0", 1),
    ]);
}

#[test]
fn conversions() {
    check_all(&[
        ("mov.b32 %r2, 0x1280; cvt.s32.s8 %r0, %r2", 0xffff_ff80),
        ("cvt.s8.s32 %r0, 0x180", 0xffff_ff80),
        ("cvt.sat.u8.s32 %h0, -5", 0),
        ("cvt.rni.s32.f32 %r0, 2.5", 2),
        ("cvt.rzi.u16.f32 %h0, 1.0e9", 0xffff),
        ("cvt.rzi.s32.f32 %r0, 0f7fc00000", 0),
        ("cvt.rzi.s64.f32 %d0, 0f7fc00000", 1 << 63),
        ("cvt.rz.f32.u64 %r0, -1", 0x5f7f_ffff),
        ("cvt.rmi.f32.f32 %r0, -0.25", 0xbf80_0000),
        ("cvt.rn.f16.f64 %h0, 0d3ff0020000000001", 0x3c01),
        ("cvt.rn.satfinite.f16.f32 %h0, 1.0e9", 0x7bff),
        ("cvt.rn.bf16x2.f32 %r0, 1.0, -2.0", 0x3f80_c000),
        ("cvt.rn.satfinite.e4m3x2.f32 %h0, 1000.0, -1.0", 0x7eb8),
        ("mov.b16 %h1, 0x7eb8; cvt.rn.f16x2.e4m3x2 %r0, %h1", 0x5f00_bc00),
        ("cvt.rna.tf32.f32 %r0, 0f3f801000", 0x3f80_2000),
        ("cvt.pack.sat.u8.s32.b32 %r0, 300, -1, 0xabcd", 0xabcd_ff00),
    ]);
}

#[test]
fn moves_and_memory() {
    check_all(&[
        ("ld.v4.u8 {%h0, _, %h2, _}, [%in+4]; mov.b32 %r0, {%h2, %h0}", 0x0004_0006),
        ("st.u8 [%in], 0x80; ld.global.s8 %d0, [%in]", -128i64 as u64),
        ("ld.b128 %q0, [%in+16]; mov.b128 {_, %d0}, %q0", 0x1f1e_1d1c_1b1a_1918),
        ("mov.b128 %q0, 41; mov.b128 {%d0, %d1}, %q0; add.u64 %d0, %d0, %d1", 41),
        (".reg .v2 .b32 v; ld.v2.b32 v, [%in]; mov.b32 %r0, v.y", 0x0706_0504),
        (".local .u32 x; cvta.local.u64 %d1, x; st.u32 [%d1], 7; ld.local.u32 %r0, [x]", 7),
        (".shared .u32 x; cvta.shared.u64 %d1, x; isspacep.shared %p0, %d1", 1),
        (".shared .b64 x; cp.async.ca.shared.global [x], [%in+8], 8, 3; ld.shared.b64 %d0, [x]", 0x0a_0908),
        (
            "stacksave.u64 %d1; alloca.u64 %d2, 4; st.local.u32 [%d2], 5; ld.local.u32 %r0, [%d2]; stackrestore.u64 %d1",
            5,
        ),
        ("atom.inc.u32 %r1, [%in], 3; ld.u32 %r0, [%in]", 0x0302_0100_0000_0000),
        ("atom.acq_rel.gpu.cas.b16 %h1, [%in], 0x0100, 9; ld.u16 %h0, [%in]", 9),
        ("red.global.add.f32 [%in], 0f83020100; ld.u32 %r0, [%in]", 0),
        ("ld.b128 %q0, [%in]; ld.b128 %q1, [%in+16]; atom.cas.b128 %q2, [%in], %q0, %q1; ld.u8 %h0, [%in+15]", 31),
        ("list: .branchtargets a, b; brx.idx 1, list; a: add.u32 %r0, %r0, 1; b: add.u32 %r0, %r0, 2", 2),
        ("{ .reg .b32 %r0; mov.b32 %r0, 1; bra done; done: } { bra done; mov.b32 %r0, 2; done: }", 0),
    ]);
}
