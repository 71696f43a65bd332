// An empty base takes no room.
#include <cuda_doctor/layout_probe.cuh>

struct EmptyBase {};

struct OverEmptyBase : EmptyBase {
  char tag;
  int value;
};

CUDA_DOCTOR_LAYOUT(OverEmptyBase) {
  CUDA_DOCTOR_MEMBER(tag);
  CUDA_DOCTOR_MEMBER(value);
}
