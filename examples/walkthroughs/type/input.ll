; flags: -mcpu=sm_80
; expect: .reg .b32 %tf<
; expect: ld.global.b32 %tf
; expect: cvt.rna.tf32.f32 %tf
; expect: selp.b32
; expect: ], %tf

define ptx_kernel void @round(ptr addrspace(1) %out, float %x, i32 %keep) {
  %old = load target("tf32"), ptr addrspace(1) %out, align 4
  %new = call target("tf32") @llvm.nvvm.tf32.round(float %x)
  %keeps = icmp ne i32 %keep, 0
  %chosen = select i1 %keeps, target("tf32") %old, target("tf32") %new
  store target("tf32") %chosen, ptr addrspace(1) %out, align 4
  ret void
}
