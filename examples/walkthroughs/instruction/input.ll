; flags: -mcpu=sm_80
; expect: sad.u32

define i32 @distance(i32 %a, i32 %b, i32 %total) {
  %high = call i32 @llvm.umax.i32(i32 %a, i32 %b)
  %low = call i32 @llvm.umin.i32(i32 %a, i32 %b)
  %difference = sub i32 %high, %low
  %sum = add i32 %difference, %total
  ret i32 %sum
}
