; Group memory that kernels reach directly, through calls and through function pointers.
target triple = "amdgcn-amd-amdhsa"

@common = internal addrspace(3) global [5 x i32] poison
@own = internal addrspace(3) global [3 x i8] poison
@far = internal addrspace(3) global double poison
@dynamic = external addrspace(3) global [0 x i8], align 64
@callback = addrspace(1) global ptr @uses_far

define void @uses_common() {
  store volatile i32 0, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @common, i32 2)
  ret void
}

define void @uses_far() {
  store volatile i8 0, ptr addrspace(3) @far
  ret void
}

define amdgpu_kernel void @calls() {
  call void @uses_common()
  ret void
}

define amdgpu_kernel void @calls_and_owns(i1 %c) {
  call void @uses_common()
  %p = select i1 %c, ptr addrspace(3) null, ptr addrspace(3) @own
  store volatile i8 0, ptr addrspace(3) %p
  ret void
}

define amdgpu_kernel void @calls_indirectly(ptr %f) {
  call void %f()
  ret void
}

define amdgpu_kernel void @sized_at_launch() {
  store volatile i8 0, ptr addrspace(3) @own
  store volatile i8 0, ptr addrspace(3) @dynamic
  ret void
}

define amdgpu_kernel void @assembly() {
  ; Not @own, in a comment or in a string. But assembly could call any function whose address is taken.
  call void asm sideeffect "; @own", ""()
  ret void
}
