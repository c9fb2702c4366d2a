// The little that the kernels need of CUDA's headers, so that they compile without a toolkit.

#include <__clang_cuda_builtin_vars.h>

#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))

// The threads in every block.
constexpr int BLOCK = 256;

struct alignas(16) float4 {
  float x, y, z, w;
};

// Clang makes atomicAdd seq_cst, which tdllc honours and llc drops. This means the same to both.
template <class T> __device__ void add_relaxed(T *to, T amount) {
  __scoped_atomic_fetch_add(to, amount, __ATOMIC_RELAXED, __MEMORY_SCOPE_SYSTEM);
}

template <class Combine> __device__ float reduce_warp(float value, Combine combine) {
  for (int distance = 16; distance > 0; distance /= 2)
    value = combine(value, __nvvm_shfl_sync_bfly_f32(~0u, value, distance, 31));
  return value;
}

// Gives every thread of the block the result. Each lambda has its own `warps`, so calls need no barrier between them.
template <class Combine> __device__ float reduce_block(float value, float identity, Combine combine) {
  __shared__ float warps[BLOCK / 32];
  int lane = threadIdx.x % 32;
  value = reduce_warp(value, combine);
  if (lane == 0)
    warps[threadIdx.x / 32] = value;
  __syncthreads();
  return reduce_warp(lane < BLOCK / 32 ? warps[lane] : identity, combine);
}
