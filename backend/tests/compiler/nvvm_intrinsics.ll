; The intrinsics that only NVVM IR has, in a module that NVIDIA's libNVVM takes too.
target triple = "nvptx64-nvidia-cuda"
target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128-f32:32:32-f64:64:64-v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64"

@picture = addrspace(1) global i64 0

declare i64 @llvm.nvvm.texsurf.handle.p1i64(metadata, i64 addrspace(1)*)
declare void @llvm.nvvm.membar(i32)
declare void @llvm.nvvm.cluster.barrier(i32)
declare i1 @llvm.nvvm.isspacep.grid_const(i8*)
declare i1 @llvm.nvvm.isspacep.cluster_shared(i8*)
declare {i32, i32, i32, i32, i32, i32, i32, i32} @llvm.nvvm.hmma.m32n8k16.ld.a.p1i32(i32 addrspace(1)*, i32, i32)
declare {i32, i32, i32, i32, i32, i32, i32, i32} @llvm.nvvm.hmma.m32n8k16.ld.b.p1i32(i32 addrspace(1)*, i32, i32)
declare {i32, i32, i32, i32} @llvm.nvvm.hmma.m32n8k16.ld.c.f16.p1i32(i32 addrspace(1)*, i32, i32)
declare {float, float, float, float, float, float, float, float} @llvm.nvvm.hmma.m32n8k16.mma.f32.f16(
    i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32)
declare void @llvm.nvvm.hmma.m32n8k16.st.c.f32.p1f32(
    float addrspace(1)*, i32, i32, float, float, float, float, float, float, float, float)

define i64 @handle() {
  %handle = call i64 @llvm.nvvm.texsurf.handle.p1i64(metadata i64 addrspace(1)* @picture, i64 addrspace(1)* @picture)
  ret i64 %handle
}

define void @synchronize() {
  call void @llvm.nvvm.membar(i32 0)
  call void @llvm.nvvm.membar(i32 1)
  call void @llvm.nvvm.membar(i32 2)
  call void @llvm.nvvm.membar(i32 4)
  call void @llvm.nvvm.cluster.barrier(i32 0)
  call void @llvm.nvvm.cluster.barrier(i32 1)
  call void @llvm.nvvm.cluster.barrier(i32 16)
  ret void
}

define i1 @spaces(i8* %p) {
  %is_parameter = call i1 @llvm.nvvm.isspacep.grid_const(i8* %p)
  %is_shared = call i1 @llvm.nvvm.isspacep.cluster_shared(i8* %p)
  %differ = xor i1 %is_parameter, %is_shared
  ret i1 %differ
}

define void @product(i32 addrspace(1)* %in, float addrspace(1)* %out) {
  %a = call {i32, i32, i32, i32, i32, i32, i32, i32} @llvm.nvvm.hmma.m32n8k16.ld.a.p1i32(i32 addrspace(1)* %in, i32 16, i32 0)
  %b = call {i32, i32, i32, i32, i32, i32, i32, i32} @llvm.nvvm.hmma.m32n8k16.ld.b.p1i32(i32 addrspace(1)* %in, i32 32, i32 1)
  %c = call {i32, i32, i32, i32} @llvm.nvvm.hmma.m32n8k16.ld.c.f16.p1i32(i32 addrspace(1)* %in, i32 48, i32 0)
  %a0 = extractvalue {i32, i32, i32, i32, i32, i32, i32, i32} %a, 0
  %a1 = extractvalue {i32, i32, i32, i32, i32, i32, i32, i32} %a, 1
  %a2 = extractvalue {i32, i32, i32, i32, i32, i32, i32, i32} %a, 2
  %a3 = extractvalue {i32, i32, i32, i32, i32, i32, i32, i32} %a, 3
  %a4 = extractvalue {i32, i32, i32, i32, i32, i32, i32, i32} %a, 4
  %a5 = extractvalue {i32, i32, i32, i32, i32, i32, i32, i32} %a, 5
  %a6 = extractvalue {i32, i32, i32, i32, i32, i32, i32, i32} %a, 6
  %a7 = extractvalue {i32, i32, i32, i32, i32, i32, i32, i32} %a, 7
  %b0 = extractvalue {i32, i32, i32, i32, i32, i32, i32, i32} %b, 0
  %b1 = extractvalue {i32, i32, i32, i32, i32, i32, i32, i32} %b, 1
  %b2 = extractvalue {i32, i32, i32, i32, i32, i32, i32, i32} %b, 2
  %b3 = extractvalue {i32, i32, i32, i32, i32, i32, i32, i32} %b, 3
  %b4 = extractvalue {i32, i32, i32, i32, i32, i32, i32, i32} %b, 4
  %b5 = extractvalue {i32, i32, i32, i32, i32, i32, i32, i32} %b, 5
  %b6 = extractvalue {i32, i32, i32, i32, i32, i32, i32, i32} %b, 6
  %b7 = extractvalue {i32, i32, i32, i32, i32, i32, i32, i32} %b, 7
  %c0 = extractvalue {i32, i32, i32, i32} %c, 0
  %c1 = extractvalue {i32, i32, i32, i32} %c, 1
  %c2 = extractvalue {i32, i32, i32, i32} %c, 2
  %c3 = extractvalue {i32, i32, i32, i32} %c, 3
  %d = call {float, float, float, float, float, float, float, float} @llvm.nvvm.hmma.m32n8k16.mma.f32.f16(i32 1, i32 0,
      i32 %a0, i32 %a1, i32 %a2, i32 %a3, i32 %a4, i32 %a5, i32 %a6, i32 %a7,
      i32 %b0, i32 %b1, i32 %b2, i32 %b3, i32 %b4, i32 %b5, i32 %b6, i32 %b7,
      i32 %c0, i32 %c1, i32 %c2, i32 %c3)
  %d0 = extractvalue {float, float, float, float, float, float, float, float} %d, 0
  %d1 = extractvalue {float, float, float, float, float, float, float, float} %d, 1
  %d2 = extractvalue {float, float, float, float, float, float, float, float} %d, 2
  %d3 = extractvalue {float, float, float, float, float, float, float, float} %d, 3
  %d4 = extractvalue {float, float, float, float, float, float, float, float} %d, 4
  %d5 = extractvalue {float, float, float, float, float, float, float, float} %d, 5
  %d6 = extractvalue {float, float, float, float, float, float, float, float} %d, 6
  %d7 = extractvalue {float, float, float, float, float, float, float, float} %d, 7
  call void @llvm.nvvm.hmma.m32n8k16.st.c.f32.p1f32(float addrspace(1)* %out, i32 64, i32 1,
      float %d0, float %d1, float %d2, float %d3, float %d4, float %d5, float %d6, float %d7)
  ret void
}

!nvvm.annotations = !{!0}
!0 = !{i64 addrspace(1)* @picture, !"texture", i32 1}
!nvvmir.version = !{!1}
!1 = !{i32 2, i32 0}
