; after: library-calls,inline
; The library's body flushes here, as its caller does.
define float @f(float %x) "denormal-fp-math-f32"="preserve-sign" {
  %sine = call float @llvm.sin.f32(float %x)
  ret float %sine
}
