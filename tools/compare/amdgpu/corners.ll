; Types and attributes that front ends seldom write.
target triple = "amdgcn-amd-amdhsa"

@handle = addrspace(1) global [2 x i64] zeroinitializer, section ".amdgpu.kernel.runtime.handle"
@llvm.global_ctors = appending addrspace(1) global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @prepare, ptr null }]

@llvm.used = appending addrspace(1) global [1 x ptr] [ptr @kept], section "llvm.metadata"

define internal amdgpu_kernel void @kept() {
  ret void
}

define internal amdgpu_kernel void @dropped() {
  ret void
}

define void @prepare() {
  ret void
}

define amdgpu_kernel void @types(i1 %a, {} %b, i24 %c, i128 %d, <3 x half> %e, <{ i8, i64 }> %f, bfloat %g, <5 x i32> %h,
    ptr addrspace(8) %i, ptr addrspace(6) %j, ptr addrspace(2) %k, <2 x ptr addrspace(3)> %l, [3 x i16], <8 x i1> %m) {
  ret void
}

define amdgpu_kernel void @limits(i8 %a) "amdgpu-flat-work-group-size"="8,2000" "amdgpu-max-num-workgroups"="0,5,9"
    "amdgpu-cluster-dims"="2,2,1" "amdgpu-implicitarg-num-bytes"="36" !vec_type_hint !0 {
  ret void
}

define amdgpu_kernel void @block() "amdgpu-implicitarg-num-bytes"="0" "amdgpu-cluster-dims"="1024,1024,1024"
    "device-init" !associated !1 !vec_type_hint !2 {
  ret void
}

!0 = !{<2 x i24> poison, i32 0}
!1 = !{ptr addrspace(1) @handle}
!2 = !{<2 x bfloat> poison, i32 1}
