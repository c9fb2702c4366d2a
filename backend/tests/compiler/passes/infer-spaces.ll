@tile = internal addrspace(3) global [32 x float] undef

define ptx_kernel void @k(ptr %out, i64 %i) {
  %cell = getelementptr float, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 %i
  %x = load float, ptr %cell
  store float %x, ptr %out
  ret void
}
