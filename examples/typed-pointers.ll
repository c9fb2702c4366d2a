; Older IR, as Numba and NVVM still write it: typed pointers, stack variables and annotations.
target triple = "nvptx64-nvidia-cuda"

%range = type { i32, i32 }

define void @clamp(i32* %values, %range* byval(%range) %range) {
  %slot = alloca i32*
  store i32* %values, i32** %slot
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %base = load i32*, i32** %slot
  %at = getelementptr i32, i32* %base, i32 %thread
  %least.at = getelementptr %range, %range* %range, i32 0, i32 0
  %most.at = getelementptr %range, %range* %range, i32 0, i32 1
  %value = load i32, i32* %at
  %least = load i32, i32* %least.at
  %most = load i32, i32* %most.at
  %raised = call i32 @llvm.nvvm.max.i(i32 %value, i32 %least)
  %clamped = call i32 @llvm.nvvm.min.i(i32 %raised, i32 %most)
  store i32 %clamped, i32* %at
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare i32 @llvm.nvvm.max.i(i32, i32)
declare i32 @llvm.nvvm.min.i(i32, i32)

!nvvm.annotations = !{!0}
!0 = !{void (i32*, %range*)* @clamp, !"kernel", i32 1, !"maxntidx", i32 256}
