; Only arithmetic sees the first. The caller sees the bits of the second.
define float @f(float %x) {
  %size = call float @llvm.fabs.f32(float %x)
  %square = fmul float %size, %size
  %negated = fneg float %square
  ret float %negated
}
