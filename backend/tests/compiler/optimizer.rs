//! What the default level does to unoptimized IR, and what it must leave.

use super::*;

fn at_both_levels(ir: &str) -> [String; 2] {
    ["sm_80 -O1", "sm_80"].map(|target| compile(target, ir))
}

const TWICE: &str = "%y = call i32 @next(i32 %x)\n%r = call i32 @next(i32 %y)";

fn next(linkage: &str) -> String {
    format!("define {linkage} i32 @next(i32 %x) {{ %y = add i32 %x, 1  ret i32 %y }}\n")
}

#[test]
fn a_function_is_inlined_unless_a_linker_may_replace_it() {
    for (linkage, is_called, is_printed) in [
        ("internal", false, false),
        ("linkonce_odr", false, false),
        ("weak_odr", false, true),
        ("", false, true),
        ("weak", true, true),
        ("linkonce", true, true),
    ] {
        let ir = next(linkage) + &word_kernel(TWICE);
        let [light, full] = at_both_levels(&ir);
        assert!(light.contains("call"));
        assert_eq!((full.contains("call"), full.contains(".func")), (is_called, is_printed), "{linkage}");
        assert_maps(&ir, 5, 7);
    }
    assert_has(&compile("sm_80", next("linkonce_odr")), &[".weak .func"]);
}

#[test]
fn the_smaller_of_two_variables_needs_no_stack() {
    let variables =
        "%a = alloca i32\n%b = alloca i32\nstore i32 %x, ptr %a\nstore i32 10, ptr %b\n%c = icmp slt i32 %x, 10\n";
    let phi = "br i1 %c, label %l, label %h\nl:\nbr label %j\nh:\nbr label %j\nj:\n%p = phi ptr [%a, %l], [%b, %h]\n";
    for choice in ["%p = select i1 %c, ptr %a, ptr %b\n", phi] {
        let ir = word_kernel(&format!("{variables}{choice}%r = load i32, ptr %p"));
        assert_lacks(&compile("sm_80", &ir), ".local");
        assert_maps(&ir, 3, 3);
        assert_maps(&ir, 30, 10);
        // The load cannot move above this store.
        assert_maps(&word_kernel(&format!("{variables}{choice}store i32 -1, ptr %a\n%r = load i32, ptr %p")), 3, -1);
    }
}

/// Fills an array through a pointer, as a C++ constructor does, and leaves early where the count reaches `%x`.
fn filling_loop(hints: &str) -> String {
    word_kernel(&format!(
        "%count = alloca i32\nstore i32 0, ptr %count\n%array = alloca [4 x i32]\n%end = getelementptr i32, ptr %array, i32 4\nbr label %start\nstart:\nbr label %loop
        loop:\n%p = phi ptr [%array, %start], [%q, %latch]\n%i = phi i32 [1, %start], [%j, %latch]\nstore i32 %i, ptr %p
        %stop = icmp eq i32 %i, %x\nbr i1 %stop, label %done, label %latch
        latch:\n%q = getelementptr i32, ptr %p, i32 1\n%j = add i32 %i, 1\n%full = icmp eq ptr %q, %end
        br i1 %full, label %done, label %loop{hints}
        done:\n%first = load i32, ptr %array\n%tens = mul i32 %i, 10\n%r = add i32 %first, %tens"
    )) + "!0 = distinct !{!0, !1}\n!1 = !{!\"llvm.loop.unroll.disable\"}\n"
}

#[test]
fn a_loop_over_an_array_is_unrolled_unless_the_source_forbids_it() {
    assert_lacks(&compile("sm_80", filling_loop("")), ".local");
    assert_has(&compile("sm_80", filling_loop(", !llvm.loop !0")), &[".local", "nounroll"]);
    for (from, to) in [(1, 11), (3, 31), (4, 41), (9, 41)] {
        assert_maps(&filling_loop(""), from, to);
    }
}

#[test]
fn a_rotated_loop_may_run_no_trip_and_keeps_its_ban_on_unrolling() {
    let ir = word_kernel(
        "br label %start\nstart:\nbr label %test\ntest:\n%i = phi i32 [0, %start], [%j, %body]\n%r = phi i32 [7, %start], [%s, %body]
        %again = icmp slt i32 %i, %x\nbr i1 %again, label %body, label %end
        body:\n%s = add i32 %r, %i\n%j = add i32 %i, 1\nbr label %test, !llvm.loop !0\nend:",
    ) + "!0 = distinct !{!0, !1}\n!1 = !{!\"llvm.loop.unroll.disable\"}\n";
    assert_has(&compile("sm_80", &ir), &["setp", "nounroll", "setp"]);
    assert_maps(&ir, 0, 7);
    assert_maps(&ir, 5, 17);
}

