; The interface of the kernel in fill.s. Only its arguments, attributes and metadata count.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @fill(ptr addrspace(1) noalias writeonly %out, i32 %value) #0 {
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-implicitarg-ptr" }
