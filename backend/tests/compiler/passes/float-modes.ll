; Only `float` arithmetic flushes.
define float @f(float %x, double %y) "denormal-fp-math-f32"="preserve-sign" {
  %wide = fmul double %y, %y
  %narrow = fptrunc double %wide to float
  %sum = fadd float %x, %narrow
  ret float %sum
}
