// Shows that this build runs on this GPU, and what becomes of a launch past the GPU's limits.
#include <cstdio>
#include <cuda_doctor/probe.cuh>

__global__ void mark(int* ran) {
  *ran = 1;
}

#ifndef CUDA_DOCTOR_COMPILE_ONLY

// One attribute at a time, as cudaDeviceProp has another layout under -fpack-struct.
static unsigned print_limit(const char* name, cudaDeviceAttr attribute) {
  int value = 0;
  CUDA_DOCTOR_CHECK(cudaDeviceGetAttribute(&value, attribute, 0));
  std::printf("limit %s: %d\n", name, value);
  return static_cast<unsigned>(value);
}

// Synchronises first, as code does that never asks cudaGetLastError().
static void launch_past(const char* name, unsigned grid_y, unsigned threads, unsigned shared) {
  const auto ran = cuda_doctor::make_unique<int>(0);
  mark<<<dim3(1, grid_y), threads, shared>>>(ran.get());
  const cudaError_t after_waiting = cudaDeviceSynchronize();
  const cudaError_t when_asked = cudaGetLastError();
  std::printf("past %s: kernel %s, synchronize %s, last error %s\n", name,
              cuda_doctor::fetch(ran.get()) == 1 ? "ran" : "skipped",
              cudaGetErrorName(after_waiting), cudaGetErrorName(when_asked));
}

static bool probe_launches() {
  print_limit("grid_x", cudaDevAttrMaxGridDimX);
  const unsigned grid_y = print_limit("grid_y", cudaDevAttrMaxGridDimY);
  print_limit("grid_z", cudaDevAttrMaxGridDimZ);
  print_limit("block_x", cudaDevAttrMaxBlockDimX);
  print_limit("block_y", cudaDevAttrMaxBlockDimY);
  print_limit("block_z", cudaDevAttrMaxBlockDimZ);
  const unsigned threads = print_limit("threads_per_block", cudaDevAttrMaxThreadsPerBlock);
  const unsigned shared = print_limit("shared_memory", cudaDevAttrMaxSharedMemoryPerBlock);
  print_limit("shared_memory_opt_in", cudaDevAttrMaxSharedMemoryPerBlockOptin);

  const auto ran = cuda_doctor::make_unique<int>(0);
  mark<<<1, threads>>>(ran.get());
  CUDA_DOCTOR_CHECK(cudaGetLastError());
  if (!cuda_doctor::announce(cuda_doctor::fetch(ran.get()) == 1)) return false;

  launch_past("grid_y", grid_y + 1, 1, 0);
  launch_past("threads_per_block", 1, threads + 1, 0);
  launch_past("shared_memory", 1, 1, shared + 1);
  return true;
}

int main() {
  return cuda_doctor::run_probe(probe_launches);
}

#endif
