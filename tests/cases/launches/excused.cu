// A comment names each finding that its line must get: the rule, then words of the message.
// What excuses the other launches is in excuses.cpp.
#include <cstdlib>
#include <vector>

void pin(void* memory, std::size_t bytes);
void allow_shared(const void* kernel);

#define READER(name) \
  __global__ void name(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x]; }
READER(quiet) READER(never_pinned) READER(named_elsewhere)
static READER(in_table) static READER(forgotten) static READER(large)

const void* kernels[] = {(const void*)in_table};

static bool is_hopper() {
  int major = 0;
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
  return major >= 9;
}

void launches(int* out) {
  int* pinned = static_cast<int*>(std::malloc(128));
  pin(pinned, 128);
  quiet<<<1, 32>>>(pinned, out);
  quiet<<<1, 32>>>(new int[32], out);
  const std::vector<int> values(32);
  quiet<<<1, 32>>>(values.data(), out);
  int local[32] = {};
  cudaMemcpy(local, out, sizeof local, cudaMemcpyDefault);
  never_pinned<<<1, 32>>>(local, out);  // host-pointer-crosses: local

  allow_shared(kernels[0]);
  in_table<<<1, 32, 60000>>>(out, out);
  named_elsewhere<<<1, 32, 60000>>>(out, out);
  forgotten<<<1, 32, 60000>>>(out, out);  // shared-memory-overflow: nothing raises
  if (is_hopper()) {
    cudaFuncSetAttribute(large, cudaFuncAttributeMaxDynamicSharedMemorySize, 200000);
    large<<<1, 32, 200000>>>(out, out);
  }
}
