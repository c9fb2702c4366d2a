use ptxrun::{Device, Launch, Module};

use crate::{check, module_text};

const DOUBLE: &str = ".func (.param .b32 r) double(.param .align 4 .b8 a[8]) {
    .reg .b32 %x; .reg .b64 %p;
    mov.u64 %p, a; ld.local.u32 %x, [%p+4]; add.u32 %x, %x, %x; st.param.b32 [r], %x; ret;
}";
const ARGUMENTS: &str = ".param .align 4 .b8 a[8]; .param .b32 r; st.param.b32 [a+4], 21;";

#[test]
fn direct_indirect_and_aliased_calls() {
    let declarations = format!("{DOUBLE} .func (.param .b32 r) twice(.param .align 4 .b8 a[8]); .alias twice, double;");
    let indirect = "p: .callprototype (.param .b32 _) _ (.param .align 4 .b8 _[8]);
        mov.u64 %d1, double; call (r), %d1, (a), p;";
    for call in ["call.uni (r), double, (a);", "call (r), twice, (a);", indirect] {
        check(&declarations, &format!("{{ {ARGUMENTS} {call} ld.param.b32 %r0, [r]; }}"), 42);
    }
}

#[test]
fn recursion_with_register_parameters() {
    let factorial = ".func (.reg .u32 r) f(.reg .u32 n) {
        .reg .pred last; .reg .u32 m;
        mov.u32 r, 1; setp.le.u32 last, n, 1; @last ret;
        sub.u32 m, n, 1; call (r), f, (m); mul.lo.u32 r, r, n;
    }";
    check(factorial, "call (%r0), f, (5);", 120);
}

#[test]
fn initializers() {
    let table = ".const .align 4 .u16 table[][2] = {{1}, {3, 2 * (1 + 1)}};";
    check(table, "ld.const.v2.u16 {%h0, %h1}, [table+4]; ld.u16 %r1, [table+2]; mov.b32 %r0, {%h0, %h1};", 0x4_0003);
    let bytes: Vec<_> = (0..8).map(|byte| format!("{:#x}(generic(table)+6)", 0xffu64 << (8 * byte))).collect();
    let pointer = format!("{table} .global .align 8 .u8 pointer[8] = {{{}}};", bytes.join(", "));
    check(&pointer, "ld.global.u64 %d1, [pointer]; ld.u16 %r0, [%d1];", 4);
}

#[test]
fn short_addresses_and_debug_directives() {
    let text = r#".version 7.0 .target sm_70 .address_size 32
        .file 1 "a \" b.cu"
        .entry k(.param .u32 .ptr .global .align 16 in, .param .u32 out) {
            .reg .b32 %r<3>; .shared .u32 x; /* a comment */
            .loc 1 2 3, function_name $name, inlined_at 1 4 5
            cvta.shared.u32 %r0, x; st.u32 [%r0], 0x04030201;
            ld.param.u32 %r1, [out]; ld.shared.u32 %r2, [x]; st.u32 [%r1], %r2;
        }
        .section .debug_str { $name: .b8 102, 0 }"#;
    let module = Module::parse(text).unwrap();
    assert_eq!(Device::new(&module).run("k", &Launch::linear(1, 1), &[], 4).unwrap(), [1, 2, 3, 4]);
}

#[test]
fn printing_and_the_heap() {
    let format: Vec<_> = "%d %.2f %llx%%\n\0".bytes().map(|byte| byte.to_string()).collect();
    let declarations = format!(
        ".extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);
        .extern .func (.param .b64 r) malloc(.param .b64 a);
        .global .u8 format[] = {{{}}};",
        format.join(",")
    );
    let body = "call (%d1), malloc, (24); st.s32 [%d1], -3; st.f64 [%d1+8], 1.5; st.u64 [%d1+16], 0xabcdef012;
        cvta.global.u64 %d2, format; call (%r0), vprintf, (%d2, %d1);";
    let module = Module::parse(&module_text(&declarations, body)).unwrap();
    let mut device = Device::new(&module);
    device.run("k", &Launch::linear(1, 1), &[], 8).unwrap();
    assert_eq!(device.take_printed(), "-3 1.50 abcdef012%\n");
}

#[test]
fn the_modules_of_a_context_share_memory_and_keep_their_own_variables() {
    let adds = |first: u32| {
        let variable = format!(".global .u32 total = {first};");
        module_text(&variable, "ld.u32 %r1, [%in]; atom.global.add.u32 %r0, [total], %r1; st.u32 [%in], %r0;")
    };
    let mut context = ptxrun::Context::default();
    let [large, input, output] = [1 << 20, 4, 8].map(|size| context.allocate(size).unwrap());
    context.bytes(input, 4).unwrap().copy_from_slice(&5u32.to_le_bytes());
    let modules = [100, 2000].map(|first| context.load(&adds(first)).unwrap());
    for module in modules {
        context.launch(module, "k", &Launch::linear(1, 1), &[&input.to_le_bytes(), &output.to_le_bytes()]).unwrap();
    }
    // That moves the bytes of all the others.
    context.free(large).unwrap();
    assert_eq!((context.extent(large), context.extent(output + 7)), (None, Some((output, 8))));
    let totals = modules.map(|module| context.variable(module, "total").unwrap().0);
    let words = [totals[0], totals[1], input].map(|address| context.bytes(address, 4).unwrap().to_vec());
    assert_eq!(words, [105u32, 2100, 2000].map(u32::to_le_bytes));
}
