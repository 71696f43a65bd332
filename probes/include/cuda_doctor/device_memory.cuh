// Ownership of device memory, and CUDA calls that cannot fail unnoticed. Needs C++11.
//
//   auto values = cuda_doctor::make_unique<float[]>(count);
//   scale<<<blocks, threads>>>(values.get(), count);
//   CUDA_DOCTOR_CHECK(cudaGetLastError());       // a launch that was refused
//   CUDA_DOCTOR_CHECK(cudaDeviceSynchronize());  // a kernel that failed
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <memory>
#include <type_traits>

// Throws cuda_doctor::CudaError unless the call returns cudaSuccess. Where exceptions are turned
// off, prints the same message and aborts.
#define CUDA_DOCTOR_CHECK(...) ::cuda_doctor::check((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

namespace cuda_doctor {

class CudaError : public std::exception {
 public:
  CudaError(cudaError_t code, const char* call, const char* file, int line) noexcept : code_(code) {
    std::snprintf(message_, sizeof message_, "%.500s:%d: %s (%s) from %.300s", file, line,
                  cudaGetErrorName(code), cudaGetErrorString(code), call);
  }

  cudaError_t code() const noexcept { return code_; }
  const char* what() const noexcept override { return message_; }

 private:
  cudaError_t code_;
  char message_[1024];
};

inline void check(cudaError_t code, const char* call, const char* file, int line) {
  if (code == cudaSuccess) return;
  // Otherwise the next cudaGetLastError() would blame this error on an innocent launch.
  static_cast<void>(cudaGetLastError());
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
  throw CudaError(code, call, file, line);
#else
  std::fprintf(stderr, "%s\n", CudaError(code, call, file, line).what());
  std::abort();
#endif
}

// cudaFree fails after a kernel has crashed and while the process exits. A destructor can do
// nothing about either, and the first also fails the next checked call.
struct DeviceDeleter {
  void operator()(const void* memory) const noexcept {
    static_cast<void>(cudaFree(const_cast<void*>(memory)));
  }
};

// The pointer is for kernels and cudaMemcpy: host code must not follow it.
template <class T>
using unique_ptr = std::unique_ptr<T, DeviceDeleter>;

namespace detail {

template <class T>
T* allocate(std::size_t count, const char* file, int line) {
  static_assert(std::is_trivially_copyable<T>::value,
                "device memory is filled with bytes: no constructor or destructor runs there");
  const bool size_fits = count <= static_cast<std::size_t>(-1) / sizeof(T);
  check(size_fits ? cudaSuccess : cudaErrorMemoryAllocation, "make_unique", file, line);
  void* memory = nullptr;
  if (count != 0) check(cudaMalloc(&memory, count * sizeof(T)), "cudaMalloc", file, line);
  return static_cast<T*>(memory);
}

}  // namespace detail

// One object: a copy of `value`. An error names the caller's line.
template <class T>
typename std::enable_if<!std::is_array<T>::value, unique_ptr<T>>::type make_unique(
    const T& value = T(), const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  unique_ptr<T> object(detail::allocate<T>(1, file, line));
  check(cudaMemcpy(object.get(), &value, sizeof(T), cudaMemcpyHostToDevice), "cudaMemcpy", file,
        line);
  return object;
}

// `count` elements with every byte zero; null if `count` is 0.
template <class T>
typename std::enable_if<std::is_array<T>::value && std::extent<T>::value == 0, unique_ptr<T>>::type
make_unique(std::size_t count, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  using Element = typename std::remove_extent<T>::type;
  unique_ptr<T> array(detail::allocate<Element>(count, file, line));
  if (array) check(cudaMemset(array.get(), 0, count * sizeof(Element)), "cudaMemset", file, line);
  return array;
}

}  // namespace cuda_doctor
