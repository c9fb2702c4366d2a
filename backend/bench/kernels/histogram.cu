#include "prelude.h"

// Counts the bytes in `count` words. Each thread of a block looks after one bin.
extern "C" __global__ void histogram(unsigned *bins, const unsigned *__restrict__ words, int count) {
  __shared__ unsigned block_bins[BLOCK];
  block_bins[threadIdx.x] = 0;
  __syncthreads();
  for (int index = blockIdx.x * BLOCK + threadIdx.x; index < count; index += gridDim.x * BLOCK) {
    unsigned word = words[index];
    for (int shift = 0; shift < 32; shift += 8)
      add_relaxed(&block_bins[word >> shift & 255], 1u);
  }
  __syncthreads();
  add_relaxed(&bins[threadIdx.x], block_bins[threadIdx.x]);
}
