; Group memory that is reached in unusual ways.
target triple = "amdgcn-amd-amdhsa"

@aliased = internal addrspace(3) global [3 x i32] poison
@alias = internal alias [3 x i32], ptr addrspace(3) @aliased
@bundled = internal addrspace(3) global i16 poison
@dynamic = external addrspace(3) global [0 x i8]
@small = internal addrspace(3) global i8 poison
@large = internal addrspace(3) global [4 x i32] poison

define amdgpu_kernel void @through_an_alias() {
  store volatile i32 0, ptr addrspace(3) @alias
  ret void
}

define amdgpu_kernel void @in_a_bundle() {
  call void @llvm.donothing() [ "ExplicitUse"(ptr addrspace(3) @bundled) ]
  ret void
}

; As many kernels reach @dynamic as @small, so @small is not put first.
define void @uses_dynamic() {
  store volatile i8 0, ptr addrspace(3) @dynamic
  ret void
}

define void @uses_small() {
  store volatile i8 0, ptr addrspace(3) @small
  ret void
}

define amdgpu_kernel void @dynamic_only() {
  call void @uses_dynamic()
  ret void
}

define amdgpu_kernel void @both() {
  call void @uses_dynamic()
  call void @uses_small()
  ret void
}

define amdgpu_kernel void @small_and_large() {
  call void @uses_small()
  store volatile i8 0, ptr addrspace(3) @large
  ret void
}
