kernel void sample(float amplitude, global const float4 *times, global float4 *heights, local float4 *tile) {
  size_t index = get_global_id(0), place = get_local_id(0);
  tile[place] = amplitude * sin(times[index]);
  barrier(CLK_LOCAL_MEM_FENCE);
  heights[index] = fmax(tile[place], tile[place ^ 1]);
}
