; Types that no register fits: a 3-bit global, an array of flags, a pair of bytes and a 96-bit counter.
target triple = "nvptx64-nvidia-cuda"

@step = addrspace(1) global i3 3
@is_prime = internal addrspace(4) constant [8 x i1] [i1 0, i1 0, i1 1, i1 1, i1 0, i1 1, i1 0, i1 1]

define internal <2 x i8> @brighten(<2 x i8> %pixels, i3 %by) noinline {
  %byte = zext i3 %by to i8
  %one = insertelement <2 x i8> poison, i8 %byte, i32 0
  %both = shufflevector <2 x i8> %one, <2 x i8> poison, <2 x i32> zeroinitializer
  %brighter = call <2 x i8> @llvm.uadd.sat.v2i8(<2 x i8> %pixels, <2 x i8> %both)
  ret <2 x i8> %brighter
}

define ptx_kernel void @odd_types(ptr %pixels, ptr %counter) {
  %step = load i3, ptr addrspace(1) @step
  %old = load <2 x i8>, ptr %pixels, align 2
  %new = call <2 x i8> @brighten(<2 x i8> %old, i3 %step)
  store <2 x i8> %new, ptr %pixels, align 2

  %index = zext i3 %step to i32
  %flag.at = getelementptr inbounds i1, ptr addrspace(4) @is_prime, i32 %index
  %flag = load i1, ptr addrspace(4) %flag.at
  %increment = zext i1 %flag to i96
  %count = load i96, ptr %counter, align 8
  %next = add i96 %count, %increment
  store i96 %next, ptr %counter, align 8
  ret void
}
