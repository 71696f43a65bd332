// The second base needs padding in front and has tail padding that the derived class reuses. nvcc's
// code generator drops the padding in front, while sizeof in device code still gives the host's
// size.
#include <cuda_doctor/layout_probe.cuh>

struct Labelled {
  int label;
};

// The initialisers make its tail padding reusable.
struct Timed {
  int clock = 0;
  long long ticks = 0;
  int laps = 0;
};

struct SecondBase : Labelled, Timed {
  int first;
  int last;
};

struct AlignedBaseFirst : Timed, Labelled {
  int first;
  int last;
};

CUDA_DOCTOR_LAYOUT(SecondBase) {
  CUDA_DOCTOR_MEMBER(label);
  CUDA_DOCTOR_MEMBER(clock);
  CUDA_DOCTOR_MEMBER(ticks);
  CUDA_DOCTOR_MEMBER(laps);
  CUDA_DOCTOR_MEMBER(first);
  CUDA_DOCTOR_MEMBER(last);
}

CUDA_DOCTOR_LAYOUT(AlignedBaseFirst) {
  CUDA_DOCTOR_MEMBER(clock);
  CUDA_DOCTOR_MEMBER(ticks);
  CUDA_DOCTOR_MEMBER(laps);
  CUDA_DOCTOR_MEMBER(label);
  CUDA_DOCTOR_MEMBER(first);
  CUDA_DOCTOR_MEMBER(last);
}
