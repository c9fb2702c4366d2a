; The first is only read, and stays where it is.
define ptx_kernel void @k(ptr byval(i32) %read, ptr byval(i32) %written) {
  %x = load i32, ptr %read
  store volatile i32 %x, ptr %written
  ret void
}
