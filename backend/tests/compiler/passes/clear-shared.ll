@counts = internal addrspace(3) global [8 x i32] zeroinitializer

define ptx_kernel void @k(ptr %out) {
  %count = load i32, ptr addrspace(3) @counts
  store i32 %count, ptr %out
  ret void
}
