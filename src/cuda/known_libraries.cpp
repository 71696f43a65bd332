#include "cuda/known_libraries.h"

#include <re2/re2.h>

#include <unordered_set>

#include "cuda/library_table.h"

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
      "(?:_static\\w*)?(?:\\.alt)?(?:[-.][0-9a-f]{8})?\\.(?:a|so[.0-9]*)");
  if (name.ends_with(".dll")) return cuda_library_named(name).library != nullptr;
  return RE2::FullMatch(name, kName) || is_driver_library(name);
}

bool is_driver_library(const std::string& name) {
  static const RE2 kName(R"(lib(?:cuda|nvcuvid|nvoptix|cudadebugger|nvidia-[\w-]+)\.so[.0-9]*)");
  return RE2::FullMatch(name, kName);
}

bool is_torch_library(const std::string& name) {
  return is_one_of(name, kTorchLibraries);
}

bool is_jvm_library(const std::string& name) {
  static const RE2 kName(R"(lib(?:jvm|java|jawt|jsig)\.so)");
  return RE2::FullMatch(name, kName);
}

std::optional<int> cuda_runtime_major(const std::string& name) {
  const CudaLibraryName parsed = cuda_library_named(name);
  return parsed.is("cudart") ? parsed.cuda_major() : std::nullopt;
}

bool is_glibc_library(const std::string& name) {
  static const RE2 kName(
      R"((?:lib(?:c|m|mvec|dl|rt|util|pthread|resolv|anl)|ld-linux[\w-]*|ld64)\.so\.\d)");
  return RE2::FullMatch(name, kName);
}

bool is_base_library(const std::string& name) {
  return is_glibc_library(name) || name.starts_with("libgcc_s.") || name.starts_with("libstdc++.");
}

bool is_torch_symbol(const std::string& symbol) {
  static const RE2 kName(
      R"(^(?:_Z(?:T[VISHW]|GV)?Z?N[KRO]*(?:3c10|4c10d|2at|5torch|6caffe2)(?:\d|[a-z]{2})|aoti_torch_|torch_(?:call|library|list|get|set|parallel|c10|cuda)_|(?:_Z\d+)?THP[A-Z]|_ZN8pybind116detail11type_casterIN(?:2at|3c10)))");
  return RE2::PartialMatch(symbol, kName);
}

bool is_python_symbol(std::string_view symbol) {
  return symbol.starts_with("Py") || symbol.starts_with("_Py");
}

bool is_symbol_of_known_host(const std::string& symbol) {
  // Java, Node.js, R, Lua, Ruby, Perl, Tcl, Julia, Erlang and MATLAB; the sanitizers' runtimes.
  static const RE2 kName(
      R"(^(?:J(?:NI|VM|NU)_|napi_|node_|uv_|_ZNK?(?:2v8|4node)|Rf?_|lua[L_]|rb_|ruby_|Perl|PL_|Tcl_|i?jl_|enif_|mex[A-Z]|__(?:[amt]san|ubsan|sanitizer)_))");
  return RE2::PartialMatch(symbol, kName);
}

bool may_be_nvidia_symbol(const std::string& symbol) {
  static const RE2 kName(
      R"((?i)^(?:_Z[A-Z]*\d+)?_*p?(?:cu|nv|nccl|npp|optix|fftw)|(?:Infer|Nv)\w+_INTERNAL|InferLib|PluginRegistry)");
  return RE2::PartialMatch(symbol, kName);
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
