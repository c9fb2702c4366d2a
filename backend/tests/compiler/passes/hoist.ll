define void @f(ptr noalias %p, ptr %q, float %a, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %latch]
  ; The loop writes only through %p.
  %factor = load float, ptr %q
  %scale = fdiv float %factor, %a
  %x = load float, ptr %p
  %is_small = fcmp olt float %x, %scale
  br i1 %is_small, label %rarely, label %latch
rarely:
  ; The product may run on every path. The division may trap, and the load may fail.
  %product = mul i32 %n, %n
  %quotient = udiv i32 100, %product
  %far = getelementptr i8, ptr %q, i64 4096
  %guarded = load i32, ptr %far
  %sum = add i32 %quotient, %guarded
  store i32 %sum, ptr %p
  br label %latch
latch:
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}

; Another thread may write between the barriers.
define void @waits(ptr noalias %q) {
entry:
  br label %loop
loop:
  call void @llvm.nvvm.barrier0()
  %flag = load i32, ptr %q
  %again = icmp eq i32 %flag, 0
  br i1 %again, label %loop, label %end
end:
  ret void
}
