// Code that relies on the operators of cuda_bf16.h.
#include <cuda_bf16.h>

#include <cuda_doctor/probe.cuh>

__global__ void add(int* passed) {
  const __nv_bfloat16 one = __float2bfloat16(1.0f);
  const __nv_bfloat16 two = __float2bfloat16(2.0f);
  *passed = one + one == two;
}

CUDA_DOCTOR_KERNEL_TEST(add)
