; Adds the values of a block of 128 threads to a total: within each warp by shuffles, and across warps in shared memory.
target triple = "nvptx64-nvidia-cuda"

@warp_sums = internal addrspace(3) global [4 x i32] undef, align 16

define ptx_kernel void @block_sum(ptr noalias readonly %values, ptr %total) "nvvm.reqntid"="128" {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %first = shl nuw i32 %block, 7
  %i = or disjoint i32 %first, %thread
  %index = zext i32 %i to i64
  %value.at = getelementptr inbounds i32, ptr %values, i64 %index
  %value = load i32, ptr %value.at, align 4
  br label %fold

fold:
  %distance = phi i32 [ 16, %entry ], [ %nearer, %fold ]
  %partial = phi i32 [ %value, %entry ], [ %sum, %fold ]
  %other = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %partial, i32 %distance, i32 31)
  %sum = add i32 %partial, %other
  %nearer = lshr i32 %distance, 1
  %folded = icmp eq i32 %nearer, 0
  br i1 %folded, label %share, label %fold

share:
  %lane = and i32 %thread, 31
  %leads_warp = icmp eq i32 %lane, 0
  br i1 %leads_warp, label %publish, label %meet

publish:
  %warp = lshr i32 %thread, 5
  %slot = getelementptr inbounds i32, ptr addrspacecast (ptr addrspace(3) @warp_sums to ptr), i32 %warp
  store i32 %sum, ptr %slot, align 4
  br label %meet

meet:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %leads_block = icmp eq i32 %thread, 0
  br i1 %leads_block, label %finish, label %done

finish:
  %sums = load <4 x i32>, ptr addrspace(3) @warp_sums, align 16
  %all = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %sums)
  %before = atomicrmw add ptr %total, i32 %all syncscope("device") monotonic
  br label %done

done:
  ret void
}
