//! Debug information. The interpreter's debugger reads it, and tools/compare/debug_information.py holds it against llc's.

use ptxrun::Breakpoint;

use super::*;

const UNIT: &str = r#"
!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug, globals: !4)
!1 = !DIFile(filename: "k.c", directory: "/src")
!2 = distinct !DISubprogram(name: "k", scope: !1, file: !1, line: 1, unit: !0, spFlags: DISPFlagDefinition)
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!5 = !DICompositeType(tag: DW_TAG_structure_type, name: "Pair", size: 64, elements: !{
  !DIDerivedType(tag: DW_TAG_member, name: "a", baseType: !3, size: 32),
  !DIDerivedType(tag: DW_TAG_member, name: "b", baseType: !3, size: 32, offset: 32)})
!6 = !DILocalVariable(name: "v", scope: !2, file: !1, line: 2, type: !3)
!7 = !DILocalVariable(name: "pair", scope: !2, file: !1, line: 2, type: !5)
"#;

/// The kernel `k`, which has the input's word in `%x`. `!1N` is its line N, and `stop N` is a statement there.
fn module(body: &str, more: &str) -> String {
    let (mut body, mut lines) = (body.to_string(), String::new());
    for line in 1..10 {
        body = body.replace(&format!("stop {line}"), &format!("store volatile i32 0, ptr %out, !dbg !1{line}"));
        lines += &format!("!1{line} = !DILocation(line: {line}, scope: !2)\n");
    }
    let globals = if more.contains("!4 =") { "" } else { "!4 = !{}\n" };
    format!(
        "define ptx_kernel void @k(ptr %in, ptr %out) !dbg !2 {{\nentry:\n%x = load i32, ptr %in, !dbg !11\n{body}\nret void\n}}\n\
         {more}\n{globals}{UNIT}{lines}"
    )
}

/// A line for each stop: its line's number, and the variables.
#[track_caller]
fn stops(target: &str, ir: impl AsRef<[u8]>, input: i32) -> Vec<String> {
    let breakpoints: Vec<_> = (2..10).map(|line| Breakpoint { file: "k.c".into(), line }).collect();
    let ptx = compile(target, ir);
    let module = Module::parse_with_breakpoints(&ptx, &breakpoints).unwrap_or_else(|error| panic!("{error}\n{ptx}"));
    let mut device = Device::new(&module);
    device
        .run("k", &Launch::linear(1, 1), &words([input, input + 1]), 8)
        .unwrap_or_else(|error| panic!("{error}\n{ptx}"));
    let printed = device.take_printed();
    printed
        .split("Stopped at k.c:")
        .skip(1)
        .map(|stop| stop.trim().replacen("\n ", ":", 1).replace("\n ", ";"))
        .collect()
}

#[track_caller]
fn assert_stops(ir: &str, input: i32, expected: &[&str]) {
    for target in ["sm_80 -O0", "sm_90 -O0 short"] {
        assert_eq!(stops(target, ir, input), expected, "for {target}");
    }
}

#[test]
fn a_value_is_found_whichever_way_control_came() {
    let body =
        "#dbg_value(i32 -1, !6, !DIExpression(), !11)\n%c = icmp eq i32 %x, 0\nbr i1 %c, label %join, label %then
                then:\n%y = mul i32 %x, 3\n#dbg_value(i32 %y, !6, !DIExpression(), !11)\nbr label %join
                join:\nstop 2";
    assert_stops(&module(body, ""), 0, &["2 in k: v = -1"]);
    assert_stops(&module(body, ""), 5, &["2 in k: v = 15"]);
}

#[test]
fn the_older_intrinsics_give_the_same_ptx() {
    let records = module("#dbg_value(i32 %x, !6, !DIExpression(), !11)\nstop 2", "");
    assert_stops(&records, 4, &["2 in k: v = 4"]);
    for offset in ["", "i64 0, "] {
        let call = format!(
            "call void @llvm.dbg.value(metadata i32 %x, {offset}metadata !6, metadata !DIExpression()), !dbg !11"
        );
        assert_eq!(compile("sm_80 -O0", module(&(call + "\nstop 2"), "")), compile("sm_80 -O0", &records));
    }
}

