; Each kind of debug node. variables.bc is from LLVM 22, which makes records of the intrinsics, and variables-14.bc from
; LLVM 14, which keeps them.
target triple = "nvptx64-nvidia-cuda"

@total = addrspace(1) global i32 7, align 4, !dbg !30

declare void @llvm.dbg.declare(metadata, metadata, metadata)
declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @llvm.dbg.label(metadata)

define ptx_kernel void @kernel(i32* %out, i32 %count) !dbg !5 {
  %box = alloca [4 x i32], align 4
  call void @llvm.dbg.declare(metadata [4 x i32]* %box, metadata !40, metadata !DIExpression()), !dbg !50
  call void @llvm.dbg.value(metadata i32* %out, metadata !41, metadata !DIExpression()), !dbg !50
  call void @llvm.dbg.value(metadata i32 -2, metadata !42, metadata !DIExpression()), !dbg !51
  %next = add i32 %count, 1, !dbg !51
  call void @llvm.dbg.value(metadata !DIArgList(i32 %next, i32 3), metadata !42,
      metadata !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_mul, DW_OP_stack_value)), !dbg !51
  br label %done, !dbg !52
done:
  call void @llvm.dbg.label(metadata !43), !dbg !50
  store i32 %next, i32* %out, align 4, !dbg !51
  call void @llvm.dbg.value(metadata i32 undef, metadata !42, metadata !DIExpression()), !dbg !51
  ret void, !dbg !50
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, producer: "test", emissionKind: FullDebug,
                             enums: !{!20}, globals: !{!30}, imports: !{!32})
!1 = !DIFile(filename: "k.cu", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = !DINamespace(name: "space", scope: null, exportSymbols: true)
!5 = distinct !DISubprogram(name: "kernel", linkageName: "_Z6kernel", scope: !4, file: !1, line: 1, type: !6, scopeLine: 2,
                            flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !{!41})
!6 = !DISubroutineType(types: !{null, !8, !3})
!7 = distinct !DISubprogram(name: "inner", file: !1, line: 20, type: !6, spFlags: DISPFlagDefinition | DISPFlagLocalToUnit, unit: !0)
!8 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !3, size: 64, dwarfAddressSpace: 5)
!9 = distinct !DILexicalBlock(scope: !7, file: !1, line: 21)
!10 = !DICompositeType(tag: DW_TAG_class_type, name: "Box<int, -3>", scope: !4, file: !1, line: 9, size: 128, align: 32,
                       flags: DIFlagTypePassByValue, elements: !{!11, !12, !13, !14, !15}, templateParams: !{!18, !19})
!11 = !DIDerivedType(tag: DW_TAG_member, name: "bits", scope: !10, baseType: !3, size: 3, offset: 5, flags: DIFlagBitField, extraData: i64 0)
!12 = !DIDerivedType(tag: DW_TAG_member, name: "items", scope: !10, file: !1, line: 10, baseType: !21, size: 64, offset: 32, flags: DIFlagPublic)
!13 = !DIDerivedType(tag: DW_TAG_member, name: "SIZE", scope: !10, baseType: !3, flags: DIFlagStaticMember, extraData: i32 -4)
!14 = !DISubprogram(name: "get", scope: !10, file: !1, line: 11, type: !6, containingType: !10, virtualIndex: 2, spFlags: DISPFlagVirtual)
!15 = !DICompositeType(tag: DW_TAG_variant_part, scope: !10, elements: !{!16}, discriminator: !17)
!16 = !DIDerivedType(tag: DW_TAG_member, name: "Some", scope: !15, baseType: !3, size: 32, extraData: i32 9)
!17 = !DIDerivedType(tag: DW_TAG_member, scope: !10, baseType: !3, size: 32, offset: 96, flags: DIFlagArtificial)
!18 = !DITemplateTypeParameter(name: "T", type: !3, defaulted: true)
!19 = !DITemplateValueParameter(name: "N", type: !3, value: i32 -3)
!20 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "Ends", file: !1, line: 3, size: 64, elements: !{!22, !23})
!21 = !DICompositeType(tag: DW_TAG_array_type, baseType: !3, size: 64, elements: !{!DISubrange(count: 2)})
!22 = !DIEnumerator(name: "LOW", value: -9)
!23 = !DIEnumerator(name: "HIGH", value: 18446744073709551615, isUnsigned: true)
!30 = !DIGlobalVariableExpression(var: !31, expr: !DIExpression())
!31 = distinct !DIGlobalVariable(name: "total", scope: !4, file: !1, line: 4, type: !3, isLocal: true, isDefinition: true, align: 32)
!32 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !0, entity: !4, file: !1, line: 5)
!40 = !DILocalVariable(name: "box", scope: !5, file: !1, line: 2, type: !10, align: 32)
!41 = !DILocalVariable(name: "out", arg: 1, scope: !5, file: !1, line: 1, type: !8)
!42 = !DILocalVariable(name: "step", scope: !9, file: !1, line: 21, type: !3)
!43 = !DILabel(scope: !5, name: "done", file: !1, line: 3)
!50 = !DILocation(line: 2, column: 3, scope: !5)
!51 = !DILocation(line: 22, scope: !9, inlinedAt: !53)
!52 = !DILocation(line: 1, scope: !DILexicalBlockFile(scope: !5, file: !DIFile(filename: "other.h", directory: ""), discriminator: 0))
!53 = distinct !DILocation(line: 2, column: 9, scope: !5)
