; One of each kind of record. `llvm-as current.ll`, from LLVM 22, makes current.bc.

target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

module asm "// from the module"

%pair = type { i16, [2 x float] }

@text = private addrspace(1) constant [6 x i8] c"hello\00"
@numbers = addrspace(4) global [3 x i32] [i32 1, i32 -2, i32 3], align 16
@mixed = addrspace(1) global <{ i8, i128, fp128, <2 x half>, %pair }> <{ i8 -1, i128 -36893488147419103233, fp128 0xL00000000000000013FFF000000000000, <2 x half> <half 1.0, half 2.0>, %pair { i16 5, [2 x float] [float 0.5, float poison] } }>
@inside = addrspace(1) global ptr addrspacecast (ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @text, i64 2) to ptr)
@0 = internal addrspace(3) global [8 x i64] undef
@outside = external addrspace(1) global i32
@other_name = alias i8 (ptr, i8), ptr @narrow

declare i32 @print(ptr, ...)

define signext i8 @narrow(ptr byval(%pair) align 8 %pair, i8 signext %x) noinline {
  %whole = load %pair, ptr %pair, align 8
  %field = extractvalue %pair %whole, 1, 1
  %changed = insertvalue %pair %whole, float %field, 1, 0
  store volatile %pair %changed, ptr %pair, align 4
  %int = fptosi float %field to i8
  %sum = add nsw i8 %int, %x
  ret i8 %sum
}

define void @rarities(ptr %callee, %pair %pair) {
  call void %callee(%pair %pair) [ "harmless"(ptr %callee) ], !callalign !{i32 65552}
  store <2 x i32> insertelement (<2 x i32> bitcast (i64 ptrtoint (ptr @narrow to i64) to <2 x i32>), i32 extractelement (<2 x i32> bitcast (i64 ptrtoint (ptr @print to i64) to <2 x i32>), i32 1), i32 ptrtoint (ptr @print to i32)), ptr %callee, align 8
  ret void
}

define ptx_kernel void @kernel(ptr noalias readonly %in, ptr %out, i32 range(i32 0, 9) %count) "nvvm.maxntid"="64" !dbg !5 {
entry:
  %pair = alloca %pair, align 8
  %first = load i32, ptr %in, align 4, !invariant.load !{}, !dbg !8
    #dbg_value(i32 %first, !11, !DIExpression(), !8)
  switch i32 %first, label %loop [ i32 -1, label %never
                                   i32 7, label %done ], !dbg !8
never:
  unreachable
early:
  store i32 %next, ptr addrspace(1) @outside, align 4, !dbg !9
  br label %done
loop:
  %index = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds [8 x i64], ptr addrspace(3) @0, i32 0, i32 %index
  %old = atomicrmw umax ptr addrspace(3) %at, i64 -9223372036854775808 syncscope("block") acquire, align 8, !dbg !10
  %swap = cmpxchg weak ptr %out, i64 %old, i64 1 release monotonic, align 8, !dbg !9
  %next = add nuw i32 %index, 1
  %more = icmp samesign ult i32 %next, %count
  br i1 %more, label %loop, label %early
done:
  fence syncscope("device") seq_cst
  %vector = load <4 x float>, ptr %out, align 16
  %turned = shufflevector <4 x float> %vector, <4 x float> splat (float 3.0), <4 x i32> <i32 3, i32 4, i32 poison, i32 0>
  %lane = extractelement <4 x float> %turned, i32 %count
  %product = fmul contract float %lane, %lane
  %sum = fadd contract float %product, 1.5
  %root = call afn float @llvm.sqrt.f32(float %sum)
  %negative = fneg float %root
  %unordered = fcmp uno float %negative, 0.0
  %chosen = select i1 %unordered, float %lane, float %negative
  %result = insertelement <4 x float> %turned, float %chosen, i64 2
  store <4 x float> %result, ptr %out, align 16
  %flag = load atomic i32, ptr %out acquire, align 4
  %frozen = freeze i32 %flag
  %clock = call i32 asm sideeffect "add.u32 $0, %clock, $1;", "=r,r"(i32 %frozen)
  store atomic i32 %clock, ptr %out monotonic, align 4
  %byte = call signext i8 @narrow(ptr byval(%pair) align 8 %pair, i8 signext -3)
  %wide = zext nneg i8 %byte to i64
  call i32 (ptr, ...) @print(ptr addrspacecast (ptr addrspace(1) @text to ptr), i64 %wide, i64 add (i64 ptrtoint (ptr addrspace(1) @outside to i64), i64 4))
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
; Enough nodes for the writer to index them.
!padding = !{!12}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "kernel.c", directory: "/source")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIFile(filename: "helper.h", directory: "/source")
!4 = !DISubroutineType(types: !{})
!5 = distinct !DISubprogram(name: "kernel", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!6 = distinct !DISubprogram(name: "helper", file: !3, line: 20, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!7 = distinct !DILexicalBlock(scope: !5, file: !1, line: 3)
!8 = !DILocation(line: 2, column: 5, scope: !5)
!9 = !DILocation(line: 4, column: 9, scope: !7)
!10 = !DILocation(line: 21, column: 3, scope: !6, inlinedAt: !9)
!11 = !DILocalVariable(name: "first", scope: !5)
!12 = !{!{!{!{!{!{!{!{!{!{!{!{!{!{!{!{!{!{!{!{!{!{!{!{!{!{!"end"}}}}}}}}}}}}}}}}}}}}}}}}}}