#[test]
fn only_a_table_that_nothing_can_change_is_read_ahead_of_time() {
    for (kind, is_read) in [
        ("internal constant", true),
        ("weak constant", false),
        ("externally_initialized constant", false),
        ("global", false),
    ] {
        let table = format!("@t = {kind} {{i8, [2 x i32]}} {{i8 1, [2 x i32] [i32 70000, i32 -2]}}\n");
        let ir =
            table + &word_kernel("%half = load i16, ptr getelementptr (i8, ptr @t, i32 6)\n%r = zext i16 %half to i32");
        assert_eq!(compile("sm_80", &ir).contains("[t+6]"), !is_read, "{kind}");
        assert_maps(&ir, 0, 1);
    }
}

#[test]
fn a_message_that_no_handler_reads_is_not_put_together() {
    let ir = "@text = private constant ptr @write_text  define internal void @write_text() { ret void }
        define internal void @handle(ptr %message) noinline { ret void }
        define internal void @report(ptr %message) noinline { call void @handle(ptr %message)  ret void }\n"
        .to_string()
        + &word_kernel(
            "%message = alloca ptr\nstore ptr @text, ptr %message\ncall void @report(ptr %message)\n%r = add i32 %x, 1",
        );
    let [light, full] = at_both_levels(&ir);
    assert_has(&light, &["text", ".local"]);
    assert!(!full.contains("text") && !full.contains(".local"), "{full}");
    assert_maps(&ir, 1, 2);
}

/// A pass must be right on its own, whatever has run before it.
#[test]
fn each_pass_alone_keeps_what_random_programs_compute() {
    for (pass, first) in tdgen_backend::passes().zip((0..).step_by(20)) {
        let mut options = options("sm_80");
        options.passes = Some(vec![pass.into()]);
        let compile = |ir: &str, _: &[&str]| {
            Compilation::new(&options).input("in.ll", ir.as_bytes()).to_ptx().map_err(|error| error.to_string())
        };
        let programs = testkit::random::Options { seeds: first..first + 20, without: Vec::new(), keep: None };
        let report = testkit::random::check(&compile, &[], &programs);
        assert!(report.failures.is_empty(), "{pass}: {report}");
    }
}

#[test]
fn a_value_is_not_hoisted_above_an_operand_that_a_decided_branch_let_through() {
    let body = "%odd = trunc i32 %x to i1
        br i1 %odd, label %again, label %end
      again:
        br i1 %odd, label %taken, label %join
      taken:
        %v = load volatile i32, ptr %in
        %early = add i32 %v, 5
        store volatile i32 %early, ptr %out
        br label %join
      join:
        %w = phi i32 [%v, %taken], [0, %again]
        %late = add i32 %w, 5
        br label %end
      end:
        %r = phi i32 [%late, %join], [0, %0]";
    assert_maps(&word_kernel(body), 3, 8);
}

#[test]
fn a_counter_that_wraps_is_not_taken_to_keep_its_sign() {
    let body = "%start = and i32 %x, 2147483647
        br label %loop
      loop:
        %i = phi i32 [%start, %0], [%next, %loop]
        %next = add i32 %i, 1000000000
        store volatile i32 %i, ptr %out
        %goes_on = icmp sge i32 %i, 0
        br i1 %goes_on, label %loop, label %end
      end:
        %r = sdiv i32 %i, 1000";
    let raw = word_kernel(&format!("%unoptimized = alloca i32\nstore i32 0, ptr %unoptimized\n{body}"));
    assert_maps(&raw, 0, 3_000_000_000_u32 as i32 / 1000);
}

#[test]
fn a_narrow_store_keeps_the_rest_of_a_word() {
    let body = "%word = alloca i32
        store i32 1, ptr %word
        store i32 2, ptr %word
        store i32 %x, ptr %word
        %second = getelementptr i8, ptr %word, i64 1
        store i8 171, ptr %second
        %r = load i32, ptr %word";
    assert_maps(&word_kernel(body), 0x1122_3344, 0x1122_ab44);
    assert_lacks(&compile("sm_80", word_kernel(body)), ".local");
}

