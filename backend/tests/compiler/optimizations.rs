//! What the passes must do for good code, and what they must never do. One thread cannot observe most of the latter.

use crate::{assert_gives, assert_has, assert_lacks, bytes, compile, words};

fn kernel(parameters: &str, body: &str) -> String {
    format!("define ptx_kernel void @k({parameters}) {{\n{body}\nret void\n}}\n")
}

#[test]
fn only_memory_that_nothing_writes_is_read_without_coherence() {
    let copy = |attributes, metadata| {
        compile(
            "sm_80",
            kernel(&format!("ptr {attributes} %p, ptr %q"), &format!("%v = load {metadata}\nstore i32 %v, ptr %q")),
        )
    };
    assert_has(&copy("noalias readonly", "i32, ptr %p"), &["ld.global.nc"]);
    assert_has(&copy("noalias", "i32, ptr %p"), &["ld.global.nc"]);
    assert_has(&copy("", "i32, ptr %p, !invariant.load !{}"), &["ld.global.nc"]);
    for ptx in [
        copy("readonly", "i32, ptr %p"),
        copy("noalias", "i32, ptr %p\nstore i32 0, ptr %p"),
        copy("noalias", "i32, ptr %p\nstore ptr %p, ptr %q"),
        copy("noalias readonly", "volatile i32, ptr %p"),
    ] {
        assert_lacks(&ptx, ".nc");
    }
    let either = "%r = select i1 %c, ptr %p, ptr %q\n%v = load i32, ptr %r\nstore i32 %v, ptr %q";
    assert_lacks(&compile("sm_80", kernel("ptr noalias readonly %p, ptr %q, i1 %c", either)), ".nc");
    let function =
        "define i32 @f(ptr addrspace(1) noalias readonly %p) {\n%v = load i32, ptr addrspace(1) %p\nret i32 %v\n}";
    assert_lacks(&compile("sm_80", function), ".nc");
}

#[test]
fn convergent_operations_are_neither_merged_nor_moved() {
    for call in [
        "i32 @llvm.nvvm.activemask()",
        "i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %c)",
        r#"i32 asm "activemask.b32 $0;", "=r"()"#,
    ] {
        let body = format!(
            "%a = call {call}\nbr i1 %c, label %some, label %all\nsome:\n%b = call {call}\n\
             %sum = add i32 %a, %b\nstore i32 %sum, ptr %p\nbr label %all\nall:"
        );
        let mnemonic = if call.contains("vote") { "vote.sync" } else { "activemask" };
        assert_has(&compile("sm_80", kernel("ptr %p, i1 %c", &body)), &[mnemonic, "bra", mnemonic]);
    }
}

#[test]
fn adjacent_accesses_merge_unless_something_may_come_between() {
    let pair = |between| {
        let body = format!(
            "%a = load i32, ptr %p, align 8\n{between}\n%p4 = getelementptr i8, ptr %p, i64 4\n%b = load i32, ptr %p4\n\
             %sum = add i32 %a, %b\nstore i32 %sum, ptr %q"
        );
        compile("sm_80", kernel("ptr %p, ptr %q, ptr noalias %r", &body) + "declare void @unknown()")
    };
    for harmless in ["", "store i32 0, ptr %r", "store i32 0, ptr %p"] {
        assert_has(&pair(harmless), &["ld.global.v2.b32"]);
    }
    for barrier in [
        "store i32 0, ptr %q",
        "fence acquire",
        "call void @unknown()",
        "call void @llvm.nvvm.barrier0()",
        r#"call void asm "", "~{memory}"()"#,
    ] {
        assert_lacks(&pair(barrier), ".v2");
    }
}

#[test]
fn a_load_does_not_pass_a_store_that_moves_down() {
    let body = "%at4 = getelementptr i8, ptr %out, i64 4
                %at8 = getelementptr i8, ptr %out, i64 8
                %at12 = getelementptr i8, ptr %out, i64 12
                store i32 5, ptr %out, align 16
                %early = load i32, ptr %at8
                store i32 6, ptr %at4
                %first = load i32, ptr %out, align 16
                %second = load i32, ptr %at4
                %sum = add i32 %first, %second
                %all = add i32 %sum, %early
                store volatile i32 %all, ptr %at12";
    assert_gives(&kernel("ptr %in, ptr %out", body), &[], &words([5, 6, 0, 11]));
}

