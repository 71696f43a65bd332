// With three empty bases MSVC moves the members by two bytes, and the Itanium rules by none.
#include <cuda_doctor/layout_probe.cuh>

struct Readable {};
struct Writable {};
struct Seekable {};

struct ThreeEmptyBases : Readable, Writable, Seekable {
  char tag;
  short value;
};

struct ReadWritable : Readable {};
struct RandomAccess : ReadWritable {};

struct ThreeChainedBases : RandomAccess {
  char tag;
  short value;
};

CUDA_DOCTOR_LAYOUT(ThreeEmptyBases) {
  CUDA_DOCTOR_MEMBER(tag);
  CUDA_DOCTOR_MEMBER(value);
}

CUDA_DOCTOR_LAYOUT(ThreeChainedBases) {
  CUDA_DOCTOR_MEMBER(tag);
  CUDA_DOCTOR_MEMBER(value);
}
