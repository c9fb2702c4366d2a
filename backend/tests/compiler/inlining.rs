//! Inlining keeps a program's meaning, and is bounded.

use std::fmt::Write;

use crate::compile;
use crate::linking::{CALLS_F, adds, functions, kernel, link, run};

#[test]
fn inlined_control_flow_keeps_its_meaning() {
    let ir = kernel(
        "br label %loop
        loop:
          %n = phi i32 [ %x, %0 ], [ %twice, %loop ]
          %steps = phi i32 [ 0, %0 ], [ %r, %loop ]
          %once = call i32 @step(i32 %n)
          %twice = call i32 @step(i32 %once)
          %r = add i32 %steps, 2
          %more = icmp ugt i32 %twice, 2
          br i1 %more, label %loop, label %done
        done:",
    ) + "define internal i32 @step(i32 %n) alwaysinline {
          switch i32 %n, label %parity [ i32 0, label %never ]
        never:
          %nothing = call i32 @stop()
          ret i32 %nothing
        parity:
          %odd = trunc i32 %n to i1
          br i1 %odd, label %up, label %down
        up:
          %pair = call {i32, i1} @triple(i32 %n)
          %tripled = extractvalue {i32, i1} %pair, 0
          %next = add i32 %tripled, 1
          ret i32 %next
        down:
          %half = call i32 asm \"shr.u32 $0, $1, 1;\", \"=r,r\"(i32 %n)
          ret i32 %half
        }
        define internal {i32, i1} @triple(i32 %n) alwaysinline {
          %pair = call {i32, i1} @llvm.umul.with.overflow.i32(i32 %n, i32 3)
          ret {i32, i1} %pair
        }
        define internal i32 @stop() alwaysinline { call void @llvm.trap()  unreachable }";
    let ptx = compile("sm_80", &ir);
    assert_eq!((run(&ptx, 27), functions(&ptx)), (110, 1));
}

#[test]
fn an_inlined_callee_changes_only_its_own_copy() {
    let ir = kernel(
        "%array = alloca [40 x i32]
        %at = getelementptr i32, ptr %array, i32 %x
        store i32 7, ptr %at
        %a = call i32 @bump(ptr byval([40 x i32]) %array, i32 %x)
        %b = call i32 @bump(ptr byval([40 x i32]) %array, i32 %x)
        %r = mul i32 %a, %b",
    ) + "define internal i32 @bump(ptr byval([40 x i32]) %array, i32 %x) alwaysinline {
          %own = alloca [40 x i32]
          %at = getelementptr i32, ptr %array, i32 %x
          %own_at = getelementptr i32, ptr %own, i32 %x
          %old = load i32, ptr %at
          %new = add i32 %old, 1
          store volatile i32 %new, ptr %at
          store volatile i32 %new, ptr %own_at
          %y = load volatile i32, ptr %own_at
          ret i32 %y
        }";
    let ptx = compile("sm_80", &ir);
    assert_eq!((run(&ptx, 39), functions(&ptx), ptx.matches(".local .align").count()), (64, 1, 3));
}

#[test]
fn a_callee_keeps_its_float_mode_and_a_library_takes_its_callers() {
    let doubles = "define i32 @f(i32 %x) alwaysinline {
        %a = bitcast i32 %x to float  %b = fadd float %a, %a  %y = bitcast float %b to i32  ret i32 %y }";
    let flushing =
        kernel(CALLS_F).replace("%p) {", "%p) \"denormal-fp-math-f32\"=\"preserve-sign\" {") + "declare i32 @f(i32)";
    assert_eq!(run(&link(&[&flushing, doubles], "").unwrap(), 1), 2);
    assert_eq!(run(&link(&[&flushing], doubles).unwrap(), 1), 0);
}

#[test]
fn recursion_and_growing_stacks_stay_calls() {
    let ir = kernel("%y = call i32 @sum(i32 %x)\n%r = call i32 @grow(i32 %y)")
        + "define internal i32 @sum(i32 %x) alwaysinline {
          %done = icmp eq i32 %x, 0
          br i1 %done, label %zero, label %more
        zero:
          ret i32 0
        more:
          %less = sub i32 %x, 1
          %rest = call i32 @sum(i32 %less)
          %all = add i32 %rest, %x
          ret i32 %all
        }
        define internal i32 @grow(i32 %x) alwaysinline {
          %room = alloca i32, i32 %x
          store volatile i32 %x, ptr %room
          ret i32 %x
        }";
    let ptx = compile("sm_80", &ir);
    assert_eq!((run(&ptx, 4), functions(&ptx)), (10, 3));
}

/// `@f` adds `calls` to the power of `levels`.
fn tower(levels: usize, calls: usize) -> String {
    let mut ir = kernel(&format!("%r = call i32 @f{levels}(i32 %x)"))
        + &adds("internal", "f0", 1).replace('{', "alwaysinline {");
    for level in 1..=levels {
        writeln!(ir, "define internal i32 @f{level}(i32 %x0) alwaysinline {{").unwrap();
        (0..calls).for_each(|n| writeln!(ir, "%x{} = call i32 @f{}(i32 %x{n})", n + 1, level - 1).unwrap());
        writeln!(ir, "ret i32 %x{calls} }}").unwrap();
    }
    ir
}

#[test]
fn growth_and_depth_are_bounded() {
    assert_eq!(run(&compile("sm_80", tower(16, 2)), 0), 1 << 16);
    assert!(compile("sm_80", tower(64, 2)).len() < 1 << 20);
    assert_eq!(run(&compile("sm_80", tower(50_000, 1)), 0), 1);
}

#[test]
fn the_budget_is_the_modules_and_not_each_callers() {
    let size = |callers: usize| {
        let caller = |n| format!("define i32 @g{n}(i32 %x) {{\n%r = call i32 @f12(i32 %x)\nret i32 %r\n}}\n");
        let squares = tower(12, 2).replace("add i32 %x, 1", "mul i32 %x, %x");
        compile("sm_80", squares + &(0..callers).map(caller).collect::<String>()).len()
    };
    let (few, many) = (size(10), size(1000));
    assert!(few > 4096 * 20 && many < few + 1000 * 10_000, "{few} and {many}");
}
