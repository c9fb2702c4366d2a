#include "prelude.h"

static __device__ float exponential(float x) { return __nvvm_ex2_approx_f(x * 1.44269504f); }

// One block for each row.
extern "C" __global__ void softmax(float *__restrict__ shares, const float *__restrict__ scores, int width) {
  scores += blockIdx.x * long(width);
  shares += blockIdx.x * long(width);
  float top = -__builtin_inff(), sum = 0;
  for (int x = threadIdx.x; x < width; x += BLOCK)
    top = __builtin_fmaxf(top, scores[x]);
  top = reduce_block(top, top, [](float a, float b) { return __builtin_fmaxf(a, b); });
  for (int x = threadIdx.x; x < width; x += BLOCK)
    sum += exponential(scores[x] - top);
  float scale = 1 / reduce_block(sum, 0, [](float a, float b) { return a + b; });
  for (int x = threadIdx.x; x < width; x += BLOCK)
    shares[x] = exponential(scores[x] - top) * scale;
}
