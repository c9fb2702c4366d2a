declare void @escape(ptr)

define i32 @f(i32 %x, i1 %c) {
  %pair = alloca {i32, i32}
  %seen = alloca i32
  %second = getelementptr {i32, i32}, ptr %pair, i32 0, i32 1
  store i32 1, ptr %pair
  store i32 2, ptr %second
  br i1 %c, label %change, label %join
change:
  store i32 %x, ptr %second
  br label %join
join:
  call void @escape(ptr %seen)
  %a = load i32, ptr %pair
  %b = load i32, ptr %second
  %sum = add i32 %a, %b
  ret i32 %sum
}
