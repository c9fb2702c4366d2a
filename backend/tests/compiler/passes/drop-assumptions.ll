define i32 @f(i32 %x) {
  %is_small = icmp ult i32 %x, 10
  call void @llvm.assume(i1 %is_small)
  ret i32 %x
}
