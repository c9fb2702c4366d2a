define i8 @f(i8 %a, i8 %b) {
  %sum = call i8 @llvm.uadd.sat.i8(i8 %a, i8 %b)
  ret i8 %sum
}
