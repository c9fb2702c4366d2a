; The constant leaves the index, and the remainder comes from the quotient.
define i32 @f(ptr %p, i32 %i, i32 %n) {
  %next = add nsw i32 %i, 1
  %cell = getelementptr i32, ptr %p, i32 %next
  %x = load i32, ptr %cell
  %quotient = udiv i32 %x, %n
  %remainder = urem i32 %x, %n
  %both = xor i32 %quotient, %remainder
  ret i32 %both
}
