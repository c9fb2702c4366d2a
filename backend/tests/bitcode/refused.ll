; Each function has one thing that the target lacks. `llvm-as refused.ll`, from LLVM 22, makes refused.bc.

@own = thread_local global i32 0

declare void @far() addrspace(1)
declare void @any(...)

define void @thread_local() {
  store i32 1, ptr @own
  ret void
}

define void @prefix() noinline prefix i32 1 {
  ret void
}

define void @prologue() noinline prologue i8 1 {
  ret void
}

define void @far_callee() {
  call addrspace(1) void @far()
  ret void
}

define void @forward(...) {
  musttail call void (...) @any(...)
  ret void
}

define void @bundle() {
  call void (...) @any() [ "harmless"(i32 1), "kcfi"(i32 2) ]
  ret void
}

define void @signed_pointer() {
  call void (...) @any(ptr ptrauth (ptr @any, i32 0))
  ret void
}

define void @shared_stack() {
  %variable = alloca i32, addrspace(3)
  ret void
}

define void @foreign_space() {
  %pointer = inttoptr i32 1 to ptr addrspace(16)
  ret void
}

define void @wide_exponent() {
  %exponent = load i64, ptr null
  %power = call float @llvm.powi.f32.i64(float 1.0, i64 %exponent)
  ret void
}
