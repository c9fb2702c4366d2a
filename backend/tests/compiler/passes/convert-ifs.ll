define i32 @f(i32 %a, i32 %b, ptr %p) {
entry:
  %is_less = icmp slt i32 %a, %b
  br i1 %is_less, label %add, label %chosen
add:
  %sum = add i32 %a, %b
  br label %chosen
chosen:
  %x = phi i32 [%sum, %add], [%a, %entry]
  %is_positive = icmp sgt i32 %x, 0
  br i1 %is_positive, label %second_test, label %end
second_test:
  %is_small = icmp slt i32 %x, 9
  br i1 %is_small, label %divide, label %end
divide:
  ; It could trap, so it stays behind its branch.
  %quotient = sdiv i32 %b, %x
  br label %end
end:
  %y = phi i32 [0, %chosen], [0, %second_test], [%quotient, %divide]
  ret i32 %y
}
