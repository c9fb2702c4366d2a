@g = external addrspace(16) global i8

define void @f() {
  call addrspace(16) void @g()
  ret void
}
