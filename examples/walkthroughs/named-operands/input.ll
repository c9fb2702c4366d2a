; flags: -mcpu=sm_80
; expect: st.global.cs.v4.f32 [%rd
; expect: +16], {0f3F800000, 0f40000000, 0f40400000, 0f40800000};

define ptx_kernel void @fill(ptr addrspace(1) %out) {
  %second = getelementptr <4 x float>, ptr addrspace(1) %out, i32 1
  call void @llvm.nvvm.store.streaming(<4 x float> <float 1.0, float 2.0, float 3.0, float 4.0>, ptr addrspace(1) %second)
  ret void
}
