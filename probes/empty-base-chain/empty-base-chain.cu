// Nor does a chain of them, as expression templates and tag hierarchies have.
#include <cuda_doctor/layout_probe.cuh>

struct ChainRoot {};
struct ChainMiddle : ChainRoot {};
struct ChainEnd : ChainMiddle {};

struct OverChain : ChainEnd {
  short tag;
  int value;
};

CUDA_DOCTOR_LAYOUT(OverChain) {
  CUDA_DOCTOR_MEMBER(tag);
  CUDA_DOCTOR_MEMBER(value);
}
