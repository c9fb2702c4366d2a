; after: hoist
; The address in %p needs a product, and that in %q only a shift.
define void @f(ptr %p, ptr %q, i64 %stride, i64 %first, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [%first, %entry], [%next, %loop]
  %row = mul i64 %i, %stride
  %from = getelementptr float, ptr %p, i64 %row
  %x = load float, ptr %from
  %to = getelementptr float, ptr %q, i64 %i
  store float %x, ptr %to
  %next = add i64 %i, 2
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}
