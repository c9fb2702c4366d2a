; `a && *p`, as a front end writes it. The load keeps it from becoming a `select`.
define i32 @f(i32 %a, ptr %p) {
entry:
  %first = icmp ne i32 %a, 0
  br i1 %first, label %second, label %join
second:
  %b = load i32, ptr %p
  %other = icmp ne i32 %b, 0
  br label %join
join:
  %both = phi i1 [false, %entry], [%other, %second]
  %last = phi i32 [%a, %entry], [%b, %second]
  br i1 %both, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 %last
}
