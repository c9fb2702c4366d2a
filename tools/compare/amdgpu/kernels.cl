typedef struct { char tag; double weight; short more[5]; } record;
typedef uint4 texel;

kernel void scalars(char a, ushort b, float3 c, long d, record e, uchar16 f, global double *out) {
  *out = a + b + c.z + d + e.weight + f.sa;
}

__attribute__((reqd_work_group_size(64, 2, 1), vec_type_hint(ushort8)))
kernel void reverse(global const float *restrict in, global volatile float *out, constant int *step, local float *spare) {
  local float tile[128];
  local char flags[3];
  uint id = __builtin_amdgcn_workitem_id_x();
  tile[id] = in[id];
  flags[id % 3] = id;
  spare[id] = *step;
  __builtin_amdgcn_s_barrier();
  out[id] = tile[127 - id] + flags[*step] + spare[1];
}

__attribute__((work_group_size_hint(8, 8, 1)))
kernel void images(read_only image2d_t a, write_only image3d_t b, read_write image1d_buffer_t c, sampler_t d,
                   global texel *e) {}

kernel void channels(read_only pipe int in, write_only pipe float4 out, queue_t queue, clk_event_t global *event) {}

kernel void report(int count, float mean) {
  printf("%d items: \"mean\" %f\n", count, mean);
  printf("done; # %s\n", "yes");
}

kernel void sizes(global uint *out) { *out = __builtin_amdgcn_workgroup_size_x() + __builtin_amdgcn_grid_size_y(); }
