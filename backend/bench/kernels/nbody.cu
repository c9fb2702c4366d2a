#include "prelude.h"

// The pull of all bodies on each. `w` is a body's mass, and `count` is a multiple of BLOCK.
extern "C" __global__ void nbody(float4 *__restrict__ pulls, const float4 *__restrict__ bodies, int count,
                                 float softening) {
  __shared__ float4 tile[BLOCK];
  int index = blockIdx.x * BLOCK + threadIdx.x;
  float4 self = bodies[index], pull = {};
  for (int first = 0; first < count; first += BLOCK) {
    tile[threadIdx.x] = bodies[first + threadIdx.x];
    __syncthreads();
#pragma unroll 8
    for (float4 other : tile) {
      float x = other.x - self.x, y = other.y - self.y, z = other.z - self.z;
      float inverse = __nvvm_rsqrt_approx_f(x * x + y * y + z * z + softening);
      float strength = other.w * inverse * inverse * inverse;
      pull.x += x * strength;
      pull.y += y * strength;
      pull.z += z * strength;
    }
    __syncthreads();
  }
  pulls[index] = pull;
}
