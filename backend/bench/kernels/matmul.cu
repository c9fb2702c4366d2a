#include "prelude.h"

// A block of 16 by 16 threads makes a tile of the product, and each thread a patch of the tile.
constexpr int SIDE = 16, PATCH = 4, TILE = SIDE * PATCH;

// The matrices are square, and `size` is a multiple of TILE.
extern "C" __global__ void matmul(float *__restrict__ product, const float *__restrict__ left,
                                  const float *__restrict__ right, int size) {
  __shared__ float left_tile[TILE][SIDE + 1], right_tile[SIDE][TILE];
  int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * TILE, start = blockIdx.x * TILE;
  float patch[PATCH][PATCH] = {};
  for (int depth = 0; depth < size; depth += SIDE) {
    for (int n = 0; n < TILE; n += SIDE) {
      left_tile[n + y][x] = left[(top + n + y) * size + depth + x];
      right_tile[y][n + x] = right[(depth + y) * size + start + n + x];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < SIDE; k++)
      for (int i = 0; i < PATCH; i++)
        for (int j = 0; j < PATCH; j++)
          patch[i][j] += left_tile[i * SIDE + y][k] * right_tile[k][j * SIDE + x];
    __syncthreads();
  }
  for (int i = 0; i < PATCH; i++)
    for (int j = 0; j < PATCH; j++)
      product[(top + i * SIDE + y) * size + start + j * SIDE + x] = patch[i][j];
}
