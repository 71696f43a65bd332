// A comment names each finding that its line must get: the rule, then words of the message.
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <vector>

#define READER(name) \
  __global__ void name(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x]; }
READER(from_stack) READER(from_new) READER(from_malloc) READER(from_global) READER(from_vector)
READER(from_element) READER(from_unique) READER(from_constant) READER(from_array) READER(quiet)
READER(from_runtime) READER(from_wrapper) READER(either_way) READER(after_opt_in)

struct Job {
  bool uses_table;
  int count;
  const int* table;
  int* out;
  __device__ int& at(int i) const { return out[i]; }
};

__device__ __noinline__ void fill(const Job& job) { job.at(threadIdx.x) = job.count; }
__global__ void writes_member(Job job) { fill(job); }
__global__ void maybe_table(Job job) { job.out[0] = job.uses_table ? job.table[0] : 0; }
__global__ void half_allocated(Job job) { job.at(0) = job.table[0]; }
__global__ void adds(int* total) { atomicAdd(total, 1); }
template <class Function> __global__ void each(Function function) { function(threadIdx.x); }

__global__ void compares(const int* a, const int* b, int* out) { *out = a == b; }
__global__ void stores(const int* pointer, const int** out) { *out = pointer; }
__global__ void numbers(const int* pointer, int* out) { out[std::uintptr_t(pointer) % 8] = 1; }
__global__ void rebases(const int* one, const int* base, int* out) { out[one - base] = 1; }
__global__ void counted(const int* in, int count, int* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = in[i];
}

__global__ void scaled(const int* in, float beta, int* out) {
  if (beta != 0) *out = *in;
}
__global__ void halved(const int* in, int count, int* out) {
  if (count / 7 > 1) *out = *in;
}

struct Large {
  int indexes[40];
  const int* table;
};
__global__ void copied(Large large, int* out) { *out = large.table[large.indexes[threadIdx.x]]; }

int host_table[32];
__constant__ int constants[32];

struct Model {
  int weight = 2;
  void apply(int* out) {
    each<<<1, 32>>>([this, out] __device__(int i) { out[i] = weight; });  // host-pointer-crosses: stack
  }
};

template <class Kernel> void launch(Kernel kernel, const int* in, int* out) {
  kernel<<<1, 32>>>(in, out);  // host-pointer-crosses: from_wrapper reads
}

void faults(int* out, int count, const std::vector<int>& given) {
  int local[32] = {};
  from_stack<<<1, 32>>>(local + 1, out);           // host-pointer-crosses: local, on the host's stack
  from_new<<<1, 32>>>(new int[count], out);        // host-pointer-crosses: from new
  int* heap = static_cast<int*>(std::malloc(128));
  from_malloc<<<1, 32>>>(heap + count, out);       // host-pointer-crosses: from malloc
  from_global<<<1, 32>>>(host_table, out);         // host-pointer-crosses: host_table
  from_vector<<<1, 32>>>(given.data(), out);       // host-pointer-crosses: std::vector
  std::vector<int> values(count);
  from_element<<<1, 32>>>(&values[0], out);        // host-pointer-crosses: std::vector
  const auto owned = std::make_unique<int[]>(32);
  from_unique<<<1, 32>>>(owned.get(), out);        // host-pointer-crosses: from new
  std::array<int, 32> fixed{};
  from_array<<<1, 32>>>(fixed.data(), out);        // host-pointer-crosses: fixed
  from_constant<<<1, 32>>>(constants, out);        // host-pointer-crosses: device variable constants
  writes_member<<<1, 32>>>({false, 1, out, heap});  // host-pointer-crosses: writes through byte 16 of argument 1
  maybe_table<<<1, 1>>>({true, 1, heap, out});     // host-pointer-crosses: reads through byte 8
  adds<<<1, 32>>>(&count);                         // host-pointer-crosses: adds writes
  each<<<1, 32>>>([=] __device__(int i) { heap[i] = i; });  // host-pointer-crosses: from malloc
  Job job{true, 1, new int[32]};
  cudaMalloc(&job.out, 128);
  cudaMemset(job.out, 0, 128);
  half_allocated<<<1, 1>>>(job);  // host-pointer-crosses: half_allocated reads through byte 8
  scaled<<<1, 1>>>(&values.front(), 0.5F, out);  // host-pointer-crosses: std::vector
  copied<<<1, 1>>>({{}, heap}, out);             // host-pointer-crosses: byte 160
  Model().apply(out);
  launch(from_wrapper, local, out);
  int* listed = new int[32];
  void* arguments[] = {&listed, &out};
  cudaLaunchKernel((void*)from_runtime, 1, 32, arguments, 0, 0);  // host-pointer-crosses: from_runtime
}

void idle_guards(int* out, const cudaLaunchConfig_t& config) {
  cudaFuncAttributes attributes;
  if (cudaFuncGetAttributes(&attributes, either_way) != cudaSuccess) return;
  cudaLaunchConfig_t copy = config;
  copy.dynamicSmemBytes = 0;
  if (attributes.ptxVersion >= 90) {
    cudaLaunchKernelEx(&copy, either_way, host_table, out);
  } else {
    either_way<<<1, 32>>>(host_table, out);  // host-pointer-crosses: either_way
  }
  if (cudaFuncSetAttribute(after_opt_in, cudaFuncAttributeMaxDynamicSharedMemorySize, 9)) exit(1);
  after_opt_in<<<1, 32>>>(host_table, out);  // host-pointer-crosses: after_opt_in
}

template <class T> struct Managed {
  using value_type = T;
  T* allocate(std::size_t count) {
    T* memory = nullptr;
    cudaMallocManaged(&memory, count * sizeof(T));
    return memory;
  }
  void deallocate(T* memory, std::size_t) { cudaFree(memory); }
};

void no_faults(int* out, const int** slot, int count, std::vector<int, Managed<int>>& managed) {
  int local[32] = {};
  compares<<<1, 1>>>(local, local + 1, out);
  stores<<<1, 1>>>(local, slot);
  numbers<<<1, 1>>>(local, out);
  rebases<<<1, 1>>>(local + 3, local, out);
  counted<<<1, 32>>>(local, 0, out);
  scaled<<<1, 1>>>(local, 0, out);
  halved<<<1, 1>>>(local, 8, out);
  maybe_table<<<1, 1>>>({false, count, local, out});
  writes_member<<<1, 32>>>({true, 1, local, out});
  quiet<<<1, 32>>>(managed.data(), out);
  int* pinned = static_cast<int*>(std::malloc(128));
  cudaMallocHost(&pinned, 128);
  quiet<<<1, 32>>>(pinned, out);
  quiet<<<1, 32>>>(count > 0 ? out : local, out);
  std::vector<int*> buffers(2, out);
  quiet<<<1, 32>>>(buffers[1], out);
  int pageable = 0;
  cudaDeviceGetAttribute(&pageable, cudaDevAttrPageableMemoryAccess, 0);
  pageable ? quiet<<<1, 32>>>(local, out) : quiet<<<1, 32>>>(out, out);
}
