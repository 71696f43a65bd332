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

// Owns one T, or for `T[]` an array. It has no `*` or `->`: the pointer is for kernels and
// cudaMemcpy. std::unique_ptr would offer both, and does not compile under -fpack-struct.
template <class T>
class unique_ptr {
 public:
  using element_type = typename std::remove_extent<T>::type;

  unique_ptr() noexcept = default;
  explicit unique_ptr(element_type* from_cuda_malloc) noexcept : memory_(from_cuda_malloc) {}
  unique_ptr(unique_ptr&& other) noexcept : memory_(other.release()) {}
  unique_ptr& operator=(unique_ptr&& other) noexcept {
    reset(other.release());
    return *this;
  }
  ~unique_ptr() { reset(); }

  element_type* get() const noexcept { return memory_; }
  explicit operator bool() const noexcept { return memory_ != nullptr; }

  element_type* release() noexcept {
    element_type* const memory = memory_;
    memory_ = nullptr;
    return memory;
  }

  void reset(element_type* from_cuda_malloc = nullptr) noexcept {
    element_type* const old = memory_;
    memory_ = from_cuda_malloc;
    if (old != nullptr) DeviceDeleter()(old);
  }

 private:
  element_type* memory_ = nullptr;
};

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
