; Once the indices are constant, the array leaves the stack.
@weights = internal constant [3 x i32] [i32 3, i32 5, i32 7]

define i32 @f(i32 %x) {
entry:
  %products = alloca [3 x i32]
  br label %test
test:
  %i = phi i32 [0, %entry], [%next, %body]
  %again = icmp slt i32 %i, 3
  br i1 %again, label %body, label %exit
body:
  %from = getelementptr i32, ptr @weights, i32 %i
  %weight = load i32, ptr %from
  %product = mul i32 %x, %weight
  %to = getelementptr i32, ptr %products, i32 %i
  store i32 %product, ptr %to
  %next = add i32 %i, 1
  br label %test
exit:
  %last = getelementptr i32, ptr %products, i32 2
  %result = load i32, ptr %last
  ret i32 %result
}
