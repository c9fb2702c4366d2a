define void @f(ptr %p, float %a, float %b) {
entry:
  br label %loop
loop:
  %x = load volatile float, ptr %p
  %sum = fadd float %a, %b
  %scale = fdiv float 1.0, %sum
  ; One is cheap, and the other changes.
  %product = fmul float %a, %b
  %quotient = fdiv float %x, %product
  %y = fmul float %quotient, %scale
  store float %y, ptr %p
  %again = fcmp olt float %y, 1.0
  br i1 %again, label %loop, label %end
end:
  ret void
}