#[test]
fn a_function_that_is_passed_as_an_argument_is_inlined() {
    let callees = "define internal i32 @twice(i32 %x) {\n%y = mul i32 %x, 2\nret i32 %y\n}
        define internal i32 @apply(ptr %f, i32 %x) {\n%y = call i32 %f(i32 %x)\nret i32 %y\n}\n";
    let ir = callees.to_owned() + &word_kernel("%r = call i32 @apply(ptr @twice, i32 %x)");
    assert_maps(&ir, 21, 42);
    assert_lacks(&compile("sm_80", &ir), "call");
}

#[test]
fn a_long_callee_is_inlined_through_a_chain_of_wrappers() {
    let steps: String = (0..100).map(|n| format!("%v{} = mul i32 %v{n}, %v0\n", n + 1)).collect();
    let wrapper = |n| {
        format!(
            "define internal i32 @f{n}(i32 %x) {{\n%y = call i32 @f{}(i32 %x)\n%z = add i32 %y, 1\nret i32 %z\n}}\n",
            n + 1
        )
    };
    let ir = (0..5).map(wrapper).collect::<String>()
        + &format!("define internal i32 @f5(i32 %v0) {{\n{steps}ret i32 %v100\n}}\n")
        + &word_kernel("%r = call i32 @f0(i32 %x)");
    assert_maps(&ir, 3, 3_i32.wrapping_pow(101).wrapping_add(5));
    assert_lacks(&compile("sm_80", &ir), "call");
}

#[test]
fn internalizing_keeps_kernels_and_what_is_named_as_used() {
    let ir = "@named = global i32 1\n@idle = global i32 2\n@llvm.used = appending global [1 x ptr] [ptr @named]
        define i32 @helper(i32 %x) { ret i32 %x }\n"
        .to_owned()
        + &word_kernel("%r = call i32 @helper(i32 %x)");
    assert_has(&compile("sm_80", &ir), &["idle", "helper("]);
    let mut options = options("sm_80");
    options.internalize = true;
    let ptx = Compilation::new(&options).input("in.ll", ir.as_bytes()).to_ptx().unwrap();
    assert_has(&ptx, &[".visible .global", "named", ".visible .entry k("]);
    ["idle", "helper"].into_iter().for_each(|name| assert_lacks(&ptx, name));
}

#[test]
fn a_narrowed_counter_may_go_round_through_a_latch_that_has_only_a_phi() {
    let body = "%unoptimized = alloca i32
        store i32 0, ptr %unoptimized
        br label %head
      head:
        %i = phi i64 [0, %0], [%one_on, %odd], [%three_on, %even]
        %goes_on = icmp ult i64 %i, 1000
        br i1 %goes_on, label %choose, label %end
      choose:
        %is_odd = load volatile i1, ptr %in
        br i1 %is_odd, label %odd, label %even
      odd:
        store volatile i32 1, ptr %out
        %one_on = add i64 %i, 1
        br label %head
      even:
        store volatile i32 3, ptr %out
        %three_on = add i64 %i, 3
        br label %head
      end:
        %r = trunc i64 %i to i32";
    assert_maps(&word_kernel(body), 0, 1002);
    assert_lacks(&compile("sm_80", word_kernel(body)), "add.s64");
}

#[test]
fn a_division_of_doubles_stays_exact_where_that_of_floats_is_not() {
    let ir = "define float @f(float %a, float %b) {
          %x = fpext float %a to double
          %y = fpext float %b to double
          %wide = fdiv double %x, %y
          %q = fptrunc double %wide to float
          ret float %q
        }";
    assert_has(&compile("sm_80", ir), &["div.rn.f32"]);
    let mut options = options("sm_80");
    options.division = Some(tdgen_backend::Division::Approximate);
    assert_has(&Compilation::new(&options).input("in.ll", ir.as_bytes()).to_ptx().unwrap(), &["div.rn.f64"]);
}

#[test]
fn a_float_compares_with_a_double_as_it_did_before_narrowing() {
    type Test = fn(&f64, &f64) -> bool;
    let tests: [(&str, Test); 5] =
        [("olt", f64::lt), ("ole", f64::le), ("ogt", f64::gt), ("oge", f64::ge), ("oeq", f64::eq)];
    for (bound, (name, holds)) in
        [0.1, -0.1, 0.7, 0.5, 1e300, -1e300, 1e-300].into_iter().flat_map(|bound: f64| tests.map(|test| (bound, test)))
    {
        let ir = word_kernel(&format!(
            "%f = bitcast i32 %x to float\n%d = fpext float %f to double\n%c = fcmp {name} double %d, {:#018x}\n%r = zext i1 %c to i32",
            bound.to_bits()
        ));
        let near = bound as f32;
        for number in [near.next_down(), near, near.next_up(), f32::NAN] {
            assert_maps(&ir, number.to_bits() as i32, holds(&number.into(), &bound).into());
        }
    }
}

