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

define i1 @logical_and(i1 %a, i1 %b) {
  %both = select i1 %a, i1 %b, i1 false
  ret i1 %both
}

define i8 @in_no_register(i8 %x) {
  %wide = zext i8 %x to i24
  %narrow = trunc i24 %wide to i8
  %same = add i8 %narrow, 0
  ret i8 %same
}

define <2 x ptr> @splat(<2 x ptr> %p) {
  %same = getelementptr i8, <2 x ptr> %p, <2 x i64> zeroinitializer
  %other = getelementptr i8, <2 x ptr> %same, <2 x i64> <i64 0, i64 1>
  ret <2 x ptr> %other
}
