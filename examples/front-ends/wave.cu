// Needs no CUDA headers: it declares the little that it uses of them.

#include <__clang_cuda_builtin_vars.h>

#define __device__ __attribute__((device))
#define __global__ __attribute__((global))

extern "C" __device__ float __nv_sinf(float);

struct Wave {
  float amplitude, frequency;

  __device__ float at(float time) const { return amplitude * __nv_sinf(frequency * time); }
};

extern "C" __global__ void sample(Wave wave, const float *times, float *heights, int count) {
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count)
    heights[index] = wave.at(times[index]);
}
