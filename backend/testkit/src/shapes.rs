//! Modules that grow in one direction each, to show that a compiler's time and memory are linear.

use std::fmt::Write;

pub struct Shape {
    pub name: &'static str,
    /// A module with about this many of the thing that it is named for.
    pub generate: fn(usize) -> String,
}

pub const ALL: [Shape; 22] = [
    Shape { name: "functions", generate: functions },
    Shape { name: "one-block", generate: one_block },
    Shape { name: "blocks", generate: blocks },
    Shape { name: "loop-nest", generate: loop_nest },
    Shape { name: "switch", generate: switch },
    Shape { name: "phis", generate: phis },
    Shape { name: "allocas", generate: allocas },
    Shape { name: "branching-allocas", generate: branching_allocas },
    Shape { name: "expansions", generate: expansions },
    Shape { name: "linked-globals", generate: linked_globals },
    Shape { name: "initializer", generate: initializer },
    Shape { name: "debug-info", generate: debug_info },
    Shape { name: "debug-variables", generate: debug_variables },
    Shape { name: "debug-types", generate: debug_types },
    Shape { name: "wrappers", generate: wrappers },
    Shape { name: "flags", generate: flags },
    Shape { name: "counted-loops", generate: counted_loops },
    Shape { name: "range-checks", generate: range_checks },
    Shape { name: "nested-ifs", generate: nested_ifs },
    Shape { name: "irreducible-loops", generate: irreducible_loops },
    Shape { name: "strided-loops", generate: strided_loops },
    Shape { name: "late-uses", generate: late_uses },
];

fn repeat(numbers: impl Iterator<Item = usize>, text: impl Fn(usize) -> String) -> String {
    numbers.map(text).collect()
}

fn kernel(body: &str) -> String {
    format!("define ptx_kernel void @k(ptr %p, i32 %x) {{\nentry:\n{body}\nret void\n}}\n")
}

fn functions(count: usize) -> String {
    let link = |n| {
        format!(
            "define internal i32 @f{n}(i32 %x) {{\n%y = call i32 @f{}(i32 %x)\n%z = xor i32 %y, {n}\nret i32 %z\n}}\n",
            n + 1
        )
    };
    repeat(0..count, link) + &format!("declare i32 @f{count}(i32)\n") + &kernel("call i32 @f0(i32 %x)")
}

fn one_block(count: usize) -> String {
    let step = |n| {
        format!(
            "%at{n} = getelementptr i32, ptr %p, i64 {n}\n%v{n} = load i32, ptr %at{n}\n%s{} = mul i32 %s{n}, %v{n}\nstore i32 %s{n}, ptr %at{n}\n",
            n + 1
        )
    };
    kernel(&format!("%s0 = add i32 %x, 1\n{}", repeat(0..count, step)))
}

fn blocks(count: usize) -> String {
    let diamond = |n| {
        format!(
            "j{n}:\n%c{n} = icmp eq i32 %x, {n}\nbr i1 %c{n}, label %t{n}, label %j{0}\nt{n}:\nstore i32 {n}, ptr %p\nbr i1 %c0, label %j{0}, label %j{count}\n",
            n + 1
        )
    };
    kernel(&format!("br label %j0\n{}j{count}:", repeat(0..count, diamond)))
}

fn loop_nest(depth: usize) -> String {
    let enter = |n| {
        format!(
            "h{n}:\n%q{n} = phi ptr [ %q{0}, %h{0} ], [ %r{n}, %l{n} ]\nstore volatile i8 0, ptr %q{n}\nbr label %{1}\n",
            n - 1,
            if n == depth { format!("l{n}") } else { format!("h{}", n + 1) }
        )
    };
    let leave = |n| {
        format!(
            "l{n}:\n%r{n} = getelementptr i8, ptr %q{n}, i64 1\n%m{n} = load i1, ptr %r{n}\nbr i1 %m{n}, label %h{n}, label %l{}\n",
            n - 1
        )
    };
    let (heads, latches) = (repeat(1..=depth, enter), repeat((1..=depth).rev(), leave));
    kernel(&format!("br label %h0\nh0:\n%q0 = getelementptr i8, ptr %p, i32 %x\nbr label %h1\n{heads}{latches}l0:"))
}

