#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))

struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);

struct alignas(32) Matrix { float *data; int rows, columns; };
struct Empty {};

extern "C" __global__ void saxpy(int n, float a, const float *__restrict__ x, float *__restrict__ y) {
  int i = __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + __builtin_amdgcn_workitem_id_x();
  if (i < n) y[i] += a * x[i];
}

template <class T, int N> __attribute__((noinline)) __device__ T exchange(T value) {
  __shared__ T slots[N];
  unsigned id = __builtin_amdgcn_workitem_id_x();
  slots[id % N] = value;
  __builtin_amdgcn_s_barrier();
  return slots[(id + 1) % N];
}

template <class T> __global__ __attribute__((amdgpu_flat_work_group_size(1, 256))) void rotate(T *data, bool twice) {
  *data = exchange<T, 33>(*data) + exchange<short, 7>(twice);
}
template __global__ void rotate(double *, bool);
template __global__ void rotate(char *, bool);

extern __shared__ double scratch[];
__global__ __attribute__((amdgpu_max_num_work_groups(16, 4))) void transpose(Empty, Matrix m, char shift, __int128 key) {
  __shared__ volatile char mark[5];
  mark[shift] = key;
  scratch[m.rows] = m.data[m.columns];
  __builtin_amdgcn_s_barrier();
  m.data[0] = scratch[shift] + mark[1];
}

__global__ void dispatch(float *out, int which) {
  float (*const choices[])(float) = {exchange<float, 9>, exchange<float, 2>};
  *out = choices[which](*out);
}
