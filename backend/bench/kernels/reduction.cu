#include "prelude.h"

// Each block writes the sum of its share of the values.
extern "C" __global__ void reduction(float *sums, const float *__restrict__ values, int count) {
  float sum = 0;
  for (int index = blockIdx.x * BLOCK + threadIdx.x; index < count; index += gridDim.x * BLOCK)
    sum += values[index];
  sum = reduce_block(sum, 0, [](float a, float b) { return a + b; });
  if (threadIdx.x == 0)
    sums[blockIdx.x] = sum;
}
