define internal i32 @magnitude(i32 %x) alwaysinline {
  %is_negative = icmp slt i32 %x, 0
  br i1 %is_negative, label %negate, label %keep
negate:
  %negated = sub i32 0, %x
  ret i32 %negated
keep:
  ret i32 %x
}

define internal i32 @endless(i32 %x) alwaysinline {
  %again = call i32 @endless(i32 %x)
  ret i32 %again
}

define i32 @f(i32 %x) {
  %size = call i32 @magnitude(i32 %x)
  %result = call i32 @endless(i32 %size)
  ret i32 %result
}
