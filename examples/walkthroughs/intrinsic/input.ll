; flags: -mcpu=sm_50
; expect: lop3.b32
; expect: , 232;
; expect: .version 4.3

define i32 @majority(i32 %a, i32 %b, i32 %c) {
  %most = call i32 @llvm.nvvm.lookup3(i32 %a, i32 %b, i32 %c, i32 232)
  ret i32 %most
}
