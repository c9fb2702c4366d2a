define void @f(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next_i, %loop]
  %ahead = phi i32 [1, %entry], [%next_ahead, %loop]
  %behind = phi i32 [0, %entry], [%ahead, %loop]
  %faster = phi i32 [0, %entry], [%next_faster, %loop]
  store volatile i32 %ahead, ptr %p
  store volatile i32 %behind, ptr %p
  store volatile i32 %faster, ptr %p
  %next_i = add i32 %i, 1
  %next_ahead = add i32 %ahead, 1
  %next_faster = add i32 %faster, 2
  %again = icmp slt i32 %next_i, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}
