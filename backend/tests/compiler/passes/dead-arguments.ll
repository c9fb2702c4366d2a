; Another module's copy of the weak one may look at its parameter.
define internal void @fail(ptr %message, i32 %code) noinline {
  store volatile i32 %code, ptr null
  ret void
}

define weak_odr void @shared(i32 %unused) noinline {
  ret void
}

define void @f(ptr %p, i32 %x) {
  call void @fail(ptr %p, i32 %x)
  call void @shared(i32 %x)
  ret void
}
