; `a && b`, as Clang writes it.
define i32 @f(i32 %a, i32 %b) {
entry:
  %first = icmp ne i32 %a, 0
  br i1 %first, label %second, label %join
second:
  %also = icmp ne i32 %b, 0
  br label %join
join:
  %both = phi i1 [false, %entry], [%also, %second]
  %which = phi i32 [%a, %entry], [%b, %second]
  br i1 %both, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 %which
}
