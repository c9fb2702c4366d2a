use ptxrun::{ErrorKind, Launch, Module};

use crate::{module_text, run_grid};

#[track_caller]
fn check_fails(kind: &ErrorKind, cases: &[(&str, &str)]) {
    let declarations =
        ".const .u32 c; .shared .align 4 .b8 s[8]; .func f(.param .b32 a) {} .func again() { call again; }";
    let launch = Launch { step_limit: 100_000, ..Launch::linear(1, 2) };
    for (body, message) in cases {
        let error = run_grid(&launch, declarations, body).expect_err(body);
        assert!(error.kind == *kind && error.message.contains(message) && error.line.is_some(), "{body}: {error:?}");
    }
}

#[test]
fn undefined_behavior_traps() {
    check_fails(
        &ErrorKind::Trap,
        &[
            ("ld.u32 %r0, [%in+2];", "misaligned"),
            ("ld.shared.v2.u32 {%r0, %r1}, [s];", "misaligned"),
            ("ld.u8 %r0, [%in+32];", "out-of-bounds"),
            ("st.shared.u8 [s+-1], 0;", "out-of-bounds"),
            ("ld.shared.u32 %r0, [%in];", "not an address in shared"),
            ("mov.u64 %d0, s; ld.u32 %r0, [%d0];", "not an address in global"),
            ("cvta.shared.u64 %d0, s; cvta.to.local.u64 %d0, %d0; ld.local.u32 %r0, [%d0];", "not an address in local"),
            ("cvta.const.u64 %d0, c; st.u32 [%d0], 1;", "read-only"),
            (".local .u32 x; cvta.local.u64 %d0, x; atom.add.u32 %r0, [%d0], 1;", "atomic operation on local"),
            ("ld.global.nc.u32 %r0, [%in]; st.u8 [%in+3], 1;", "ld.global.nc"),
            ("stacksave.u64 %d0; alloca.u64 %d1, 4; stackrestore.u64 %d0; st.local.u8 [%d1], 1;", "out-of-bounds"),
            ("call f, (%d0);", "does not match"),
            ("call again;", "nested"),
            ("p: .callprototype _ (); call %in, (), p;", "not a device function"),
            ("bar.warp.sync 1;", "not in its own mask"),
            ("setp.eq.u32 %p0, %t, 0; @%p0 bar.sync 0; @!%p0 bar.sync 0;", "different barriers"),
            ("setp.eq.u32 %p0, %t, 0; @%p0 bar.sync 0; @!%p0 bar.warp.sync 3;", "deadlock"),
            ("trap;", "trap"),
        ],
    );
    check_fails(&ErrorKind::StepLimit, &[("forever: bra forever;", "not finished")]);
}

#[test]
fn bad_instructions_are_refused() {
    check_fails(
        &ErrorKind::Invalid,
        &[
            ("add.u32 %r0, %r1, %d0;", "64-bit register"),
            ("add.u32 %r0, %r1, %r8;", "not a declared register"),
            ("add.u8 %h0, %h0, 1;", "one of the types"),
            ("add.u32.wrong %r0, %r1, 1;", "modifier `.wrong`"),
            ("add.u32 %r0, %r1;", "3 operands"),
            ("cvt.f32.f64 %r0, %d0;", "rounding"),
            ("add.f32 %r0, %r1, 1;", "literal"),
            ("ld.global.u32 %r0, [s];", "shared variable"),
            ("{ inner: } bra inner;", "not declared"),
            ("add.u32 %r0 %r1;", "expected `;`"),
        ],
    );
    check_fails(&ErrorKind::UnknownInstruction("wgmma.fence".into()), &[("wgmma.fence;", "lacks")]);
}

#[test]
fn a_constant_pointer_parameter_makes_constant_addresses_wide() {
    let run = |parameter, body| {
        let declarations = format!(".const .u32 c = 7; .entry other(.param {parameter} p) {{}}");
        run_grid(&Launch::linear(1, 1), &declarations, body).map_err(|error| error.kind)
    };
    let (narrow, wide) = ("mov.u32 %r2, c; ld.const.u32 %r0, [%r2];", "mov.u64 %d0, c; ld.const.u32 %r0, [%d0];");
    assert_eq!(run(".u64 .ptr .global", narrow), Ok(vec![7]));
    for parameter in [".u64 .ptr .const", ".u32 .ptr .const"] {
        assert_eq!(run(parameter, wide), Ok(vec![7]));
        assert_eq!(run(parameter, "ld.const.u32 %r0, [%in];"), Ok(vec![0x0302_0100]));
        assert_eq!(run(parameter, narrow), Err(ErrorKind::Trap));
        assert_eq!(run(parameter, "cvta.const.u64 %d0, c;"), Err(ErrorKind::Invalid));
    }
}

#[test]
fn a_check_finds_a_bad_instruction_that_no_launch_reaches() {
    let check = |body| Module::parse(&module_text(&format!(".func unused() {{ {body} }}"), "")).unwrap().check();
    assert_eq!(check("ret;"), Ok(()));
    assert_eq!(check("wgmma.fence;").unwrap_err().kind, ErrorKind::UnknownInstruction("wgmma.fence".into()));
}

#[test]
fn truncated_or_deep_text_is_an_error() {
    let text = module_text("", "ld.v2.u32 {%r0, %r1}, [%in+8];");
    for end in text.find("k(").unwrap()..text.len() {
        assert!(Module::parse(&text[..end]).is_err(), "{}", &text[..end]);
    }
    for opener in ["{", "(", "-"] {
        assert!(Module::parse(&module_text("", &format!("mov.b32 %r0, {}", opener.repeat(100_000)))).is_err());
    }
}
