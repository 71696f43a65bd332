// The running half of layout_probe.cuh. Nothing here trusts sizeof or offsetof in device code, and
// only integers cross to the device, so it works under the very flags that break layouts.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <type_traits>

#include "probe.cuh"

namespace cuda_doctor {

constexpr int kMaxProbedTypes = 4096;
constexpr int kMaxProbedMembers = 1024;
constexpr int kStorageAlignment = 256;  // what cudaMalloc gives
constexpr int kBytesPastTheEnd = 64;    // a member may lie beyond the size that its side claims

template <class T>
struct ProbedType;

// A bit-field binds as a copy of its value, and anything else as itself.
template <class Member>
__host__ __device__ int first_byte_of(const Member& member) {
  return reinterpret_cast<const volatile unsigned char&>(member);
}

// Keeps the optimiser from reasoning about what the object holds.
__host__ __device__ inline void forget_memory() {
  asm volatile("" ::: "memory");
}

// Finds a member by flipping one bit of the object after another until reading the member shows it.
class MemberFinder {
 public:
  __host__ __device__ MemberFinder(unsigned char* bytes, int size, int* places, const char** names)
      : bytes_(bytes), places_(places), names_(names), size_(size) {}

  template <class Read>
  __host__ __device__ void find(const char* name, Read read) {
    if (count_ == kMaxProbedMembers) return;
    if (names_ != nullptr) names_[count_] = name;
    places_[count_++] = first_bit(read);
  }

  __host__ __device__ int count() const { return count_; }

 private:
  // Downwards, so that the pointer which leads to a virtual base is never reached.
  template <class Read>
  __host__ __device__ int first_bit(Read read) {
    const int before = read();
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (int bit = 8 * size_ - 1; bit >= 0; --bit) {
      flip(bit);
      const int changed = read() ^ before;
      flip(bit);
      for (int lowest = 0; lowest < 8 && changed != 0; ++lowest) {
        if ((changed >> lowest & 1) != 0) return bit - lowest;
      }
    }
    return -1;
  }

  __host__ __device__ void flip(int bit) {
    volatile unsigned char* byte = bytes_ + bit / 8;
    *byte = static_cast<unsigned char>(*byte ^ 1 << bit % 8);
    forget_memory();
  }

  unsigned char* bytes_;
  int* places_;
  const char** names_;
  int size_;
  int count_ = 0;
};

// Only a type that holds pointers to its virtual bases cannot be read from zeroed bytes.
template <class T>
using NeedsConstruction = std::integral_constant<bool, !std::is_trivially_copyable<T>::value &&
                                                           std::is_default_constructible<T>::value>;

template <class T>
__host__ __device__ T* object_in(unsigned char* bytes, std::true_type) {
  return ::new (static_cast<void*>(bytes)) T;
}

template <class T>
__host__ __device__ T* object_in(unsigned char* bytes, std::false_type) {
  return reinterpret_cast<T*>(bytes);
}

// Writes the size and then each member's first bit to `results`. Returns the number of members.
template <class T>
__host__ __device__ int measure(T* storage, int capacity, int* results, const char** names) {
  unsigned char* bytes = reinterpret_cast<unsigned char*>(storage);
  results[0] = static_cast<int>(reinterpret_cast<unsigned char*>(storage + 1) - bytes);
  const int searched = results[0] + kBytesPastTheEnd;
  if (searched > capacity) return 0;
  T* object = object_in<T>(bytes, NeedsConstruction<T>());
  forget_memory();
  MemberFinder finder(bytes, searched, results + 1, names);
  ProbedType<T>::find_members(object, finder);
  return finder.count();
}

template <class T>
__global__ void measure_on_device(T* storage, int capacity, int* results) {
  measure(storage, capacity, results, nullptr);
}

// As the host compiler spells it: its signature ends with "[with T = NAME]" or "[T = NAME]".
template <class T>
void print_name_of() {
  const char* name = std::strstr(__PRETTY_FUNCTION__, "T = ") + std::strlen("T = ");
  std::printf("%.*s", static_cast<int>(std::strlen(name)) - 1, name);
}

template <class T>
bool compare_sides() {
  // Packing on the host can make a type many times larger on the device.
  constexpr int capacity = 64 * static_cast<int>(sizeof(T)) + 4096;
  alignas(kStorageAlignment) static unsigned char host_bytes[capacity];
  static const char* names[kMaxProbedMembers];
  static int host[1 + kMaxProbedMembers];
  static int device[1 + kMaxProbedMembers];
  const int count = measure(reinterpret_cast<T*>(host_bytes), capacity, host, names);

  const auto storage = make_unique<unsigned char[]>(capacity);
  const auto results = make_unique<int[]>(1 + kMaxProbedMembers);
  measure_on_device<T><<<1, 1>>>(reinterpret_cast<T*>(storage.get()), capacity, results.get());
  CUDA_DOCTOR_CHECK(cudaGetLastError());
  CUDA_DOCTOR_CHECK(cudaMemcpy(device, results.get(), sizeof device, cudaMemcpyDeviceToHost));

  std::printf("type ");
  print_name_of<T>();
  std::printf(": host %d, device %d\n", host[0], device[0]);
  bool same = host[0] == device[0];
  for (int i = 1; i <= count; ++i) {
    std::printf("  member %s: host %d, device %d\n", names[i - 1], host[i], device[i]);
    same = same && (host[i] == device[i] || host[i] < 0 || device[i] < 0);
  }
  return same;
}

static bool (*comparisons[kMaxProbedTypes])();
static int comparison_count;

inline int enlist(bool (*comparison)()) {
  if (comparison_count == kMaxProbedTypes) {
    std::printf("a layout probe may have at most %d types\n", kMaxProbedTypes);
    std::abort();
  }
  comparisons[comparison_count] = comparison;
  return comparison_count++;
}

inline bool compare_every_type() {
  bool same = true;
  for (int i = 0; i < comparison_count; ++i) same = comparisons[i]() && same;
  std::puts(same ? "host and device agree" : "host and device differ");
  return same;
}

}  // namespace cuda_doctor

int main() {
  return cuda_doctor::run_probe(cuda_doctor::compare_every_type);
}
