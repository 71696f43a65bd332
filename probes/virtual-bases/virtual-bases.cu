// A diamond. Each side builds its own object: one with a virtual base must never be copied across.
#include <cuda_doctor/layout_probe.cuh>

struct DiamondTop {
  int shared;
};

struct DiamondLeft : virtual DiamondTop {
  int left;
};

struct DiamondRight : virtual DiamondTop {
  int right;
};

struct Diamond : DiamondLeft, DiamondRight {
  int own;
};

CUDA_DOCTOR_LAYOUT(Diamond) {
  CUDA_DOCTOR_MEMBER(left);
  CUDA_DOCTOR_MEMBER(right);
  CUDA_DOCTOR_MEMBER(own);
  CUDA_DOCTOR_MEMBER(shared);
}
