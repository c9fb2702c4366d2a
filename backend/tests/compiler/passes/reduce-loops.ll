define i32 @f(i1 %c, ptr %p) {
entry:
  br i1 %c, label %first, label %second
first:
  %a = phi i32 [1, %entry], [%b, %second]
  %again = load volatile i1, ptr %p
  br i1 %again, label %second, label %end
second:
  %b = phi i32 [2, %entry], [%a, %first]
  br label %first
end:
  ret i32 %a
}
