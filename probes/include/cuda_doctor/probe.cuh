// What every probe program shares. Its exit status is one of the three below.
//
// cuda-doctor defines CUDA_DOCTOR_COMPILE_ONLY for a probe that it will not run. That leaves out
// main() and the standard headers, which are most of the time that a probe takes to compile.
#pragma once

#ifdef CUDA_DOCTOR_COMPILE_ONLY

#define CUDA_DOCTOR_KERNEL_TEST(kernel)

#else

#include <cstdio>

#include "device_memory.cuh"

// Defines main() to run `__global__ void kernel(int* passed)` in one thread. The kernel sets
// `*passed` to 1 if it computed what it should.
#define CUDA_DOCTOR_KERNEL_TEST(kernel)                                        \
  int main() {                                                                 \
    return ::cuda_doctor::run_probe([] {                                       \
      const auto passed = ::cuda_doctor::make_unique<int>(0);                  \
      kernel<<<1, 1>>>(passed.get());                                          \
      CUDA_DOCTOR_CHECK(cudaGetLastError());                                   \
      return ::cuda_doctor::announce(::cuda_doctor::fetch(passed.get()) == 1); \
    });                                                                        \
  }

namespace cuda_doctor {

constexpr int kProbePassed = 0;
constexpr int kProbeFailed = 1;
constexpr int kProbeMetCudaError = 2;

// Waits for the kernels before it.
template <class T>
T fetch(const T* on_device) {
  T value;
  CUDA_DOCTOR_CHECK(cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

inline bool announce(bool passed) {
  std::puts(passed ? "passed" : "failed: the kernel gave a wrong result");
  return passed;
}

// The exit status for `bool body()`.
template <class Body>
int run_probe(Body body) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
  try {
    return body() ? kProbePassed : kProbeFailed;
  } catch (const CudaError& error) {
    std::printf("%s\n", error.what());
    return kProbeMetCudaError;
  }
#else
  return body() ? kProbePassed : kProbeFailed;
#endif
}

}  // namespace cuda_doctor

#endif
