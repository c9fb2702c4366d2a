define i32 @f(i32 %x) {
entry:
  br label %middle
middle:
  %same = phi i32 [%x, %entry]
  br label %end
end:
  ret i32 %same
}
