define i32 @f(i32 %x) {
  switch i32 %x, label %other [i32 1, label %low  i32 2, label %low  i32 3, label %low  i32 100, label %high]
low:
  ret i32 1
high:
  ret i32 2
other:
  ret i32 3
}
