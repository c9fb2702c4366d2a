define i64 @f(ptr %p, i32 %n, i32 %m) {
entry:
  %bound = sext i32 %n to i64
  %length = zext i32 %m to i64
  br label %head
head:
  %i = phi i64 [0, %entry], [%next, %body]
  %sum = phi i64 [0, %entry], [%more, %body]
  %goes_on = icmp slt i64 %i, %bound
  br i1 %goes_on, label %body, label %end
body:
  ; The counter is never negative and fits a word. The sum does neither.
  %is_negative = icmp slt i64 %i, 0
  %from_end = add i64 %i, %length
  %index = select i1 %is_negative, i64 %from_end, i64 %i
  %column = srem i64 %index, %length
  %at = getelementptr i64, ptr %p, i64 %column
  %x = load i64, ptr %at
  %more = add i64 %sum, %x
  %next = add i64 %i, 1
  br label %head
end:
  ret i64 %sum
}
