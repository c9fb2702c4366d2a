define i64 @f(ptr %p) {
  %byte = load i8, ptr %p
  %wide = sext i8 %byte to i64
  ret i64 %wide
}
