// A comment names each finding that its line must get: the rule, then words of the message.
// It is built for sm_75 and sm_90.
#define TILED(name)                                     \
  __global__ void name(int* data) {                     \
    __shared__ int fixed[8192];                         \
    extern __shared__ int tile[];                       \
    fixed[data[0]] = tile[threadIdx.x] = threadIdx.x;   \
    __syncthreads();                                    \
    data[threadIdx.x] = fixed[data[1]] + tile[data[2]]; \
  }
TILED(adds_up) TILED(too_little) TILED(only_on_hopper) TILED(allowed) TILED(at_limit) TILED(too_much)

template <bool Uses> __global__ void drops_arrays(int* data) {
  __shared__ int first[8192];
  __shared__ int second[8192];
  first[data[0]] = 1;
  if (Uses) second[data[1]] = 2;
  data[2] = first[data[3]] + (Uses ? second[data[4]] : 0);
}

template <int Words> __device__ __forceinline__ unsigned stir(const int* seed, int rounds) {
  unsigned state[Words];
#pragma unroll
  for (int i = 0; i < Words; ++i) state[i] = seed[i] + threadIdx.x;
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < Words; ++i) state[i] = state[i] * state[(i + 1) % Words] + 1;
  }
  unsigned all = 0;
#pragma unroll
  for (int i = 0; i < Words; ++i) all ^= state[i];
  return all;
}

__global__ void hungry(int* data, int rounds) { data[threadIdx.x] = stir<80>(data, rounds); }
__global__ void modest(int* data, int rounds) { data[threadIdx.x] = stir<8>(data, rounds); }

void launches(int* data, int rounds) {
  constexpr auto kMost = cudaFuncAttributeMaxDynamicSharedMemorySize;
  adds_up<<<1, 32, 16385>>>(data);  // shared-memory-overflow: 32768 static and 16385 dynamic
  cudaFuncSetAttribute(too_little, kMost, 20000);
  too_little<<<1, 32, 30000>>>(data);  // shared-memory-overflow: above 52768
  cudaFuncSetAttribute(only_on_hopper, kMost, 100000);
  only_on_hopper<<<1, 32, 100000>>>(data);  // shared-memory-overflow: sm_75 has 65536
  too_much<<<1, 32, 300000>>>(data);        // shared-memory-overflow: 332768 bytes
  hungry<<<1, 1024>>>(data, rounds);        // too-many-launch-resources: leaves each thread 64

  cudaFuncSetAttribute(allowed, kMost, 32768);
  allowed<<<1, 32, 32768>>>(data);
  at_limit<<<1, 32, 16384>>>(data);
  drops_arrays<false><<<1, 32>>>(data);
  hungry<<<1, 512>>>(data, rounds);
  modest<<<1, 1024>>>(data, rounds);
}