#[test]
fn a_value_that_an_optimizer_has_lost_on_some_path_is_not_shown() {
    let body =
        "#dbg_value(i32 %x, !6, !DIExpression(), !11)\n%c = icmp eq i32 %x, 0\nbr i1 %c, label %lost, label %kept
                kept:\nstop 2\nbr label %join
                lost:\n#dbg_value(i32 poison, !6, !DIExpression(), !11)\nstop 3\nbr label %join
                join:\nstop 4\n#dbg_value(i32 9, !6, !DIExpression(), !11)\nstop 5";
    let [joined, again] = ["4 in k: v = <optimized out>", "5 in k: v = 9"];
    assert_stops(&module(body, ""), 1, &["2 in k: v = 1", joined, again]);
    assert_stops(&module(body, ""), 0, &["3 in k: v = <optimized out>", joined, again]);
}

#[test]
fn a_record_may_name_a_value_that_does_not_reach_it() {
    let body = "#dbg_value(i32 %y, !6, !DIExpression(), !11)\nstop 2\n%y = add i32 %x, 1\n#dbg_value(i32 %y, !6, !DIExpression(), !11)\nstop 3";
    assert_stops(&module(body, ""), 1, &["2 in k: v = <optimized out>", "3 in k: v = 2"]);
}

#[test]
fn deleted_arithmetic_is_worked_out_again() {
    let convert = "DW_OP_LLVM_convert, 8, DW_ATE_signed, DW_OP_LLVM_convert, 32, DW_ATE_signed";
    for (operand, steps, value) in [
        ("i32 %x", "DW_OP_constu, 3, DW_OP_mul, DW_OP_plus_uconst, 1", "-20"),
        ("i32 %x", "DW_OP_lit1, DW_OP_shra", "-4"),
        ("i32 %x", "DW_OP_constu, 28, DW_OP_shr", "15"),
        ("i8 -3", convert, "-3"),
        ("!DIArgList(i32 100, i32 %x)", "DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_minus", "107"),
        ("i32 %x", "DW_OP_LLVM_entry_value, 1", "<optimized out>"),
        ("i32 %x", "DW_OP_plus", "<optimized out>"),
    ] {
        let body = format!("#dbg_value({operand}, !6, !DIExpression({steps}, DW_OP_stack_value), !11)\nstop 2");
        assert_stops(&module(&body, ""), -7, &[&format!("2 in k: v = {value}")]);
    }
}

#[test]
fn a_variable_can_be_in_pieces() {
    let body = "#dbg_value(i32 %x, !7, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !11)\nstop 2
                #dbg_value(i32 8, !7, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !11)\nstop 3
                #dbg_value({i32, i32} {i32 1, i32 2}, !7, !DIExpression(), !11)\nstop 4";
    let shown = [
        "2 in k: pair = {a = <optimized out>, b = 5}",
        "3 in k: pair = {a = 8, b = 5}",
        "4 in k: pair = {a = 1, b = 2}",
    ];
    assert_stops(&module(body, ""), 5, &shown);
}

#[test]
fn an_assignment_is_in_memory_while_its_store_is_left() {
    let assign = |value, id| {
        format!(
            "#dbg_assign(i32 {value}, !7, !DIExpression(DW_OP_LLVM_fragment, 0, 32), {id}, ptr %p, !DIExpression(), !11)"
        )
    };
    let body = format!(
        "%p = alloca i64, !DIAssignID !20\n#dbg_assign(i1 poison, !7, !DIExpression(), !20, ptr %p, !DIExpression(), !11)
         store i32 1, ptr %p, !DIAssignID !21\n{}\ncall void @fill(ptr %p)\nstop 2\n{}\nstop 3",
        assign(1, "!21"),
        assign(6, "!22")
    );
    let more = "define void @fill(ptr %p) { store <2 x i32> <i32 3, i32 4>, ptr %p  ret void }
                !20 = distinct !DIAssignID()  !21 = distinct !DIAssignID()  !22 = distinct !DIAssignID()";
    assert_stops(
        &module(&body, more),
        0,
        &["2 in k: pair = {a = 3, b = 4}", "3 in k: pair = {a = 6, b = <optimized out>}"],
    );
}

#[test]
fn an_address_may_be_in_a_register_or_behind_a_pointer() {
    let body = "%p = alloca ptr\nstore ptr %in, ptr %p\n#dbg_declare(ptr %p, !6, !DIExpression(DW_OP_deref, DW_OP_plus_uconst, 4), !11)
                #dbg_declare(ptr %in, !7, !DIExpression(), !11)\nstop 2";
    assert_stops(&module(body, ""), 5, &["2 in k: v = 6; pair = {a = 5, b = 6}"]);
}