#[test]
fn a_parameter_that_is_only_read_is_not_copied() {
    let reads = "%at = getelementptr i32, ptr %s, i32 %i\n%v = load i32, ptr %at\nstore i32 %v, ptr %q";
    let parameters = "ptr byval([8 x i32]) %s, i32 %i, ptr %q";
    assert_lacks(&compile("sm_80", kernel(parameters, reads)), ".local");
    assert_has(&compile("sm_80", kernel(parameters, &format!("store i32 1, ptr %s\n{reads}"))), &[".local"]);
}

#[test]
fn stack_variables_become_registers_even_if_read_in_other_pieces() {
    let body = "%pair = alloca {i16, i16, float}
                call void @llvm.memcpy(ptr align 4 %pair, ptr align 4 %in, i64 8, i1 false)
                %second = getelementptr i8, ptr %pair, i64 2
                %flag = load i16, ptr %pair
                %is_set = icmp ne i16 %flag, 0
                br i1 %is_set, label %change, label %done
                change:
                store i16 7, ptr %second
                br label %done
                done:
                %whole = load i64, ptr %pair, align 4
                store i64 %whole, ptr %out";
    let ir = kernel("ptr %in, ptr %out", body);
    assert_lacks(&compile("sm_80", &ir), ".local");
    assert_gives(&ir, &[0, 0, 1, 2, 3, 4, 5, 6], &[0, 0, 1, 2, 3, 4, 5, 6]);
    assert_gives(&ir, &[9, 0, 1, 2, 3, 4, 5, 6], &[9, 0, 7, 0, 3, 4, 5, 6]);
}

#[test]
fn stack_variables_share_memory_only_if_never_live_together() {
    let ir = |order: [&str; 4]| {
        let step = |step: &str| match step.split_at(1) {
            ("+", name) => format!("call void @llvm.lifetime.start(ptr %{name})\ncall void @use(ptr %{name})\n"),
            (_, name) => format!("call void @llvm.lifetime.end(ptr %{name})\n"),
        };
        kernel("", &format!("%a = alloca [40 x i8]\n%b = alloca [24 x i8]\n{}", order.map(step).concat()))
            + "declare void @use(ptr)"
    };
    assert_eq!(compile("sm_80", ir(["+a", "-a", "+b", "-b"])).matches(".local .align").count(), 1);
    assert_eq!(compile("sm_80", ir(["+a", "+b", "-a", "-b"])).matches(".local .align").count(), 2);
}

#[test]
fn hundreds_of_stack_variables_share_memory() {
    let each = |lines: &str| (0..300).map(|n| lines.replace('#', &n.to_string())).collect::<String>();
    let starts = "call void @llvm.lifetime.start(ptr %v#)\ncall void @use(ptr %v#)\n";
    let ends = "call void @llvm.lifetime.end(ptr %v#)\n";
    let count = |body: String| {
        let ir = kernel("", &(each("%v# = alloca i64\n") + &body)) + "declare void @use(ptr)";
        compile("sm_80", ir).matches(".local .align").count()
    };
    assert_eq!(count(each(&[starts, ends].concat())), 1);
    assert_eq!(count(each(starts) + &each(ends)), 300);
}

#[test]
fn phis_that_swap_or_outlive_their_loop_keep_their_values() {
    let body = "%rounds = load i32, ptr %in
                br label %again
                again:
                %a = phi i32 [ 1, %0 ], [ %b, %again ]
                %b = phi i32 [ 2, %0 ], [ %a, %again ]
                %i = phi i32 [ 0, %0 ], [ %next, %again ]
                %next = add i32 %i, 1
                %more = icmp ult i32 %next, %rounds
                br i1 %more, label %again, label %done
                done:
                %at4 = getelementptr i8, ptr %out, i64 4
                %at8 = getelementptr i8, ptr %out, i64 8
                store i32 %a, ptr %out
                store i32 %b, ptr %at4
                store i32 %i, ptr %at8";
    assert_gives(&kernel("ptr %in, ptr %out", body), &words([4]), &words([2, 1, 3]));
}