fn switch(count: usize) -> String {
    let cases = repeat(0..count, |n| format!("i32 {}, label %c{n}\n", 3 * n));
    let arms = repeat(0..count, |n| format!("c{n}:\n%v{n} = xor i32 %x, {n}\nbr label %join\n"));
    let incoming = repeat(0..count, |n| format!(", [ %v{n}, %c{n} ]"));
    kernel(&format!(
        "switch i32 %x, label %join [\n{cases}]\n{arms}join:\n%v = phi i32 [ 0, %entry ]{incoming}\nstore i32 %v, ptr %p"
    ))
}

fn phis(count: usize) -> String {
    let rotating =
        repeat(0..count, |n| format!("%v{n} = phi i32 [ {n}, %entry ], [ %v{}, %again ]\n", (n + 1) % count));
    kernel(&format!(
        "br label %again\nagain:\n{rotating}store i32 %v0, ptr %p\n%more = load volatile i1, ptr %p\nbr i1 %more, label %again, label %done\ndone:"
    ))
}

fn allocas(count: usize) -> String {
    let uses = |n| {
        let escape = if n % 2 == 0 { "" } else { "volatile " };
        format!(
            "call void @llvm.lifetime.start(ptr %a{n})\nstore {escape}i32 %x, ptr %a{n}\n%v{n} = load i32, ptr %a{n}\nstore i32 %v{n}, ptr %p\n"
        )
    };
    kernel(&(repeat(0..count, |n| format!("%a{n} = alloca i32\n")) + &repeat(0..count, uses)))
}

/// As unoptimized code has them: each variable is set under a condition, and read at the end.
fn branching_allocas(count: usize) -> String {
    let set = |n| {
        format!(
            "store i32 0, ptr %a{n}\n%c{n} = icmp eq i32 %x, {n}\nbr i1 %c{n}, label %t{n}, label %j{n}\nt{n}:\nstore i32 %x, ptr %a{n}\nbr label %j{n}\nj{n}:\n"
        )
    };
    let read = |n| format!("%v{n} = load i32, ptr %a{n}\nstore volatile i32 %v{n}, ptr %p\n");
    kernel(
        &[repeat(0..count, |n| format!("%a{n} = alloca i32\n")), repeat(0..count, set), repeat(0..count, read)]
            .concat(),
    )
}

/// Each becomes a loop.
fn expansions(count: usize) -> String {
    kernel(&repeat(0..count, |n| format!("atomicrmw nand ptr %p, i32 {n} monotonic\n")))
}

fn linked_globals(count: usize) -> String {
    repeat(0..count, |n| format!("@g{n} = global ptr @g{}\n", (n + 1) % count))
}

/// A kibibyte for each.
fn initializer(count: usize) -> String {
    let mut text = format!("@table = constant [{} x i64] [i64 1", 128 * count);
    (1..128 * count).for_each(|n| _ = write!(text, ", i64 {}", n % 1000));
    text + "]\n"
}

fn debug_info(count: usize) -> String {
    let stores = repeat(0..count, |n| {
        format!("#dbg_value(i32 %x, !1, !DIExpression(), !{0})\nstore volatile i32 %x, ptr %p, !dbg !{0}\n", 2 * n + 3)
    });
    let nodes = |n: usize| {
        let (scope, location, caller) = (
            2 * n + 2,
            2 * n + 3,
            if n.is_multiple_of(8) { String::new() } else { format!(", inlinedAt: !{}", 2 * n + 1) },
        );
        format!(
            "!{scope} = distinct !DISubprogram(name: \"f{n}\", file: !0, line: {n})\n!{location} = !DILocation(line: {n}, scope: !{scope}{caller})\n"
        )
    };
    kernel(&stores)
        + "!0 = !DIFile(filename: \"k.cu\", directory: \"\")\n!1 = !DILocalVariable(name: \"x\")\n"
        + &repeat(0..count, nodes)
}

/// A kernel whose variables are described at `-O0`. Its subprogram is `!2`, and `!3` is a type.
fn described(body: &str, nodes: &str) -> String {
    kernel(body).replacen(" {", " !dbg !2 {", 1)
        + "!llvm.dbg.cu = !{!0}\n!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)\n\
           !1 = !DIFile(filename: \"k.cu\", directory: \"\")\n!2 = distinct !DISubprogram(name: \"k\", file: !1, unit: !0)\n\
           !3 = !DIBasicType(name: \"int\", size: 32, encoding: DW_ATE_signed)\n"
        + nodes
}

