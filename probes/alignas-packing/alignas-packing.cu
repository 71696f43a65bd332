// Under #pragma pack the host compiler caps a member's alignas, and device code does not.
#include <cuda_doctor/layout_probe.cuh>

#pragma pack(push, 4)
struct AlignedInPack {
  char tag;
  alignas(16) float value;
  char last;
};

struct Packed {
  char tag;
  double value;
  char last;
};
#pragma pack(pop)

struct AlignedOutsidePack {
  char tag;
  alignas(16) float value;
  char last;
};

CUDA_DOCTOR_LAYOUT(AlignedInPack) {
  CUDA_DOCTOR_MEMBER(tag);
  CUDA_DOCTOR_MEMBER(value);
  CUDA_DOCTOR_MEMBER(last);
}

CUDA_DOCTOR_LAYOUT(Packed) {
  CUDA_DOCTOR_MEMBER(tag);
  CUDA_DOCTOR_MEMBER(value);
  CUDA_DOCTOR_MEMBER(last);
}

CUDA_DOCTOR_LAYOUT(AlignedOutsidePack) {
  CUDA_DOCTOR_MEMBER(tag);
  CUDA_DOCTOR_MEMBER(value);
  CUDA_DOCTOR_MEMBER(last);
}
