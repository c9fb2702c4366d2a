; Typed pointers and the records that went with them. `llvm-as typed.ll`, from LLVM 14, makes typed.bc.

target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

; The list is numbered after the struct that holds it.
%list = type { %link*, i32 }
%link = type { %list }

@head = addrspace(1) global %list zeroinitializer, align 8
@table = addrspace(1) global [2 x i32] [i32 4, i32 5], align 4
@second = addrspace(1) global i8 addrspace(1)* bitcast (i32 addrspace(1)* getelementptr inbounds ([2 x i32], [2 x i32] addrspace(1)* @table, i64 0, i64 1) to i8 addrspace(1)*), align 8

declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @llvm.memset.p0i8.i64(i8*, i8, i64, i1)

define void @kernel(%link* byval(%link) align 8 %link, i32* %out) !dbg !4 {
  %field = getelementptr inbounds %link, %link* %link, i32 0, i32 0, i32 1
  %value = load i32, i32* %field, align 4, !dbg !5
  call void @llvm.dbg.value(metadata i32 %value, metadata !6, metadata !DIExpression()), !dbg !5
  %bytes = bitcast i32* %out to i8*
  call void @llvm.memset.p0i8.i64(i8* align 4 %bytes, i8 0, i64 8, i1 false)
  %lane = call i32 asm "mov.u32 $0, %laneid;", "=r"()
  %chosen = xor i32 %lane, select (i1 icmp ult (i64 ptrtoint (%list addrspace(1)* @head to i64), i64 4096), i32 1, i32 2)
  %sum = add i32 %value, %chosen
  %old = atomicrmw add i32* %out, i32 %sum monotonic, align 4
  ret void
}

!nvvm.annotations = !{!0}
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!3}

!0 = !{void (%link*, i32*)* @kernel, !"kernel", i32 1, !"maxntidx", i32 32}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "old.c", directory: "")
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "kernel", file: !2, line: 1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !1)
!5 = !DILocation(line: 2, column: 1, scope: !4)
!6 = !DILocalVariable(name: "value", scope: !4)
