#include <cuda_runtime_api.h>

#include <cstddef>
#include <initializer_list>

void named_elsewhere(const int* in, int* out);

void* operator new(std::size_t bytes) {
  void* memory = nullptr;
  cudaMallocManaged(&memory, bytes);
  return memory;
}

void pin(void* memory, std::size_t bytes) {
  cudaHostRegister(memory, bytes, cudaHostRegisterMapped);
}

void allow_shared(const void* kernel) {
  for (const void* one : {kernel, reinterpret_cast<const void*>(named_elsewhere)}) {
    cudaFuncSetAttribute(one, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000);
  }
}
