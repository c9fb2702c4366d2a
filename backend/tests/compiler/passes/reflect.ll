@question = private constant [12 x i8] c"__CUDA_ARCH\00"
declare i32 @__nvvm_reflect(ptr)

define i1 @f() {
  %processor = call i32 @__nvvm_reflect(ptr @question)
  %is_new = icmp uge i32 %processor, 900
  ret i1 %is_new
}
