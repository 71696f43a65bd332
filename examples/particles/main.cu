#include <cstdio>

#include "particle.h"

__global__ void advance(Particle* particles, float seconds) {
  Particle& particle = particles[threadIdx.x];
  particle.position += particle.velocity * seconds;
}

int main() {
  constexpr int kCount = 4;
  Particle* particles = nullptr;
  cudaError_t status = cudaMallocManaged(&particles, kCount * sizeof(Particle));
  if (status == cudaSuccess) {
    for (int i = 0; i < kCount; ++i) particles[i] = {1, 0, 2};
    advance<<<1, kCount>>>(particles, 0.5F);
    status = cudaGetLastError();
  }
  if (status == cudaSuccess) status = cudaDeviceSynchronize();
  if (status != cudaSuccess) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
    return 1;
  }
  for (int i = 0; i < kCount; ++i) std::printf("%g (should be 1)\n", particles[i].position);
  cudaFree(particles);
}
