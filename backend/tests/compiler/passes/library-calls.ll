; The approximate one is an instruction.
define float @f(float %x) {
  %exact = call float @llvm.sin.f32(float %x)
  %rough = call afn float @llvm.sin.f32(float %exact)
  ret float %rough
}