/// Each has a block in that of the one before, and loses its value there.
fn debug_variables(count: usize) -> String {
    let step = |n: usize| {
        let [variable, location] = [3 * n + 5, 3 * n + 6];
        format!(
            "#dbg_value(i32 %x, !{variable}, !DIExpression(), !{location})\nstore volatile i32 {n}, ptr %p, !dbg !{location}\n\
             %c{n} = icmp eq i32 %x, {n}\nbr i1 %c{n}, label %lost{n}, label %next{n}\n\
             lost{n}:\n#dbg_value(i32 poison, !{variable}, !DIExpression(), !{location})\nbr label %next{n}\nnext{n}:\n"
        )
    };
    let nodes = |n: usize| {
        let [block, variable, location, outer] = [3 * n + 4, 3 * n + 5, 3 * n + 6, if n == 0 { 2 } else { 3 * n + 1 }];
        format!(
            "!{block} = distinct !DILexicalBlock(scope: !{outer}, file: !1)\n\
             !{variable} = !DILocalVariable(name: \"v{n}\", scope: !{block}, file: !1, line: {n}, type: !3)\n\
             !{location} = !DILocation(line: {n}, scope: !{block})\n"
        )
    };
    described(&repeat(0..count, step), &repeat(0..count, nodes))
}

/// Each structure points to the next, and the last to the first.
fn debug_types(count: usize) -> String {
    let stores = repeat(0..count, |n| format!("store volatile i32 {n}, ptr %p, !dbg !5\n"));
    let nodes = |n: usize| {
        let [own, member, pointer, next] = [3 * n + 6, 3 * n + 7, 3 * n + 8, 3 * ((n + 1) % count) + 6];
        format!(
            "!{own} = !DICompositeType(tag: DW_TAG_structure_type, name: \"s{n}\", size: 64, elements: !{{!{member}}})\n\
             !{member} = !DIDerivedType(tag: DW_TAG_member, name: \"next\", scope: !{own}, baseType: !{pointer}, size: 64)\n\
             !{pointer} = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !{next}, size: 64)\n"
        )
    };
    let own = "!4 = !DILocalVariable(name: \"first\", scope: !2, type: !6)\n!5 = !DILocation(line: 1, scope: !2)\n";
    described(
        &format!("#dbg_declare(ptr %p, !4, !DIExpression(), !5)\n{stores}"),
        &(own.to_string() + &repeat(0..count, nodes)),
    )
}

/// A call of a function of the module makes the optimizer take it as unoptimized.
fn raw_kernel(body: &str) -> String {
    "define internal void @idle() {\nret void\n}\n".to_owned()
        + &kernel(&format!("call void @idle()\nbr label %b0\n{body}"))
}

/// For `inline` and `forward-loads`.
fn wrappers(count: usize) -> String {
    let link = |n| {
        format!(
            "define internal void @f{n}(ptr %p) {{\n%x = load i32, ptr %p\n%y = add i32 %x, {n}\nstore i32 %y, ptr %p\ncall void @f{}(ptr %p)\nret void\n}}\n",
            n + 1
        )
    };
    repeat(0..count, link) + &format!("declare void @f{count}(ptr)\n") + &kernel("call void @f0(ptr %p)")
}

/// For `thread-jumps` and `simplify-cfg`.
fn flags(count: usize) -> String {
    let test = |n| {
        format!(
            "b{n}:\n%c{n} = load volatile i1, ptr %p\nbr i1 %c{n}, label %t{n}, label %j{n}\nt{n}:\nbr label %j{n}\n\
             j{n}:\n%f{n} = phi i1 [true, %t{n}], [false, %b{n}]\nbr i1 %f{n}, label %b{}, label %b{count}\n",
            n + 1
        )
    };
    raw_kernel(&format!("{}b{count}:", repeat(0..count, test)))
}

/// For `unroll`, `rotate-loops` and `merge-counters`. Every other loop has a constant bound.
fn counted_loops(count: usize) -> String {
    let one = |n| {
        format!(
            "b{n}:\nbr label %h{n}\nh{n}:\n%i{n} = phi i32 [0, %b{n}], [%k{n}, %l{n}]\n%j{n} = phi i32 [1, %b{n}], [%m{n}, %l{n}]\n\
             %c{n} = icmp slt i32 %i{n}, {}\nbr i1 %c{n}, label %l{n}, label %b{}\n\
             l{n}:\nstore volatile i32 %j{n}, ptr %p\n%k{n} = add i32 %i{n}, 1\n%m{n} = add i32 %j{n}, 1\nbr label %h{n}\n",
            ["3", "%x"][n % 2],
            n + 1
        )
    };
    raw_kernel(&format!("{}b{count}:", repeat(0..count, one)))
}

