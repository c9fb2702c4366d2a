; %sum is written in each trip. %seen is written only in some, and other threads could see a store that was added.
define void @f(ptr noalias %sum, ptr noalias %seen, ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %latch]
  %at = getelementptr i8, ptr %p, i32 %i
  %x = load i8, ptr %at
  %old = load i8, ptr %sum
  %new = add i8 %old, %x
  store i8 %new, ptr %sum
  %is_zero = icmp eq i8 %x, 0
  br i1 %is_zero, label %note, label %latch
note:
  store i32 %i, ptr %seen
  br label %latch
latch:
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}

; %p may lead to %sum.
define void @aliased(ptr %sum, ptr %p) {
entry:
  br label %loop
loop:
  %x = load i8, ptr %p
  %old = load i8, ptr %sum
  %new = add i8 %old, %x
  store i8 %new, ptr %sum
  %again = icmp ne i8 %new, 0
  br i1 %again, label %loop, label %end
end:
  ret void
}
