//! What hosts and other modules see: versions, names, parameters, directives and line tables.

use crate::{assert_gives, assert_has, assert_lacks, compile, words};

#[test]
fn the_version_is_the_lowest_that_will_do_unless_it_is_pinned() {
    assert_has(&compile("sm_80", ""), &[".version 7.0", ".target sm_80", ".address_size 64"]);
    assert_has(&compile("sm_80 +ptx85 nvptx", ""), &[".version 8.5", ".address_size 32"]);
    let grows_stack = "define void @f(i32 %n) {\n%p = alloca i8, i32 %n\nstore volatile i8 1, ptr %p\nret void\n}";
    assert_has(&compile("sm_80", grows_stack), &[".version 7.3"]);
}

#[test]
fn names_that_ptx_cannot_spell_stay_distinct() {
    let ir = r#"@a.b = global i8 1
                @"a$2Eb" = global i8 2
                @"_$$a$2Eb" = global i8 3
                @"größe" = global i8 4
                @0 = global i8 5
                @k_param_0 = global i8 6
                @"x; .entry y" = global i8 7
                @all = constant [7 x ptr] [ptr @a.b, ptr @"a$2Eb", ptr @"_$$a$2Eb", ptr @"größe", ptr @0,
                                           ptr @k_param_0, ptr @"x; .entry y"]
                define ptx_kernel void @k(ptr %in, ptr %out) {
                  %pointers = load <7 x ptr>, ptr @all, align 8
                  %values = call <7 x i8> @llvm.masked.gather(<7 x ptr> %pointers, <7 x i1> splat (i1 true), <7 x i8> poison)
                  store <7 x i8> %values, ptr %out
                  ret void
                }"#;
    assert_has(
        &compile("sm_80", ir),
        &[" _$$a$2Eb = 1", " a$2Eb = 2", " _$$_$24$24a$242Eb = 3", " _$$gr$C3$B6$C3$9Fe = 4"],
    );
    assert_gives(ir, &[], &[1, 2, 3, 4, 5, 6, 7]);
}

#[test]
fn launch_bounds_come_from_attributes_and_from_annotations() {
    let attributes =
        r#"define ptx_kernel void @k() "nvvm.maxntid"="32,4" "nvvm.minctasm"="2" "nvvm.cluster_dim"="2" { ret void }"#;
    assert_has(
        &compile("sm_90", attributes),
        &[".maxntid 32, 4", ".minnctapersm 2", ".explicitcluster .reqnctapercluster 2"],
    );
    assert_lacks(&compile("sm_80", attributes), "cluster");
    let annotations = r#"define void @k() { ret void }
                         !nvvm.annotations = !{!0, !1}
                         !0 = !{ptr @k, !"reqntidz", i32 3, !"kernel", i32 1}
                         !1 = !{ptr @k, !"reqntidx", i32 8}"#;
    assert_has(&compile("sm_80", annotations), &[".entry k()", ".reqntid 8, 1, 3"]);
}

#[test]
fn short_pointers_are_32_bits_in_parameters_and_in_memory() {
    let ir = "@table = global [2 x ptr addrspace(3)] zeroinitializer\ndefine void @f(ptr addrspace(3) %p, ptr %q) { ret void }";
    assert_has(&compile("sm_80", ir), &["table[16]", ".b64 f_param_0"]);
    assert_has(&compile("sm_80 short", ir), &["table[8]", ".b32 f_param_0", ".b64 f_param_1"]);
}

#[test]
fn variable_arguments_are_passed_by_pointer_with_natural_alignment() {
    let ir = "define i64 @sum(i32 %first, ...) noinline {
                %list = alloca ptr
                call void @llvm.va_start(ptr %list)
                %byte = va_arg ptr %list, i8
                %long = va_arg ptr %list, i64
                %wide = zext i8 %byte to i64
                %sum = add i64 %wide, %long
                ret i64 %sum
              }
              define ptx_kernel void @k(ptr %in, ptr %out) {
                %byte = load i8, ptr %in
                %sum = call i64 (i32, ...) @sum(i32 0, i8 %byte, i64 4294967296)
                store i64 %sum, ptr %out
                ret void
              }";
    assert_has(&compile("sm_80", ir), &[".b32 sum_param_0, .param .b64 sum_param_1"]);
    assert_gives(ir, &[200], &words([200, 1]));
}

#[test]
fn unused_internal_functions_are_dropped_and_weak_ones_are_kept() {
    let ptx =
        compile("sm_80", "define internal void @gone() { ret void }\ndefine linkonce_odr void @kept() { ret void }");
    assert_lacks(&ptx, "gone");
    assert_has(&ptx, &[".weak .func kept("]);
}

#[test]
fn reflection_removes_code_for_other_processors() {
    let ir = r#"@question = private constant [12 x i8] c"__CUDA_ARCH\00"
                define i32 @f() {
                  %arch = call i32 @__nvvm_reflect(ptr @question)
                  %is_new = icmp sge i32 %arch, 900
                  br i1 %is_new, label %new, label %old
                new:
                  %rank = call i32 @llvm.nvvm.read.ptx.sreg.cluster.ctarank()
                  ret i32 %rank
                old:
                  ret i32 %arch
                }
                declare i32 @__nvvm_reflect(ptr)"#;
    for level in ["", " -O0"] {
        assert_has(&compile(&format!("sm_75{level}"), ir), &["[func_retval0], 750;"]);
        assert_has(&compile(&format!("sm_90{level}"), ir), &["%cluster_ctarank"]);
    }
}

#[test]
fn line_tables_name_files_and_inlined_functions_in_ascii() {
    let ir = r#"define void @f(ptr %p) !dbg !2 {
                  store i32 1, ptr %p, !dbg !5
                  ret void, !dbg !4
                }
                !1 = !DIFile(filename: "é\22.cu", directory: "/src")
                !2 = distinct !DISubprogram(name: "f", file: !1, line: 1)
                !3 = distinct !DISubprogram(name: "g", file: !1, line: 20)
                !4 = !DILocation(line: 3, column: 7, scope: !2)
                !5 = !DILocation(line: 21, column: 2, scope: !3, inlinedAt: !4)"#;
    let ptx = compile("sm_90", ir);
    assert_has(
        &ptx,
        &[
            ".loc 1 3 7",
            ".loc 1 21 2, function_name $L__name",
            ", inlined_at 1 3 7 st.",
            r#".file 1 "/src/\303\251\042.cu""#,
            ".b8 103,0",
        ],
    );
    assert_lacks(&ptx, ", debug");
    assert_lacks(&compile("sm_80", ir), "inlined_at");
}

#[test]
fn a_loop_that_forbids_unrolling_says_so() {
    let ir = |hint| {
        format!(
            "define void @f(ptr %p) {{
               br label %again
             again:
               %more = load volatile i1, ptr %p
               br i1 %more, label %again, label %done, !llvm.loop !0
             done:
               ret void
             }}
             !0 = distinct !{{!0, !{{{hint}}}}}"
        )
    };
    assert_has(&compile("sm_80", ir(r#"!"llvm.loop.unroll.disable""#)), &[r#": .pragma "nounroll"; ld."#]);
    assert_has(&compile("sm_80", ir(r#"!"llvm.loop.unroll.count", i32 1"#)), &["nounroll"]);
    assert_lacks(&compile("sm_80", ir(r#"!"llvm.loop.unroll.count", i32 4"#)), "nounroll");
}
