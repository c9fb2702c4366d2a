; Each copy of the callee has alias scopes of its own.
declare range(i32 0, 8) i32 @lane(ptr captures(none) readonly) convergent memory(argmem: read)

define internal void @copy(ptr %to, ptr %from) alwaysinline {
  %x = load i32, ptr %from, !tbaa !0, !alias.scope !3, !range !6
  store i32 %x, ptr %to, !tbaa !0, !noalias !3
  ret void
}

define void @f(ptr %a, ptr %b) {
entry:
  br label %loop
loop:
  %kept = phi i32 [poison, %entry], [undef, %loop]
  %lane = call i32 @lane(ptr %a) convergent
  %is_first = icmp eq i32 %lane, %kept
  call void @llvm.assume(i1 %is_first)
  call void @copy(ptr %a, ptr %b)
  call void @copy(ptr %b, ptr %a)
  br label %loop, !llvm.loop !7
}

!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2, i64 0}
!2 = !{!"types"}
!3 = !{!4}
!4 = distinct !{!4, !5}
!5 = distinct !{!5}
!6 = !{i32 0, i32 100}
!7 = distinct !{!7, !8}
!8 = !{!"llvm.loop.unroll.count", i32 4}