#[test]
fn tied_operands_of_inline_assembly_leave_their_inputs_intact() {
    let body = r#"%x = load i32, ptr %in
                  %y = call i32 asm "add.s32 $0, $0, $2;", "=r,0,n"(i32 %x, i32 10)
                  %z = call i32 asm "mul.lo.s32 $0, $0, $2;", "=r,0,r"(i32 %y, i32 %x)
                  store i32 %z, ptr %out"#;
    assert_gives(&kernel("ptr %in, ptr %out", body), &words([3]), &words([39]));
}

#[test]
fn sign_changes_use_the_hardware_only_where_no_payload_can_show() {
    let ir = |result| {
        format!("define float @f(float %x) {{\n%n = fneg float %x\n%sum = fmul float %n, %x\nret float {result}\n}}")
    };
    assert_has(&compile("sm_80", ir("%sum")), &["neg.f32"]);
    assert_has(&compile("sm_80", ir("%n")), &["xor.b32"]);
}

#[test]
fn a_sum_is_fused_only_if_both_operations_allow_it() {
    let ir = |a, b| {
        format!(
            "define float @f(float %x) {{\n%p = fmul {a} float %x, %x\n%s = fadd {b} float %p, %x\nret float %s\n}}"
        )
    };
    assert_has(&compile("sm_80", ir("contract", "contract")), &["fma.rn.f32"]);
    assert_has(&compile("sm_80", ir("", "contract")), &["mul.rn.f32"]);
    assert_has(&compile("sm_80", ir("contract", "")), &["add.rn.f32"]);
}

#[test]
fn a_shared_pointer_compares_in_full_unless_it_is_in_bounds() {
    let body = "%far = load i64, ptr %in
                %beyond = getelementptr i8, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 %far
                %is_same = icmp eq ptr %beyond, addrspacecast (ptr addrspace(3) @tile to ptr)
                store i1 %is_same, ptr %out";
    assert_gives(&(kernel("ptr %in, ptr %out", body) + "@tile = addrspace(3) global i32 undef"), &words([0, 1]), &[0]);
}

#[test]
fn division_by_a_constant_needs_no_divider() {
    for bits in [32, 64] {
        let (least, most) = (-1_i128 << (bits - 1), (1_i128 << (bits - 1)) - 1);
        let dividends = [0, 1, -1, 6, -7, 1000, -1001, least, least + 1, most];
        let to_bytes = |numbers: &[i128]| -> Vec<u8> {
            numbers.iter().flat_map(|number| number.to_le_bytes().into_iter().take(bits / 8)).collect()
        };
        for divisor in [2, 3, 7, 10, 641, most, -2, -3, -4, -7, -10, least + 1, least] {
            let unsigned = |number: i128| number.rem_euclid(1 << bits);
            let (mut body, mut wanted) = (String::new(), Vec::new());
            for (index, &x) in dividends.iter().enumerate() {
                body += &format!("%p{index} = getelementptr i{bits}, ptr %in, i32 {index}\n");
                body += &format!("%x{index} = load i{bits}, ptr %p{index}\n");
                let (big_x, big_divisor) = (unsigned(x), unsigned(divisor));
                let results = [x / divisor, x % divisor, big_x / big_divisor, big_x % big_divisor];
                for (op, result) in ["sdiv", "srem", "udiv", "urem"].into_iter().zip(results) {
                    let n = wanted.len();
                    body += &format!("%r{n} = {op} i{bits} %x{index}, {divisor}\n");
                    body +=
                        &format!("%q{n} = getelementptr i{bits}, ptr %out, i32 {n}\nstore i{bits} %r{n}, ptr %q{n}\n");
                    wanted.push(result);
                }
            }
            let ir = kernel("ptr %in, ptr %out", &body);
            assert_gives(&ir, &to_bytes(&dividends), &to_bytes(&wanted));
            ["div.s", "rem.s"].into_iter().for_each(|divider| assert_lacks(&compile("sm_80", &ir), divider));
        }
    }
}

#[test]
fn a_quotient_and_its_remainder_share_one_division() {
    let body = "%a = load i64, ptr %in
                %at8 = getelementptr i8, ptr %in, i64 8
                %b = load i64, ptr %at8
                %remainder = srem i64 %a, %b
                %quotient = sdiv i64 %a, %b
                %to8 = getelementptr i8, ptr %out, i64 8
                store i64 %quotient, ptr %out
                store i64 %remainder, ptr %to8";
    let ir = kernel("ptr %in, ptr %out", body);
    let ptx = compile("sm_80", &ir);
    assert_has(&ptx, &["div.u32", "div.s64"]);
    assert_lacks(&ptx, "rem.");
    // On each side of where the short division applies.
    for [a, b] in [[47, 5], [-47, 5], [47, -5], [0xffff_ffff, 0x8000_0001], [1 << 32, 3], [7, 1 << 32]] {
        assert_gives(&ir, &bytes([a, b], i64::to_le_bytes), &bytes([a / b, a % b], i64::to_le_bytes));
    }
}

