// A comment names each finding that its line must get: the rule, then words of the message.
#include <cstdio>
#include <cstdlib>

#define KERNEL(name) \
  __global__ void name(int* out) { out[threadIdx.x] = 1; }
KERNEL(plain) KERNEL(deep) KERNEL(tall) KERNEL(wrapped) KERNEL(in_lambda) KERNEL(by_pointer)
KERNEL(by_runtime) KERNEL(by_config) KERNEL(after_loop) KERNEL(partly_known) KERNEL(quiet)
__global__ void elsewhere(int* out);
__global__ void __launch_bounds__(128) bounded(int* out) { out[threadIdx.x] = 1; }
template <class T> __global__ void typed(T* out) { out[threadIdx.x] = 1; }
int most_threads();

static void wrapper(dim3 block, int* out) {
  wrapped<<<1, block>>>(out);  // invalid-launch-configuration: 64 x 64 = 4096 threads
}

template <class T> void launch_typed(T* out) {
  typed<<<1, 1025>>>(out);  // invalid-launch-configuration: block.x of 1025
}

template <class Kernel, class... Arguments> void launch(Kernel kernel, int threads, Arguments... all) {
  kernel<<<1, threads>>>(all...);  // invalid-launch-configuration: by_pointer is launched
}

void faults(int* out, float* reals, int count) {
  if (count > 3) plain<<<256, 4096>>>(out);  // invalid-launch-configuration: block.x of 4096
  deep<<<1, dim3(1, 1, 65)>>>(out);          // invalid-launch-configuration: block.z of 65
  tall<<<dim3(count, 65536), 1>>>(out);      // invalid-launch-configuration: grid.y of 65536
  bounded<<<1, 256>>>(out);                  // invalid-launch-configuration: __launch_bounds__ allow 128
  elsewhere<<<1, 0>>>(out);                  // invalid-launch-configuration: elsewhere is launched with a block.x of 0
  partly_known<<<1, dim3(64, 32, count)>>>(out);  // invalid-launch-configuration: 2048 threads
  wrapper(dim3(64, 64), out);
  launch_typed(out);
  launch_typed(reals);
  launch(by_pointer, 2000, out);
  const auto run = [&](int threads) {
    in_lambda<<<1, threads>>>(out);  // invalid-launch-configuration: block.x of 1500
  };
  run(1500);
  void* arguments[] = {&out};
  cudaLaunchKernel((void*)by_runtime, 1, 3000, arguments, 0, 0);  // invalid-launch-configuration: by_runtime
  cudaLaunchConfig_t config{};
  config.gridDim = 1;
  config.blockDim = 5000;
  cudaLaunchKernelEx(&config, by_config, out);  // invalid-launch-configuration: by_config
}

void loop_first(int* out) {
  for (int i = 0; i < 2048; ++i) std::printf("%d\n", i);
  after_loop<<<1, 2048>>>(out);  // invalid-launch-configuration: after_loop
}

template <int Threads> static void sized(int* out) { quiet<<<1, Threads>>>(out); }

static void skips_empty(int count, int* out) {
  if (count > 0) quiet<<<count, 32>>>(out);
}

static void never_called(int* out) { quiet<<<1, 9999>>>(out); }

void no_faults(int* out, int count) {
  const int threads = 2048;
  if (threads <= 1024) quiet<<<1, threads>>>(out);
  if (threads <= most_threads()) quiet<<<1, threads>>>(out);
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  if (threads <= properties.maxThreadsPerBlock) quiet<<<1, threads>>>(out);
  threads > 1024 ? sized<1024>(out) : sized<2048>(out);
  int chosen = 32;
  while (chosen < count && chosen < most_threads()) chosen *= 2;
  if (chosen == 2048) quiet<<<1, 2048>>>(out);
  skips_empty(0, out);
  if (count == 0) std::puts("empty");
  quiet<<<count, count>>>(out);
  bounded<<<1, dim3(16, 8)>>>(out);
}
