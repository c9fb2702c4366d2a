define i32 @f(i32 %tag, i1 %c) {
entry:
  switch i32 %tag, label %never [i32 0, label %none  i32 1, label %some]
never:
  unreachable
none:
  br label %end
some:
  br i1 %c, label %first, label %second
first:
  br label %inner
second:
  br label %inner
inner:
  %x = phi i32 [1, %first], [2, %second]
  br label %end
end:
  %y = phi i32 [0, %none], [%x, %inner]
  ret i32 %y
}
