; Pointers that are wider than 64 bits, alone and inside other types.
target datalayout = "A5-G1"
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @fat(i8 %a, ptr addrspace(7) noalias readonly %b, i8 %c, <2 x ptr addrspace(7)> %d,
    { i8, [2 x ptr addrspace(7)] } %e, ptr addrspace(4) byref(ptr addrspace(7)) %f) "amdgpu-no-implicitarg-ptr" {
  ret void
}

define amdgpu_kernel void @others(i8 %a, <2 x ptr addrspace(8)> %b, i8 %c, ptr addrspace(9) %d,
    <2 x ptr addrspace(9)> %e, ptr addrspace("A") %f, ptr addrspace("G") %g) "amdgpu-no-implicitarg-ptr" {
  ret void
}
