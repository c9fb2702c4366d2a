; A store to a neighbour changes nothing. One through another pointer, or a barrier, might.
define i32 @f(ptr %p, ptr %other) {
  %neighbour = getelementptr i8, ptr %p, i64 4
  %a = load i32, ptr %p
  store i32 1, ptr %neighbour
  %b = load i32, ptr %p
  store i32 %b, ptr %other
  %c = load i32, ptr %p
  call void @llvm.nvvm.barrier0()
  %d = load i32, ptr %p
  %ac = add i32 %a, %c
  %sum = add i32 %ac, %d
  ret i32 %sum
}
