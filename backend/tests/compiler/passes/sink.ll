define void @f(ptr %p, i32 %a, i32 %b, i1 %c) {
entry:
  ; One is needed on one path, one only in a loop on that path, and one on both.
  %quotient = sdiv i32 %a, %b
  %product = mul i32 %a, %b
  %sum = add i32 %a, %b
  br i1 %c, label %then, label %end
then:
  store volatile i32 %quotient, ptr %p
  br label %loop
loop:
  %old = atomicrmw add ptr %p, i32 %product monotonic
  %again = icmp eq i32 %old, 0
  br i1 %again, label %loop, label %end
end:
  store volatile i32 %sum, ptr %p
  ret void
}
