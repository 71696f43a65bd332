// The Itanium rules put every empty base at offset 0. MSVC gives the second a byte of its own.
#include <cuda_doctor/layout_probe.cuh>

struct Copyable {};
struct Comparable {};

struct TwoEmptyBases : Copyable, Comparable {
  int value;
};

struct CopyableAndComparable : Copyable {};

struct TwoChainedBases : CopyableAndComparable {
  int value;
};

CUDA_DOCTOR_LAYOUT(TwoEmptyBases) {
  CUDA_DOCTOR_MEMBER(value);
}

CUDA_DOCTOR_LAYOUT(TwoChainedBases) {
  CUDA_DOCTOR_MEMBER(value);
}
