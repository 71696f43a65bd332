// CUDA's vector types ask for more alignment than their elements have.
#include <cuda_doctor/layout_probe.cuh>

struct VectorTypes {
  char tag;
  char3 colour;
  short2 pixel;
  float3 position;
  float2 texel;
  float4 weights;
  double2 range;
  int last;
};

CUDA_DOCTOR_LAYOUT(VectorTypes) {
  CUDA_DOCTOR_MEMBER(tag);
  CUDA_DOCTOR_MEMBER(colour);
  CUDA_DOCTOR_MEMBER(pixel);
  CUDA_DOCTOR_MEMBER(position);
  CUDA_DOCTOR_MEMBER(texel);
  CUDA_DOCTOR_MEMBER(weights);
  CUDA_DOCTOR_MEMBER(range);
  CUDA_DOCTOR_MEMBER(last);
}
