// Variables in every kind of scope and memory. The input is the words 5, 7 and 9.
// A comment says what a debugger must show when it stops before that line, for the first time or the given one.

#include "../../../backend/bench/kernels/prelude.h"

#define __constant__ __attribute__((constant))
#define INLINED __attribute__((always_inline)) inline

struct Pair {
  int left;
  float right;
};

__device__ int counter = 3;
__constant__ short limits[3] = {-1, 2, 300};
namespace tuning {
__device__ double rate = 0.25;
}

__device__ INLINED int square(int value) {
  int product = value * value;
  return product; // stop: value = 5; product = 25  // stop 2: value = 6; product = 36
}

__device__ INLINED int sum_of_squares(int first) {
  int total = square(first);
  total += square(first + 1);
  return total; // stop: first = 5; total = 61
}

__device__ int factorial(int n) {
  if (n < 2)
    return 1; // stop: n = 1
  int below = factorial(n - 1);
  return n * below; // stop: n = 2; below = 1  // stop 4: n = 5; below = 24
}

__device__ float weigh(Pair pair, const int &scale) {
  pair.left *= scale;
  return pair.left + pair.right; // stop: pair = {left = 35, right = 1.5}; scale = &7
}

extern "C" __global__ void k(const int *in, int *out) {
  __shared__ int tile[3];
  int seed = in[0], total = 0;
  for (int index = 0; index < 3; index++) {
    tile[index] = in[index] + 1;
    if (index == 1) {
      int seed = -index;
      total += seed; // stop: seed = -1; index = 1; total = 6
      continue; // stop: total = 5
    }
    total += tile[index]; // stop: index = 0; seed = 5  // stop 2: index = 2; seed = 5; total = 5
  }
  counter += total; // stop: total = 15; tile = [6, 8, 10]; counter = 3; limits = [-1, 2, 300]; rate = 0.25; in = &5
  Pair pair = {seed, 1.5f};
  auto add = [&total, seed](int more) {
    return total += more + seed; // stop: more = 61; this = &{total = &15, seed = 5}
  };
  add(sum_of_squares(seed));
  out[0] = factorial(seed) + weigh(pair, in[1]) * tuning::rate + limits[2]; // stop: total = 81; counter = 18
}
