//! Stack variables keep their values when they are promoted or share memory.

use super::*;

const PUT: &str = "define internal void @put(ptr %p, i32 %v) noinline { store i32 %v, ptr %p  ret void }\n";

/// `%a` ends, is revived by `revival`, and must then outlast all of `%b`.
fn revived(revival: &str) -> String {
    word_kernel(&format!(
        "%a = alloca [8 x i32]
        %b = alloca [8 x i32]
        %other = alloca [8 x i32]
        %is_odd = trunc i32 %x to i1
        call void @llvm.lifetime.start.p0(i64 32, ptr %a)
        call void @put(ptr %a, i32 0)
        call void @llvm.lifetime.end.p0(i64 32, ptr %a)
        {revival}
        call void @put(ptr %a, i32 %x)
        call void @llvm.lifetime.start.p0(i64 32, ptr %b)
        call void @put(ptr %b, i32 -1)
        call void @llvm.lifetime.end.p0(i64 32, ptr %b)
        %r = load i32, ptr %a"
    )) + PUT
}

#[test]
fn a_lifetime_marker_counts_however_it_reaches_its_variable() {
    let start = "call void @llvm.lifetime.start.p0(i64 32, ptr %p)";
    for way in [
        "%l = addrspacecast ptr %a to ptr addrspace(5)  %p = addrspacecast ptr addrspace(5) %l to ptr",
        "%p = select i1 %is_odd, ptr %a, ptr %other",
        "br i1 %is_odd, label %one, label %join  one: br label %join  join: %p = phi ptr [ %a, %one ], [ %other, %0 ]",
        "%far = getelementptr i8, ptr %a, i32 9  %p = getelementptr i8, ptr %far, i32 -9",
    ] {
        assert_maps(&revived(&format!("{way}\n{start}")), 7, 7);
    }
    assert_maps(&revived("call void @llvm.lifetime.start.p0(i64 4, ptr %a)"), 7, 7);
    for inlining in ["alwaysinline", "noinline"] {
        let callee = format!("define internal void @revive(ptr %p) {inlining} {{ {start}\nret void }}");
        assert_maps(&(revived("call void @revive(ptr %a)") + &callee), 7, 7);
    }
}

#[test]
fn a_partial_end_leaves_the_rest_alive() {
    let revival = "call void @llvm.lifetime.start.p0(i64 32, ptr %a)
        %tail = getelementptr i8, ptr %a, i32 16
        call void @llvm.lifetime.end.p0(i64 16, ptr %tail)";
    assert_maps(&revived(revival), 7, 7);
}

#[test]
fn a_wide_access_keeps_the_bits_that_a_narrow_type_pads() {
    for narrow in ["i1", "i7", "i20", "<3 x i1>"] {
        let body = format!(
            "%a = alloca i32  store {narrow} zeroinitializer, ptr %a  store i32 %x, ptr %a  %r = load i32, ptr %a"
        );
        assert_maps(&word_kernel(&body), -2, -2);
    }
}

#[test]
fn a_volatile_variable_is_reached_by_its_generic_address() {
    for ty in ["i8", "i32", "<2 x double>"] {
        let ir = format!(
            "define {ty} @f({ty} %x) {{ %a = alloca {ty}  store volatile {ty} %x, ptr %a
               %y = load volatile {ty}, ptr %a  ret {ty} %y }}"
        );
        for target in ["sm_80", "sm_80 -O0", "sm_80 short"] {
            assert_has(&compile(target, &ir), &["cvta.local", "st.volatile.", "ld.volatile."]);
        }
    }
}

#[test]
fn a_byval_parameter_is_as_aligned_as_it_says() {
    for kind in ["ptx_kernel", ""] {
        for (attributes, alignment) in [("align 512", 512), ("align 16 alignstack(4)", 16)] {
            let ir = format!(
                "declare void @use(ptr) define {kind} void @f(ptr byval([512 x i8]) {attributes} %p) {{
                   call void @use(ptr %p)  ret void }}"
            );
            assert_has(&compile("sm_80", ir), &[&format!(".local .align {alignment} ")]);
        }
    }
}

#[test]
fn insertions_into_a_large_aggregate_leave_the_older_values() {
    let ty = "[300 x i32]";
    let steps: String =
        (0..60).map(|n| format!("%a{} = insertvalue {ty} %a{n}, i32 {n}, {}\n", n + 1, 5 * n)).collect();
    let body = format!(
        "%a0 = insertvalue {ty} zeroinitializer, i32 %x, 295
        {steps}
        %frozen = freeze {ty} %a60
        %old = extractvalue {ty} %a59, 295
        %new = extractvalue {ty} %frozen, 295
        %early = extractvalue {ty} %a60, 35
        %unset = extractvalue {ty} %a60, 36
        %s = add i32 %old, %new  %t = add i32 %early, %unset  %r = add i32 %s, %t"
    );
    assert_maps(&word_kernel(&body), 1000, 1000 + 59 + 7);
}

#[test]
fn a_copied_parameter_is_read_from_its_copy_even_through_its_own_space() {
    let ir = "define ptx_kernel void @k(ptr byval([2 x i32]) align 4 %pair, ptr %out) {
          store volatile i32 7, ptr %pair
          %in_place = addrspacecast ptr %pair to ptr addrspace(101)
          %second = getelementptr i32, ptr addrspace(101) %in_place, i32 1
          %a = load i32, ptr addrspace(101) %in_place
          %b = load i32, ptr addrspace(101) %second
          %sum = add i32 %a, %b
          store i32 %sum, ptr %out
          ret void
        }";
    for target in ["sm_80", "sm_80 -O0", "sm_90 +ptx87 short"] {
        let module = Module::parse(&compile(target, ir)).unwrap();
        let mut device = Device::new(&module);
        let out = device.allocate(&[0; 4]).unwrap();
        device.launch("k", &Launch::linear(1, 1), &[words([1, 30]), device.pointer(out)]).unwrap();
        assert_eq!(device.read(out, 4).unwrap(), words([37]));
    }
}