#[test]
fn products_by_a_sign_and_sums_with_zero_keep_the_sign_of_zero() {
    type Form = fn(f32) -> f32;
    let forms: [(&str, Form); 6] = [
        ("fmul float %f, -1.0", |x| -x),
        ("fsub float -0.0, %f", |x| -x),
        ("fsub float 0.0, %f", |x| 0.0 - x),
        ("fadd float %f, 0.0", |x| x + 0.0),
        ("fsub float %f, -0.0", |x| x + 0.0),
        ("fmul float %sign, %f", |x| if x.to_bits() & 1 == 1 { -x } else { x }),
    ];
    for (form, expected) in forms {
        let ir = word_kernel(&format!(
            "%f = bitcast i32 %x to float\n%odd = trunc i32 %x to i1\n%sign = select i1 %odd, float -1.0, float 1.0
            %g = {form}\n%r = bitcast float %g to i32"
        ));
        for number in [0.0, -0.0, 2.5, 2.5f32.next_up(), f32::from_bits(1)] {
            assert_maps(&ir, number.to_bits() as i32, expected(number).to_bits() as i32);
        }
    }
}

#[test]
fn bytes_that_are_put_together_in_reverse_take_one_instruction() {
    let swapped = |last: u32| {
        word_kernel(&format!(
            "%a = shl i32 %x, 24\n%s = shl i32 %x, 8\n%b = and i32 %s, 16711680\n%t = lshr i32 %x, 8\n%c = and i32 %t, 65280
            %d = lshr i32 %x, {last}\n%ab = or i32 %a, %b\n%abc = or i32 %ab, %c\n%r = or i32 %abc, %d"
        ))
    };
    assert_maps(&swapped(24), 0x1234_5678, 0x7856_3412);
    assert_lacks(&compile("sm_80", swapped(24)), "or.b32");
    assert_maps(&swapped(25), 0x1234_5678, 0x7856_3409);
}

#[test]
fn a_test_of_a_known_space_is_answered() {
    for (pointer, expected) in [("%in", 1), ("%variable", 2), ("addrspacecast (ptr addrspace(3) @tile to ptr)", 4)] {
        let ask = |(space, bit)| {
            format!(
                "%{space} = call i1 @llvm.nvvm.isspacep.{space}(ptr {pointer})\n%b{bit} = select i1 %{space}, i32 {bit}, i32 0\n"
            )
        };
        let tests: String = [("global", 1), ("local", 2), ("shared", 4)].map(ask).concat();
        let body = format!("%variable = alloca i32\n{tests}%low = or i32 %b1, %b2\n%r = or i32 %low, %b4");
        let ir = "@tile = addrspace(3) global i32 undef\n".to_string() + &word_kernel(&body);
        assert_maps(&ir, 0, expected);
        assert_lacks(&compile("sm_80", &ir), "isspacep");
    }
}

/// The second pointer reaches the variable only because its address has escaped.
#[test]
fn a_loop_sees_stores_through_an_escaped_address() {
    for escape in [
        "store volatile ptr %v, ptr %cell\n%alias = load volatile ptr, ptr %cell",
        "%n = ptrtoint ptr %v to i64\n%m = freeze i64 %n\n%alias = inttoptr i64 %m to ptr",
    ] {
        let body = format!(
            "%v = alloca i32\n%cell = alloca ptr\ncall void @idle()\nstore i32 0, ptr %v\n{escape}\nbr label %start\nstart:\nbr label %loop
          loop:
            %i = phi i32 [0, %start], [%next, %loop]
            %old = load i32, ptr %v\n%more = add i32 %old, 3\nstore i32 %more, ptr %v
            %seen = load i32, ptr %alias\n%twice = shl i32 %seen, 1\nstore i32 %twice, ptr %alias
            %next = add i32 %i, 1\n%again = icmp slt i32 %next, %x\nbr i1 %again, label %loop, label %end
          end:
            %r = load i32, ptr %v"
        );
        assert_maps(&("define internal void @idle() { ret void }\n".to_string() + &word_kernel(&body)), 3, 42);
    }
}
