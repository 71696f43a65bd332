// Turns types into a program that prints where the host and a kernel really find their members.
//
//   struct Pair { char tag; double value; };
//   CUDA_DOCTOR_LAYOUT(Pair) {
//     CUDA_DOCTOR_MEMBER(tag);
//     CUDA_DOCTOR_MEMBER(value);
//   }
//
// Use it at global scope, for any number of types. The header supplies main(), which exits with 1
// if the two sides differ. Sizes are in bytes and places in bits; -1 is a member without storage.
//
//   type Pair: host 16, device 16
//     member tag: host 0, device 0
//     member value: host 64, device 64
#pragma once

#if !defined(__CUDACC__)

// For a compiler that is only asked how it would lay the types out.
#define __host__
#define __device__
#define CUDA_DOCTOR_MEMBER(member)
#define CUDA_DOCTOR_LAYOUT(...)                \
  static_assert(sizeof(__VA_ARGS__) != 0, ""); \
  inline void cuda_doctor_members(__VA_ARGS__*)

#elif defined(CUDA_DOCTOR_COMPILE_ONLY)

// The type only has to reach a kernel, which must use it for nvcc to lay it out.
#define CUDA_DOCTOR_MEMBER(member) static_cast<void>(sizeof(decltype(object->member)))
#define CUDA_DOCTOR_LAYOUT(...)                                        \
  __global__ void cuda_doctor_step(__VA_ARGS__* object, void** next) { \
    *next = (void*)(object + 1);                                       \
  }                                                                    \
  inline void cuda_doctor_members(__VA_ARGS__* object)

#else

#include "layout_program.cuh"

#define CUDA_DOCTOR_MEMBER(member) \
  finder.find(#member, [object] { return ::cuda_doctor::first_byte_of(object->member); })
#define CUDA_DOCTOR_LAYOUT(...)                                                \
  template <>                                                                  \
  struct cuda_doctor::ProbedType<__VA_ARGS__> {                                \
    static const int index;                                                    \
    __host__ __device__ static void find_members(__VA_ARGS__*, MemberFinder&); \
  };                                                                           \
  const int cuda_doctor::ProbedType<__VA_ARGS__>::index =                      \
      ::cuda_doctor::enlist(::cuda_doctor::compare_sides<__VA_ARGS__>);        \
  __host__ __device__ void cuda_doctor::ProbedType<__VA_ARGS__>::find_members( \
      __VA_ARGS__* object, MemberFinder& finder)

#endif