#[test]
fn variables_whose_lifetimes_do_not_overlap_keep_their_own_memory() {
    let body = "%a = alloca i32\n%b = alloca i64\ncall void @llvm.lifetime.start(ptr %a)\nstore i32 %x, ptr %a
                #dbg_declare(ptr %a, !6, !DIExpression(), !11)\ncall void @llvm.lifetime.end(ptr %a)
                call void @llvm.lifetime.start(ptr %b)\nstore volatile i64 -1, ptr %b\nstop 2";
    assert_stops(&module(body, ""), 5, &["2 in k: v = 5"]);
}

#[test]
fn globals_have_the_address_class_of_their_space() {
    let mut more = "!4 = !{!20, !21, !23, !24, !25, !26}\n".to_string();
    for (space, name, value) in
        [(0, "generic", "10"), (1, "global", "11"), (3, "shared", "undef"), (4, "constant", "14")]
    {
        more += &format!(
            "@{name} = addrspace({space}) global i32 {value}, !dbg !2{space}
             !2{space} = !DIGlobalVariableExpression(var: !DIGlobalVariable(name: \"{name}\", type: !3), expr: !DIExpression())\n"
        );
    }
    more += r#"!25 = !DIGlobalVariableExpression(var: !DIGlobalVariable(name: "gone", type: !3))
               !26 = !DIGlobalVariableExpression(var: !DIGlobalVariable(name: "folded", type: !3),
                                                 expr: !DIExpression(DW_OP_consts, 18446744073709551614, DW_OP_stack_value))"#;
    let ir = module("store i32 %x, ptr addrspace(3) @shared\nstop 2", &more);
    assert_stops(&ir, 5, &["2 in k: generic = 10; global = 11; shared = 5; constant = 14; folded = -2"]);
}

#[test]
fn each_call_that_we_inline_has_its_own_scope() {
    let more = r#"define internal i32 @twice(i32 %n) alwaysinline !dbg !20 {
                    #dbg_value(i32 %n, !21, !DIExpression(), !22)
                    %r = shl i32 %n, 1, !dbg !22
                    ret i32 %r, !dbg !22
                  }
                  !20 = distinct !DISubprogram(name: "twice", file: !1, line: 8, unit: !0, spFlags: DISPFlagDefinition)
                  !21 = !DILocalVariable(name: "n", arg: 1, scope: !20, type: !3)
                  !22 = !DILocation(line: 9, scope: !20)"#;
    let body = "%y = call i32 @twice(i32 %x), !dbg !11\n#dbg_value(i32 %y, !6, !DIExpression(), !11)\nstop 2
                %z = call i32 @twice(i32 %y)\nstore i32 %z, ptr %out, !dbg !13";
    assert_stops(
        &module(body, more),
        5,
        &["9 in twice: n = 5", "2 in k: v = 10", "9 in twice: n = 10", "3 in k: v = 10"],
    );
}

#[test]
fn a_line_with_only_a_jump_or_a_repeated_sum_can_be_stopped_at() {
    let body = "%a = add i32 %x, 1, !dbg !12\n%b = add i32 %x, 1, !dbg !13\nbr label %next, !dbg !14
                next:\n%c = mul i32 %a, %b, !dbg !15\nstore i32 %c, ptr %out";
    assert_stops(&module(body, ""), 5, &["2 in k", "3 in k", "4 in k", "5 in k"]);
}

#[test]
fn only_unoptimized_code_of_a_full_unit_is_described() {
    let records = "%p = alloca i32\nstore i32 %x, ptr %p\n#dbg_declare(ptr %p, !6, !DIExpression(), !11)
                   call void @llvm.dbg.value(metadata ptr addrspacecast (ptr addrspace(3) @s to ptr), metadata !7, metadata !DIExpression()), !dbg !11";
    let rest = "\n%y = load i32, ptr %p, !dbg !12\nstore i32 %y, ptr %out, !dbg !13";
    let more = "@s = addrspace(3) global i32 undef";
    let (ir, bare) = (
        module(&[records, rest].concat(), more),
        module(&["%p = alloca i32\nstore i32 %x, ptr %p", rest].concat(), more),
    );
    assert_has(&compile("sm_80 -O0", &ir), &[".target sm_80, debug", ".section .debug_abbrev", ".section .debug_info"]);
    for (target, kind) in [("sm_80", "FullDebug"), ("sm_80 -O1", "FullDebug"), ("sm_80 -O0", "LineTablesOnly")] {
        let ptx = compile(target, ir.replace("FullDebug", kind));
        assert_eq!(ptx, compile(target, bare.replace("FullDebug", "NoDebug")));
        assert_has(&ptx, &[".target sm_80 .address_size", ".loc 1 3 0"]);
        assert_lacks(&ptx, ".section");
    }
}

#[test]
fn each_input_is_a_unit_and_a_library_is_one_if_it_is_used() {
    let library =
        module("#dbg_value(i32 %x, !6, !DIExpression(), !11)\nstop 3", "").replace("ptx_kernel void @k", "void @f");
    let (program, options) =
        (module("call void @f(ptr %in, ptr %out), !dbg !12", "declare void @f(ptr, ptr)"), options("sm_80 -O0"));
    let start = Compilation::new(&options).input("a.ll", program.as_bytes());
    for both in [start.clone().input("b.ll", library.as_bytes()), start.clone().library("b.ll", library.as_bytes())] {
        let ptx = both.to_ptx().unwrap();
        assert_eq!(ptx.matches(".b32 .debug_line").count(), 2);
        let module = Module::parse_with_breakpoints(&ptx, &["k.c:3".parse().unwrap()]).unwrap();
        let mut device = Device::new(&module);
        device.run("k", &Launch::linear(1, 1), &words([6]), 4).unwrap();
        assert_has(&device.take_printed(), &["v = 6"]);
    }
    let unused = library.replace("@f", "@g");
    assert_eq!(start.clone().library("b.ll", unused.as_bytes()).to_ptx().unwrap(), start.to_ptx().unwrap());
}

#[test]
fn names_stay_text() {
    let ir = module("#dbg_value(i32 %x, !6, !DIExpression(), !11)\nstop 2", "");
    let ir = ir.replace(r#"name: "v""#, r#"name: "\22}\0D.entry é\00""#).replace("/src", r"/\22\0A}");
    assert_stops(&ir, 5, &["2 in k: \"}\r.entry é\\0 = 5"]);
    let ptx = compile("sm_80 -O0", ir);
    assert!(ptx.is_ascii() && ptx.matches(".entry").count() == 1, "{ptx}");
}

#[test]
fn cyclic_or_malformed_metadata_is_a_located_error() {
    let variable = |fields: &str| format!("!20 = !DILocalVariable(name: \"w\", {fields})\n");
    let of_type = |node: &str| variable("scope: !2, type: !21") + "!21 = " + node;
    let holding =
        |element: &str| of_type("!DICompositeType(tag: DW_TAG_structure_type, elements: !{!22})\n!22 = ") + element;
    for (more, node, message) in [
        (
            of_type("!DIDerivedType(tag: DW_TAG_typedef, baseType: !21)"),
            "!21",
            "this node is defined in terms of itself",
        ),
        (
            of_type("!DIDerivedType(tag: DW_TAG_restrict_type, baseType: !21)"),
            "!21",
            "this node is defined in terms of itself",
        ),
        (
            of_type("!DICompositeType(tag: DW_TAG_union_type, scope: !22)\n!22 = !DINamespace(scope: !22)"),
            "!22",
            "this scope lies within itself",
        ),
        (
            holding("!DICompositeType(tag: DW_TAG_structure_type, scope: !21)").replace("!{!22}", "!3"),
            "!3",
            "is used where a list is needed",
        ),
        (holding("!DIFile()"), "!22", "this `DIFile` is used where a declaration is needed"),
        (
            holding("!DICompositeType(tag: DW_TAG_variant_part, elements: !{!22})"),
            "!22",
            "is used where a member is needed",
        ),
        (
            of_type(
                "!DICompositeType(tag: DW_TAG_class_type, templateParams: !{!22})\n!22 = !DITemplateValueParameter(tag: DW_TAG_GNU_template_parameter_pack, value: !{!22})",
            ),
            "!22",
            "this node holds itself",
        ),
        (of_type("!DILocation(scope: !2)"), "!21", "this `DILocation` is used where a type is needed"),
        (of_type("!DIDerivedType(tag: DW_TAG_compile_unit)"), "!21", "is used where a type is needed"),
        (of_type("!DIBasicType(encoding: DW_ATE_nonsense)"), "!21", "`DW_ATE_nonsense` is not a keyword"),
        (of_type("!DIBasicType(name: 7)"), "!21", "the `name` of this `DIBasicType` must be a string"),
        (variable("scope: !2, line: !3"), "!20", "the `line` of this `DILocalVariable` must be a number"),
        (variable("type: !3"), "!20", "the `scope` of this `DILocalVariable` must be a node"),
        (variable("scope: !3"), "!3", "is used where a subprogram or a block is needed"),
        (variable("scope: !21") + "!21 = !DILexicalBlockFile(scope: !21)", "!21", "this scope lies within itself"),
        (variable("scope: !2, line: 1, file: !3"), "!3", "is used where a `DIFile` is needed"),
        ("!20 = !{}".into(), "!20", "this list is used where a `DILocalVariable` is needed"),
    ] {
        assert_fails_at(&module("#dbg_value(i32 %x, !20, !DIExpression(), !11)\nstop 2", &more), node, message);
    }
    for (more, node, message) in [
        ("!20 = !DILocation(scope: !2, inlinedAt: !20)", "!20", "this location is inlined at itself"),
        ("!20 = !DILocation(scope: !21)\n!21 = !DILexicalBlock(scope: !21)", "!21", "this scope lies within itself"),
        ("!20 = !DILocation(scope: !3)", "!3", "is used where a subprogram or a block is needed"),
        ("!20 = !DIFile()", "!20", "is used where a `DILocation` is needed"),
    ] {
        assert_fails_at(&module("store i32 0, ptr %out, !dbg !20", more), node, message);
    }
    for (steps, message) in
        [("DW_OP_plus_uconst", "lacks a number"), ("DW_OP_LLVM_fragment, 8, 0", "this fragment is empty")]
    {
        assert_fails_at(
            &module("#dbg_value(i32 %x, !6, !20, !11)", &format!("!20 = !DIExpression({steps})")),
            "!20",
            message,
        );
    }
}

#[track_caller]
fn assert_fails_at(ir: &str, node: &str, message: &str) {
    let error = Compilation::new(&options("sm_80 -O0")).input("in.ll", ir.as_bytes()).to_ptx().expect_err(message);
    let line = &error.location.as_ref().expect(message).excerpt;
    assert!(error.message.contains(message) && line.starts_with(&format!("{node} =")), "{error}");
    // Optimized code has no use for any of it but the locations.
    assert!(message.contains("itself") || !ir.contains("#dbg") || try_compile("sm_80", ir).is_ok());
}

#[test]
fn long_chains_of_types_and_scopes_take_no_stack() {
    const LENGTH: usize = 20_000;
    let shapes = testkit::shapes::ALL.iter().filter(|shape| ["debug-variables", "debug-types"].contains(&shape.name));
    let namespaces: String = (100..100 + LENGTH).map(|n| format!("!{n} = !DINamespace(scope: !{})\n", n + 1)).collect();
    let innermost = "!20 = !DILocalVariable(scope: !2, type: !DICompositeType(tag: DW_TAG_union_type, scope: !100))";
    let more = format!("{innermost}\n{namespaces}!{} = !DINamespace()", 100 + LENGTH);
    for ir in shapes
        .map(|shape| (shape.generate)(LENGTH))
        .chain([module("#dbg_value(i32 0, !20, !DIExpression(), !11)", &more)])
    {
        let thread = std::thread::Builder::new().stack_size(512 << 10).spawn(|| compile("sm_80 -O0", ir));
        let ptx = thread.unwrap().join().unwrap();
        assert!(ptx.split_once(".section\t.debug_info").is_some_and(|(_, entries)| entries.len() > 2 * LENGTH));
    }
}

#[test]
fn a_list_that_many_types_share_cannot_take_all_memory() {
    let (count, member) = (3000, "!DIDerivedType(tag: DW_TAG_member, name: \"m\", baseType: !3)");
    let mut more = format!(
        "!20 = !DILocalVariable(scope: !2, type: !100)\n!21 = !{{{}}}\n!22 = {member}\n",
        vec!["!22"; count].join(", ")
    );
    for n in 100..100 + count {
        more += &format!(
            "!{n} = !DICompositeType(tag: DW_TAG_structure_type, elements: !21, vtableHolder: !{})\n",
            (n + 1).min(99 + count)
        );
    }
    let error = try_compile("sm_80 -O0", module("#dbg_value(i32 %x, !20, !DIExpression(), !11)", &more)).unwrap_err();
    assert_has(&error, &["in.ll:", "the debug information is too large"]);
}

#[test]
fn the_output_does_not_depend_on_threads() {
    let body = "#dbg_value(i32 %x, !6, !DIExpression(), !11)\nstop 2\n".repeat(400);
    let copy = |n| module(&body, "").split("\n}\n").next().unwrap().replace("@k", &format!("@k{n}")) + "\n}\n";
    let (ir, mut options) = (module(&body, &(0..6).map(copy).collect::<String>()), options("sm_80 -O0"));
    let [one, four] = [1, 4].map(|threads| {
        options.threads = threads;
        Compilation::new(&options).input("in.ll", ir.as_bytes()).to_ptx().unwrap()
    });
    assert!(one == four);
    assert_eq!(stops("sm_80 -O0", &ir, 3), ["2 in k: v = 3"]);
}
