// Device code treats long double as double, while sizeof there still gives the host's size.
#include <cuda_doctor/layout_probe.cuh>

struct WithLongDouble {
  char tag;
  long double value;
  int last;
};

struct WithDouble {
  char tag;
  double value;
  int last;
};

CUDA_DOCTOR_LAYOUT(WithLongDouble) {
  CUDA_DOCTOR_MEMBER(tag);
  CUDA_DOCTOR_MEMBER(value);
  CUDA_DOCTOR_MEMBER(last);
}

CUDA_DOCTOR_LAYOUT(WithDouble) {
  CUDA_DOCTOR_MEMBER(tag);
  CUDA_DOCTOR_MEMBER(value);
  CUDA_DOCTOR_MEMBER(last);
}
