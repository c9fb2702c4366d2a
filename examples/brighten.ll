; Adds 16 to a pixel, as a front end writes it before optimizing. docs/architecture.md follows it through the stages.
target triple = "nvptx64-nvidia-cuda"

define internal i8 @brighten(i8 %pixel) alwaysinline {
  %brighter = call i8 @llvm.uadd.sat.i8(i8 %pixel, i8 16)
  ret i8 %brighter
}

define ptx_kernel void @k(ptr %image) {
  %at = alloca ptr
  store ptr %image, ptr %at
  %p = load ptr, ptr %at
  %old = load i8, ptr %p
  %new = call i8 @brighten(i8 %old)
  store i8 %new, ptr %p
  ret void
}
