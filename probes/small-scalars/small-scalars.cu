// Types whose size a flag of the host compiler changes: -fshort-enums, -fshort-wchar.
#include <cuda_doctor/layout_probe.cuh>

enum Rounding { kRoundDown, kRoundUp };

struct SmallScalars {
  Rounding rounding;
  char tag;
  wchar_t letter;
  bool last;
};

CUDA_DOCTOR_LAYOUT(SmallScalars) {
  CUDA_DOCTOR_MEMBER(rounding);
  CUDA_DOCTOR_MEMBER(tag);
  CUDA_DOCTOR_MEMBER(letter);
  CUDA_DOCTOR_MEMBER(last);
}
