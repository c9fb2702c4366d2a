; It changes nothing. `remarks_say_why_each_thing_is_left` reads what it says.
declare void @elsewhere(ptr)
define internal i32 @kept(i32 %x) noinline {
  ret i32 %x
}
define ptx_kernel void @k(ptr %out, i32 %n) {
entry:
  %table = alloca [8 x i32]
  %lent = alloca i64
  call void @elsewhere(ptr %lent)
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %at = getelementptr i32, ptr %table, i32 %i
  store i32 %i, ptr %at
  %next = call i32 @kept(i32 %i)
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %end
end:
  %first = load i32, ptr %table
  store i32 %first, ptr %out
  ret void
}
