; From when address space 0 was private and 4 was generic.
target triple = "amdgcn--amdhsa"

%node = type { i32 }

define amdgpu_kernel void @old(i16 addrspace(2)* %a, <2 x float> addrspace(4)* addrspace(1)* %b, %node* byval %c,
                               i128 %d, i64 addrspace(5)* %e)
    !kernel_arg_type !0 !kernel_arg_base_type !0 !vec_type_hint !1 {
  ret void
}

!0 = !{!"ushort*", !"float2**", !"struct node", !"wide", !"long*"}
!1 = !{i128 undef, i32 1}