#[test]
fn neighbouring_rows_share_one_product() {
    let through_index = "%at# = getelementptr i8, ptr %in, i64 %start#";
    let through_number = "%sum# = add i64 %start#, %number\n%at# = inttoptr i64 %sum# to ptr";
    for address in [through_index, through_number] {
        let mut body = "%row = load i64, ptr %in
                        %at8 = getelementptr i8, ptr %in, i64 8
                        %word = load i32, ptr %at8
                        %stride = sext i32 %word to i64
                        %number = ptrtoint ptr %in to i64\n"
            .to_string();
        for (index, step) in [-1, 0, 1, 3].into_iter().enumerate() {
            let lines = format!(
                "%row# = add i64 %row, {step}\n%start# = mul i64 %row#, %stride\n{address}\n\
                 %byte# = load i8, ptr %at#\n%to# = getelementptr i8, ptr %out, i64 #\nstore i8 %byte#, ptr %to#\n"
            );
            body += &lines.replace('#', &index.to_string());
        }
        let ir = kernel("ptr %in, ptr %out", &body);
        let ptx = compile("sm_80", &ir);
        assert_eq!(ptx.matches("mul.lo.s64").count() + ptx.matches("mad.lo.s64").count(), 1, "{ptx}");
        for (row, stride, wanted) in [(6, 3, [15, 18, 21, 27]), (-9, -2, [20, 18, 16, 12])] {
            let input = [bytes([row], i64::to_le_bytes), words([stride]), (12..32).collect()].concat();
            assert_gives(&ir, &input, &wanted);
        }
    }
}

#[test]
fn an_index_that_cannot_be_negative_is_not_tested() {
    let ir = |index| {
        format!(
            "define i1 @f(i32 %any) {{\n%tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n\
                 %wide = sext i32 {index} to i64\n%is_negative = icmp slt i64 %wide, 0\nret i1 %is_negative\n}}"
        )
    };
    assert_lacks(&compile("sm_80", ir("%tid")), "setp");
    assert_has(&compile("sm_80", ir("%any")), &["setp.lt"]);
}

#[test]
fn a_narrow_load_extends_its_own_sign() {
    for (narrow, mnemonic, wanted) in [("i8", "ld.global.s8", -2), ("i16", "ld.global.s16", -32514)] {
        for bits in [24, 32, 64, 128] {
            let body = format!(
                "%narrow = load {narrow}, ptr %in
                 store i16 0, ptr %in
                 %wide = sext {narrow} %narrow to i{bits}
                 store i{bits} %wide, ptr %out"
            );
            let ir = kernel("ptr %in, ptr %out", &body);
            assert_has(&compile("sm_80", &ir), &[mnemonic]);
            assert_gives(&ir, &[0xfe, 0x80], &i128::to_le_bytes(wanted)[..bits / 8]);
        }
    }
}

#[test]
fn launch_bounds_limit_the_thread_index_to_the_product_of_their_numbers() {
    let keeps_mask = |attributes: &str| {
        let body =
            "%t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n%low = and i32 %t, 63\nstore i32 %low, ptr %p\nret void";
        compile("sm_80", format!("define ptx_kernel void @k(ptr %p) {attributes} {{\n{body}\n}}")).contains("and.b32")
    };
    for tight in [r#""nvvm.maxntid"="64""#, r#""nvvm.reqntid"="8,8""#] {
        assert!(!keeps_mask(tight), "{tight}");
    }
    // A block of 16 by 8 threads may be launched as 128 by 1.
    for loose in ["", r#""nvvm.maxntid"="65""#, r#""nvvm.maxntid"="16,8""#, r#""nvvm.maxntid"="0""#] {
        assert!(keeps_mask(loose), "{loose}");
    }
    assert!(keeps_mask(r#""nvvm.maxntid"="32" "nvvm.reqntid"="128""#));
}
