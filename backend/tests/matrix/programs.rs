//! Written programs, for what has no meaning as a function of its operands.

use testkit::reference::{Type, Value};

use crate::kernel::{Job, Kernel};
use crate::tally::Tally;
use crate::targets::{Addresses, Target};
use crate::types::seeded;

/// The operations that only these programs test.
pub const OPERATIONS: [&str; 8] = [
    "addrspacecast",
    "fence",
    "llvm.stacksave",
    "llvm.stackrestore",
    "llvm.trap",
    "llvm.debugtrap",
    "llvm.readcyclecounter",
    "llvm.readsteadycounter",
];
const WORD: Type = Type::int(32);

/// Each gets 5 in `%x0`, and must leave 5 in `%y`.
#[derive(Clone, Copy, Default)]
struct Program {
    globals: &'static str,
    body: &'static str,
    /// The processor and PTX version that it needs, and words of the error without them.
    needs: Option<(u32, u32, &'static str)>,
    trap: Option<&'static str>,
}

fn programs() -> Vec<Program> {
    let program = |body| Program { body, ..Program::default() };
    let shared =
        "@shared = addrspace(3) global [8 x i32] undef\n@hidden = addrspace(1) global <2 x ptr> zeroinitializer";
    let stack = Some((52, 73, "the stack cannot grow"));
    vec![
        program(r#"fence seq_cst  fence syncscope("singlethread") acquire  fence syncscope("block") release  %y = add i32 %x0, 0"#),
        Program {
            globals: "@a = addrspace(3) global [3 x i8] zeroinitializer, align 1
                @b = addrspace(3) global [3 x i32] zeroinitializer, align 4
                @c = addrspace(3) global [3 x i64] zeroinitializer, align 8
                @d = addrspace(3) global [4 x i64] zeroinitializer, align 16",
            ..program(
                "%a = load i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @a, i32 2)
                %b = load i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @b, i32 11)
                %c = load i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @c, i32 23)
                %d = load i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @d, i32 31)
                %ab = or i8 %a, %b  %cd = or i8 %c, %d  %all = or i8 %ab, %cd
                %zero = zext i8 %all to i32  %y = add i32 %x0, %zero",
            )
        },
        Program {
            needs: Some((u32::MAX, 0, "the stack is not in this address space")),
            ..program("%mark = call ptr addrspace(1) @llvm.stacksave.p1()  %y = ptrtoint ptr addrspace(1) %mark to i32")
        },
        program(
            "%five = uitofp i32 %x0 to float  %pair = insertelement <2 x float> splat (float 3.0), float %five, i32 1
            %square = fmul contract <2 x float> %pair, %pair  %less = fadd contract <2 x float> %square, splat (float -20.0)
            %lane = extractelement <2 x float> %less, i32 1  %y = fptoui float %lane to i32",
        ),
        program(
            "%few = sub i32 %x0, 5  %wide = zext i32 %few to i64
            %place = getelementptr i8, ptr %in, i64 %wide
            %y = load i32, ptr %place",
        ),
        program(
            "%cells = alloca [5 x i32]
            call void @llvm.experimental.memset.pattern.p0.i32.i32(ptr align 4 %cells, i32 %x0, i32 %x0, i1 false)
            %last = getelementptr i32, ptr %cells, i32 4
            %y = load i32, ptr %last",
        ),
        program(
            r#"store float 1.0, ptr %out
            %number = uitofp i32 %x0 to float
            %one = atomicrmw fadd ptr %out, float 2.0 monotonic
            %three = atomicrmw fadd ptr %out, float %number release
            %eight = atomicrmw fadd ptr %out, float %number monotonic
            %five = fsub float %eight, %three
            %y = fptoui float %five to i32"#,
        ),
        Program { trap: Some("trap"), ..program("call void @llvm.trap()  %y = add i32 %x0, 0") },
        Program { trap: Some("trap"), ..program("call void @llvm.debugtrap()  %y = add i32 %x0, 0") },
        program(
            "%is_wrong = icmp ne i32 %x0, 5
            br i1 %is_wrong, label %never, label %right
            never: store volatile i32 0, ptr %out  unreachable
            right: %y = add i32 %x0, 0",
        ),
        program(
            "switch i32 %x0, label %other [ i32 2, label %low  i32 3, label %other  i32 5, label %five  i32 6, label %low ]
            low: br label %end
            five: br label %end
            other: br label %end
            end: %y = phi i32 [ 1, %low ], [ 5, %five ], [ 2, %other ]",
        ),
        program(
            "%early = call i64 @llvm.readcyclecounter()
            %late = call i64 @llvm.readcyclecounter()
            %rises = icmp ult i64 %early, %late
            %y = select i1 %rises, i32 5, i32 0",
        ),
        Program {
            needs: Some((30, 32, "no global timer")),
            ..program(
                "%early = call i64 @llvm.readsteadycounter()
                %late = call i64 @llvm.readsteadycounter()
                %rises = icmp ult i64 %early, %late
                %y = select i1 %rises, i32 5, i32 0",
            )
        },
        Program {
            needs: stack,
            ..program(
                "%mark = call ptr @llvm.stacksave.p0()
                %array = alloca i32, i32 %x0
                %last = getelementptr i32, ptr %array, i32 4
                store volatile i32 %x0, ptr %last
                %y = load volatile i32, ptr %last
                call void @llvm.stackrestore.p0(ptr %mark)",
            )
        },
        Program {
            needs: stack,
            trap: Some("local memory"),
            ..program(
                "%mark = call ptr @llvm.stacksave.p0()
                %array = alloca i32, i32 %x0
                store volatile i32 %x0, ptr %array
                call void @llvm.stackrestore.p0(ptr %mark)
                %y = load volatile i32, ptr %array",
            )
        },
        Program {
            globals: shared,
            ..program(
                "%specific = getelementptr i32, ptr addrspace(3) @shared, <2 x i32> <i32 1, i32 5>
                %generic = addrspacecast <2 x ptr addrspace(3)> %specific to <2 x ptr>
                store volatile <2 x ptr> %generic, ptr addrspace(1) @hidden
                %found = load volatile <2 x ptr>, ptr addrspace(1) @hidden
                %back = addrspacecast <2 x ptr> %found to <2 x ptr addrspace(3)>
                %second = extractelement <2 x ptr addrspace(3)> %back, i32 1
                store volatile i32 %x0, ptr addrspace(3) %second
                %same = getelementptr i32, ptr addrspace(3) @shared, i32 %x0
                %y = load volatile i32, ptr addrspace(3) %same",
            )
        },
        Program {
            globals: shared,
            needs: Some((90, 78, "sm_90")),
            ..program(
                "%own = getelementptr i32, ptr addrspace(3) @shared, i32 %x0
                %in_cluster = addrspacecast ptr addrspace(3) %own to ptr addrspace(7)
                store volatile i32 %x0, ptr addrspace(7) %in_cluster
                %y = load volatile i32, ptr addrspace(3) %own",
            )
        },
        Program {
            needs: Some((u32::MAX, 0, "no window")),
            ..program("%tensor = addrspacecast ptr %in to ptr addrspace(6)  %y = ptrtoint ptr addrspace(6) %tensor to i32")
        },
        Program {
            needs: Some((70, 83, "no 128-bit registers")),
            ..program(
                r#"%low = zext i32 %x0 to i128
                %high = shl i128 %low, 70
                %moved = call i128 asm "mov.b128 $0, $1;", "=q,q"(i128 %high)
                %down = lshr i128 %moved, 70
                %y = trunc i128 %down to i32"#,
            )
        },
        // A tied operand that is needed again is copied.
        Program {
            needs: Some((70, 83, "no 128-bit registers")),
            ..program(
                r#"%low = zext i32 %x0 to i64
                %wide = call i128 asm "mov.b128 $0, $1;", "=q,q"(i64 %low)
                %moved = call i128 asm "mov.b128 $0, $2;", "=q,0,q"(i128 %wide, i128 %wide)
                %y = trunc i128 %moved to i32"#,
            )
        },
        // The high halves of 5 * -13108 and of 5 * 52428 are -2 and 3.
        program(
            "%five = trunc i32 %x0 to i16
            %signed = call i16 @llvm.nvvm.mulhi.s(i16 %five, i16 -13108)
            %unsigned = call i16 @llvm.nvvm.mulhi.us(i16 %five, i16 -13108)
            %difference = sub i16 %unsigned, %signed
            %y = zext i16 %difference to i32",
        ),
        // A ring of three, with addresses of members and of a function.
        Program {
            globals: "%node = type { i8, ptr, [2 x i32], ptr }
                @a = addrspace(1) global %node { i8 1, ptr addrspacecast (ptr addrspace(4) @b to ptr), [2 x i32] [i32 9, i32 3], ptr null }
                @b = addrspace(4) global %node { i8 2, ptr @c, [2 x i32] zeroinitializer, ptr @add_two }
                @c = global %node { i8 3, ptr addrspacecast (ptr addrspace(1) @a to ptr), [2 x i32] zeroinitializer,
                    ptr getelementptr (%node, ptr addrspacecast (ptr addrspace(1) @a to ptr), i32 0, i32 2, i32 1) }
                define i32 @add_two(i32 %n) { %sum = add i32 %n, 2  ret i32 %sum }",
            ..program(
                "%c = load %node, ptr @c
                %to_a = extractvalue %node %c, 1
                %a = load %node, ptr %to_a
                %to_b = extractvalue %node %a, 1
                %b = load %node, ptr %to_b
                %to_c = extractvalue %node %b, 1
                %again = load %node, ptr %to_c
                %to_three = extractvalue %node %again, 3
                %three = load i32, ptr %to_three
                %function = extractvalue %node %b, 3
                %y = call i32 %function(i32 %three)",
            )
        },
        Program {
            globals: "@packed = global <{ i8, ptr, i32 }> <{ i8 1, ptr getelementptr (i8, ptr @five, i32 4), i32 7 }>
                @five = global [2 x i32] [i32 0, i32 5]",
            needs: Some((20, 71, "ptx71")),
            ..program(
                "%field = getelementptr i8, ptr @packed, i32 1
                %address = load ptr, ptr %field, align 1
                %y = load i32, ptr %address",
            )
        },
        program(
            "%is_five = icmp eq i32 %x0, 5
            call void @llvm.assume(i1 %is_five)
            %same = call ptr @llvm.launder.invariant.group.p0(ptr %in)
            %loaded = load i32, ptr %same
            %y = call i32 @llvm.expect.i32(i32 %loaded, i32 9)",
        ),
        program(
            "%second = getelementptr i8, ptr %in, i32 8
            %first = getelementptr i8, ptr %second, i32 -8
            %same = getelementptr i8, ptr %first, i32 0
            %y = load volatile i32, ptr %same",
        ),
    ]
}

pub fn run(tally: &Tally) {
    let (programs, five) = (programs(), vec![Value::splat(&WORD, 5)]);
    for name in OPERATIONS {
        assert!(programs.iter().any(|program| program.body.contains(name)), "no program has `{name}`");
    }
    for (index, Program { globals, body, needs, trap }) in programs.into_iter().enumerate() {
        let mut kernel = Kernel { globals: globals.into(), inputs: vec![WORD], trap, ..Kernel::default() };
        kernel.line(body);
        kernel.output(&WORD, "%y");
        kernel.jobs.push(Job { inputs: five.clone(), outputs: five.clone() });
        for addresses in [Addresses::Long, Addresses::Short, Addresses::Narrow] {
            for target in Target::all(addresses, &mut seeded(index)) {
                kernel.refusals =
                    Vec::from_iter(needs.filter(|need| !target.reaches(need.0, need.1)).map(|need| need.2));
                tally.check(&format!("written program {index}"), target, &kernel);
            }
        }
    }
    // The program with inline assembly holds a value in such a register.
    tally.note_type(tdgen_backend::rows::op::VALUE, tdgen_backend::rows::ty::B128);
}
