; The counter feeds only itself.
define void @f(ptr %p, i1 %again) {
entry:
  br label %loop
loop:
  %count = phi i32 [0, %entry], [%next, %loop]
  %next = add i32 %count, 1
  %unused = load i32, ptr %p
  %kept = load volatile i32, ptr %p
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
