; Every kind of argument, qualifier and attribute.
target datalayout = "e-p:64:64-p3:32:32-p5:32:32-i64:64-v96:128-A5"
target triple = "amdgcn-amd-amdhsa"

%pair = type { i8, double }

define amdgpu_kernel void @buffers(ptr addrspace(1) noalias readonly %in, ptr addrspace(1) noalias writeonly %out,
                                   ptr addrspace(4) %table, ptr addrspace(3) align 16 %tile, <3 x i16> %step,
                                   ptr addrspace(4) byref(%pair) align 16 %pair) #0
    !kernel_arg_addr_space !0 !kernel_arg_access_qual !1 !kernel_arg_type !2 !kernel_arg_base_type !3
    !kernel_arg_type_qual !4 !kernel_arg_name !5 !reqd_work_group_size !6 !vec_type_hint !7 {
  ret void
}

define amdgpu_kernel void @objects(ptr addrspace(4) %image, ptr addrspace(4) %sampler, ptr addrspace(1) %pipe,
                                   ptr addrspace(1) %queue) #1
    !kernel_arg_access_qual !8 !kernel_arg_type !9 !kernel_arg_base_type !9 !kernel_arg_type_qual !10
    !work_group_size_hint !6 {
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="1,128" "uniform-work-group-size"="true" "amdgpu-no-heap-ptr" }
attributes #1 = { "amdgpu-no-implicitarg-ptr" "amdgpu-max-num-workgroups"="7,1,4294967295" }

!opencl.ocl.version = !{!11}
!llvm.printf.fmts = !{!12}

!0 = !{i32 1, i32 1, i32 2, i32 3, i32 0, i32 0}
!1 = !{!"none", !"none", !"none", !"none", !"none", !"none"}
!2 = !{!"pixel*", !"double*", !"half*", !"long2*", !"ushort3", !"struct pair"}
!3 = !{!"uchar __attribute__((ext_vector_type(4)))*", !"double*", !"half*", !"long2*", !"ushort3", !"struct pair"}
!4 = !{!"restrict const", !"restrict volatile", !"const", !"", !"", !""}
!5 = !{!"source", !"result", !"table", !"tile", !"step", !"pair"}
!6 = !{i32 16, i32 4, i32 2}
!7 = !{<4 x i8> poison, i32 0}
!8 = !{!"read_write", !"none", !"write_only", !"none"}
!9 = !{!"image2d_array_t", !"sampler_t", !"float", !"queue_t"}
!10 = !{!"", !"", !"pipe", !""}
!11 = !{i32 1, i32 2}
!12 = !{!"1:2:4:8:%u of %s\5Cn"}
