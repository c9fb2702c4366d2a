define i32 @f(ptr %from, i32 %x) {
  %pair = alloca {i32, i32}, align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %pair, ptr align 4 %from, i64 8, i1 false)
  %wrapped = insertvalue {ptr} poison, ptr %pair, 0
  %address = extractvalue {ptr} %wrapped, 0
  %first = load i32, ptr %address
  ; This is left for `fold`.
  %same = add i32 %first, 0
  ret i32 %same
}
