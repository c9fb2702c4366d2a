define void @f(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  store volatile i32 %i, ptr %p
  %next = add i32 %i, 1
  %is_done = icmp eq i32 %next, %n
  br i1 %is_done, label %end, label %loop
end:
  ret void
}
