; The interface of the kernel in fill.s. Only its arguments, attributes and metadata count.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @fill(ptr addrspace(1) noalias writeonly %out, i32 %value) #0
    !kernel_arg_access_qual !0 !kernel_arg_type !1 !kernel_arg_base_type !1 !kernel_arg_type_qual !2 {
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-implicitarg-ptr" }

; OpenCL's description of the arguments, which the runtime metadata needs.
!0 = !{!"none", !"none"}
!1 = !{!"uint*", !"uint"}
!2 = !{!"restrict", !""}
