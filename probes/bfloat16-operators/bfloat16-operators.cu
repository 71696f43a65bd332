// Code that brings its own operator for __nv_bfloat16, as much code from before CUDA 12.2 does.
#include <cuda_bf16.h>

#include <cuda_doctor/probe.cuh>

__device__ bool operator==(__nv_bfloat16 left, __nv_bfloat16 right) {
  return __bfloat162float(left) == __bfloat162float(right);
}

__global__ void compare(int* passed) {
  const __nv_bfloat16 one = __float2bfloat16(1.0f);
  const __nv_bfloat16 two = __float2bfloat16(2.0f);
  *passed = one == one && !(one == two);
}

CUDA_DOCTOR_KERNEL_TEST(compare)
