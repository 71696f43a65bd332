// Code that brings its own operator for half, as much code from before CUDA 12.2 does.
#include <cuda_fp16.h>

#include <cuda_doctor/probe.cuh>

__device__ bool operator==(half left, half right) {
  return __half2float(left) == __half2float(right);
}

__global__ void compare(int* passed) {
  const half one = __float2half(1.0f);
  const half two = __float2half(2.0f);
  *passed = one == one && !(one == two);
}

CUDA_DOCTOR_KERNEL_TEST(compare)
