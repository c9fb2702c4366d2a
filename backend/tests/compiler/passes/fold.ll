define i32 @f(i32 %x) {
  %two = add i32 1, 1
  switch i32 %two, label %other [i32 2, label %taken]
taken:
  %same = or i32 %x, 0
  %a = mul i32 %x, %x
  %b = mul i32 %same, %x
  %sum = add i32 %a, %b
  ret i32 %sum
other:
  ret i32 0
}
