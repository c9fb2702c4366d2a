; The second loop has a barrier in its test, which is not copied.
define i32 @f(i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [0, %entry], [%next, %body]
  %again = icmp slt i32 %i, %n
  br i1 %again, label %body, label %wait
body:
  %next = add i32 %i, 3
  br label %test
wait:
  %waiting = call i32 @llvm.nvvm.barrier0.or(i32 %i)
  %is_waiting = icmp ne i32 %waiting, 0
  br i1 %is_waiting, label %retry, label %exit
retry:
  br label %wait
exit:
  ret i32 %i
}
