#include "prelude.h"

extern "C" __global__ void saxpy(float *y, const float *__restrict__ x, int count, float scale) {
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count)
    y[index] += scale * x[index];
}
