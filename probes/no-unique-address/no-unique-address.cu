// Such a member may share bytes with its neighbours, and compilers differ on when it does.
#include <cuda_doctor/layout_probe.cuh>

struct Stateless {};

struct WithStatelessMember {
  [[no_unique_address]] Stateless policy;
  int value;
};

struct WithTwoStatelessMembers {
  [[no_unique_address]] Stateless before;
  [[no_unique_address]] Stateless after;
  int value;
};

// For the host compiler, the attribute also lets a derived class use this one's tail padding.
struct TailWithAttribute {
  long long wide;
  char narrow;
  [[no_unique_address]] Stateless policy;
};

struct AfterAttribute : TailWithAttribute {
  int next;
  long long last;
};

struct TailWithoutAttribute {
  long long wide;
  char narrow;
  Stateless policy;
};

struct AfterPlainMember : TailWithoutAttribute {
  int next;
  long long last;
};

CUDA_DOCTOR_LAYOUT(WithStatelessMember) {
  CUDA_DOCTOR_MEMBER(value);
}

CUDA_DOCTOR_LAYOUT(WithTwoStatelessMembers) {
  CUDA_DOCTOR_MEMBER(value);
}

CUDA_DOCTOR_LAYOUT(AfterAttribute) {
  CUDA_DOCTOR_MEMBER(narrow);
  CUDA_DOCTOR_MEMBER(next);
  CUDA_DOCTOR_MEMBER(last);
}

CUDA_DOCTOR_LAYOUT(AfterPlainMember) {
  CUDA_DOCTOR_MEMBER(narrow);
  CUDA_DOCTOR_MEMBER(next);
  CUDA_DOCTOR_MEMBER(last);
}
