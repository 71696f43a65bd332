#include "cuda/known_libraries.h"

#include <re2/re2.h>

#include <unordered_set>

namespace cuda_doctor::binaries {

bool is_nvidia_library(const std::string& name) {
  // auditwheel puts a hash after the name of a library that it bundles.
  static const RE2 kName(
      "(?:lib(?:cudart|cudadevrt|culibos|cublas(?:Lt|mp)?|cufft(?:w|Mp)?|curand|cusolver(?:Mg|Mp)?|"
      "cusparse(?:Lt)?|cudss|cutensor(?:Mg|net)?|custatevec|cufile(?:_rdma)?|cufilt|cupti|"
      "cudnn(?:_(?:adv|cnn|ops|graph|heuristic|engines)\\w*)?|nccl|npp(?:c|s|i[a-z]{1,3})|nvblas|"
      "nvjpeg(?:2k)?|nvcomp|nvJitLink|nvfatbin|nvptxcompiler|nvrtc(?:-builtins)?|nvvm|"
      "nvperf_(?:host|target)|pcsamplingutil|nvToolsExt|nvtx3interop|nvshmem(?:_host|_device)?|"
      "nvinfer\\w*|nvonnxparser)|nvshmem_(?:bootstrap|transport)_\\w+)"
      "(?:_static\\w*)?(?:\\.alt)?(?:-[0-9a-f]{8})?\\.(?:a|so[.0-9]*)");
  return RE2::FullMatch(name, kName) || is_driver_library(name);
}

bool is_driver_library(const std::string& name) {
  static const RE2 kName(R"(lib(?:cuda|nvcuvid|nvoptix|cudadebugger|nvidia-[\w-]+)\.so[.0-9]*)");
  return RE2::FullMatch(name, kName);
}

bool is_torch_library(const std::string& name) {
  static const RE2 kName(R"(lib(?:torch(?:_cpu|_cuda|_python)?|c10(?:_cuda)?)\.so)");
  return RE2::FullMatch(name, kName);
}

bool is_jvm_library(const std::string& name) {
  static const RE2 kName(R"(lib(?:jvm|java|jawt|jsig)\.so)");
  return RE2::FullMatch(name, kName);
}

std::optional<int> cuda_runtime_major(const std::string& name) {
  static const RE2 kName(R"(libcudart(?:-[0-9a-f]+)?\.so\.(\d{1,2})(?:\.\d+)*)");
  int major = 0;
  return RE2::FullMatch(name, kName, &major) ? std::optional(major) : std::nullopt;
}

bool is_nvidia_function(const std::string& symbol) {
  static const RE2 kName(R"(^(?:lib\w+_static_[0-9a-f]{40}|__cudart\d|culibos|_ZN6cudart))");
  return RE2::PartialMatch(symbol, kName);
}

bool is_watched_function(std::string_view symbol) {
  static const auto kWatched = [] {
    std::unordered_set<std::string_view> all;
    for (const SymbolList list : std::initializer_list<SymbolList>{
             kChevronLaunches, kKernelLaunches, kErrorQueries, kAttributeQueries,
             kCapabilityQueries, kSelectCalls, kSignalCalls, kLocaleCalls}) {
      all.insert(list.begin(), list.end());
    }
    return all;
  }();
  return kWatched.contains(symbol);
}

}  // namespace cuda_doctor::binaries
