; flags: -mcpu=gfx90a --emit=hsa-metadata
; expect: .min_waves: 3
; expect: .value_kind: hidden_clock

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @fill(ptr addrspace(1) %out) "amdgpu-waves-per-eu"="3,8" {
  ret void
}
