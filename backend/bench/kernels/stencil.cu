#include "prelude.h"

// One step of heat flow on a square plate whose edge is held fixed.
extern "C" __global__ void stencil(float *__restrict__ next, const float *__restrict__ heat, int side, float rate) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= side || y >= side)
    return;
  int at = y * side + x;
  float value = heat[at];
  if (x > 0 && y > 0 && x < side - 1 && y < side - 1)
    value += rate * (heat[at - 1] + heat[at + 1] + heat[at - side] + heat[at + side] - 4 * value);
  next[at] = value;
}