/// For `ranges`.
fn range_checks(count: usize) -> String {
    let check = |n| {
        format!(
            "b{n}:\nstore volatile i32 {n}, ptr %p\n%c{n} = icmp ugt i32 %x, {}\nbr i1 %c{n}, label %b{}, label %b{count}\n",
            n ^ 1,
            n + 1
        )
    };
    raw_kernel(&format!("{}b{count}:", repeat(0..count, check)))
}

/// For `convert-ifs`.
fn nested_ifs(depth: usize) -> String {
    let enter = |n| {
        format!(
            "b{n}:\n%v{n} = mul i32 %x, {n}\n%c{n} = icmp sgt i32 %v{n}, 7\nbr i1 %c{n}, label %b{}, label %j{n}\n",
            n + 1
        )
    };
    let leave = |n: usize| {
        format!(
            "j{n}:\n%r{n} = phi i32 [%v{n}, %b{n}], [%s{0}, %j{0}]\n%s{n} = xor i32 %r{n}, %x\nbr label %j{1}\n",
            n + 1,
            n - 1
        )
    };
    raw_kernel(&format!(
        "b0:\nbr label %b1\n{}b{2}:\nbr label %j{2}\nj{2}:\n%s{2} = add i32 %x, 1\nbr label %j{depth}\n{}j0:\nstore i32 %s1, ptr %p",
        repeat(1..=depth, enter),
        repeat((1..=depth).rev(), leave),
        depth + 1
    ))
}

/// For the analyses that take a loop to have one header.
fn irreducible_loops(count: usize) -> String {
    let one = |n| {
        format!(
            "b{n}:\n%c{n} = load volatile i1, ptr %p\nbr i1 %c{n}, label %u{n}, label %v{n}\nu{n}:\nstore volatile i32 {n}, ptr %p\nbr label %v{n}\n\
             v{n}:\n%d{n} = load volatile i1, ptr %p\nbr i1 %d{n}, label %u{n}, label %b{}\n",
            n + 1
        )
    };
    raw_kernel(&format!("{}b{count}:", repeat(0..count, one)))
}

/// For `hoist`, `promote-in-loops` and `reduce-strength`.
fn strided_loops(count: usize) -> String {
    let one = |n| {
        format!(
            "b{n}:\nbr label %h{n}\nh{n}:\n%i{n} = phi i64 [0, %b{n}], [%k{n}, %h{n}]\n%w{n} = sext i32 %x to i64\n%s{n} = mul i64 %w{n}, {}\n\
             %o{n} = mul i64 %i{n}, %s{n}\n%a{n} = getelementptr i8, ptr addrspace(3) @bytes, i64 %o{n}\n\
             %v{n} = load i8, ptr addrspace(3) %a{n}\n%g{n} = getelementptr i8, ptr %p, i64 %o{n}\nstore i8 %v{n}, ptr %g{n}\n\
             store i64 %i{n}, ptr addrspace(3) @last\n%k{n} = add i64 %i{n}, 1\n%c{n} = icmp ne i8 %v{n}, 0\nbr i1 %c{n}, label %h{n}, label %b{}\n",
            2 * n + 3,
            n + 1
        )
    };
    "@bytes = addrspace(3) global [64 x i8] undef\n@last = addrspace(3) global i64 undef\n".to_string()
        + &raw_kernel(&format!("{}b{count}:", repeat(0..count, one)))
}

/// For `sink`. Each value is used at both ends of a chain of branches.
fn late_uses(count: usize) -> String {
    let define = |n| format!("%v{n} = mul i32 %x, {}\n", 2 * n + 3);
    let store = |n| format!("store volatile i32 %v{n}, ptr %p\n");
    let test = |n| {
        format!("b{n}:\n{}%c{n} = load volatile i1, ptr %p\nbr i1 %c{n}, label %b{}, label %end\n", store(n), n + 1)
    };
    let [values, tests, stores] = [repeat(0..count, define), repeat(0..count, test), repeat(0..count, store)];
    kernel(&format!("{values}br label %b0\n{tests}b{count}:\n{stores}br label %end\nend:"))
}
