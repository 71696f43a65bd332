// Bit-fields of mixed types, across a storage unit, and after a zero-width one.
#include <cuda_doctor/layout_probe.cuh>

struct BitFields {
  unsigned char kind : 3;
  unsigned int index : 20;
  unsigned short flags : 12;
  bool valid : 1;
  int : 0;
  int offset : 5;
  unsigned long long address : 48;
  char last;
};

CUDA_DOCTOR_LAYOUT(BitFields) {
  CUDA_DOCTOR_MEMBER(kind);
  CUDA_DOCTOR_MEMBER(index);
  CUDA_DOCTOR_MEMBER(flags);
  CUDA_DOCTOR_MEMBER(valid);
  CUDA_DOCTOR_MEMBER(offset);
  CUDA_DOCTOR_MEMBER(address);
  CUDA_DOCTOR_MEMBER(last);
}
