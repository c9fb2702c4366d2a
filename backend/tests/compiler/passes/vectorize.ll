define void @f(ptr addrspace(1) %in, ptr addrspace(3) %out) {
  %in1 = getelementptr i8, ptr addrspace(1) %in, i64 4
  %out1 = getelementptr i8, ptr addrspace(3) %out, i64 4
  %a = load float, ptr addrspace(1) %in, align 8
  store float %a, ptr addrspace(3) %out, align 8
  %b = load float, ptr addrspace(1) %in1
  store float %b, ptr addrspace(3) %out1
  ret void
}
