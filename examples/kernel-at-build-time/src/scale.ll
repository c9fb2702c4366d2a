; Each thread of one block multiplies one element.
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @scale(ptr %values, float %factor) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %at = getelementptr inbounds float, ptr %values, i32 %thread
  %value = load float, ptr %at, align 4
  %scaled = fmul float %value, %factor
  store float %scaled, ptr %at, align 4
  ret void
}
