// Code that relies on the operators of cuda_fp16.h.
#include <cuda_fp16.h>

#include <cuda_doctor/probe.cuh>

__global__ void add(int* passed) {
  const half one = __float2half(1.0f);
  const half two = __float2half(2.0f);
  *passed = one + one == two;
}

CUDA_DOCTOR_KERNEL_TEST(add)
