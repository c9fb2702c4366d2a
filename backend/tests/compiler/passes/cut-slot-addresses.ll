target datalayout = "e-p5:32:32-i64:64"

define i32 @f(i32 %i) {
  %array = alloca [4 x i32], addrspace(5)
  %cell = getelementptr i32, ptr addrspace(5) %array, i32 %i
  %x = load i32, ptr addrspace(5) %cell
  ret i32 %x
}
