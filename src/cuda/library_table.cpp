#include "cuda/library_table.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

constexpr int kFirstListedCuda = 11;

constexpr CudaLibrary kCudaLibraries[] = {
    {"cudart", "cuda_runtime", "cuda-cudart", "cuda", {11, 12, 13}, true},
    {"cublasLt", "cublas", "libcublas", "cublasLt", {11, 12, 13}, true},
    {"cublas", "cublas", "libcublas", "cublas", {11, 12, 13}, true},
    {"cudnn", "cudnn", "libcudnn", "cudnn", {}, true},
    {"cufftw", "cufft", "libcufft", "fftw", {10, 11, 12}},
    {"cufft", "cufft", "libcufft", "cufft", {10, 11, 12}, true},
    {"curand", "curand", "libcurand", "curand", {10, 10, 10}, true},
    {"cusolverMg", "cusolver", "libcusolver", "cusolverMg", {11, 11, 12}},
    {"cusolver", "cusolver", "libcusolver", "cusolver", {11, 11, 12}, true},
    {"cusparseLt", "cusparselt", "cusparselt", "cusparseLt", {}},
    {"cusparse", "cusparse", "libcusparse", "cusparse", {11, 12, 12}, true},
    {"nvJitLink", "nvjitlink", "libnvjitlink", "nvJitLink", {0, 12, 13}, true},
    {"nvrtc", "cuda_nvrtc", "cuda-nvrtc", "nvrtc", {11, 12, 13}, true},
    {"cupti", "cuda_cupti", "cuda-cupti", "cupti", {0, 12, 13}},
    {"cufile", "cufile", "libcufile", "cuFile", {}},
    {"nccl", "nccl", "nccl", "nccl", {}},
    {"nvshmem_host", "nvshmem", "libnvshmem3", "nvshmem", {}},
    {"nvblas", "cublas", "libcublas", "nvblas", {11, 12, 13}},
    {"nvToolsExt", "nvtx", "cuda-nvtx", "nvtx", {}},
    {"nvperf_host", "cuda_cupti", "cuda-cupti", "NVPW", {}},
};

bool same_letters(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, to_lower, to_lower);
}

}  // namespace

std::string CudaLibrary::soname(int cuda_major) const {
  const std::size_t index = cuda_major - kFirstListedCuda;
  if (index >= majors.size() || majors[index] == 0) return "";
  const char* minor = index != 0 ? "" : stem == "cudart" ? ".0" : stem == "nvrtc" ? ".2" : "";
  return fmt::format("lib{}.so.{}{}", stem, majors[index], minor);
}

std::string CudaLibrary::pip_package(int cuda_major) const {
  // From CUDA 13 on, only what is released apart from the toolkit has it in its name.
  const bool apart = pip == "cudnn" || pip == "nccl" || pip == "cusparselt" || pip == "nvshmem";
  const std::string name = "nvidia-" + replace_all(pip, "_", "-");
  return cuda_major < 13 || apart ? fmt::format("{}-cu{}", name, cuda_major) : name;
}

std::span<const CudaLibrary> cuda_libraries() {
  return kCudaLibraries;
}

std::optional<int> CudaLibraryName::cuda_major() const {
  if (library == nullptr || major == 0) return std::nullopt;
  if (is("cudart")) return major;
  if (std::ranges::count(library->majors, major) != 1) return std::nullopt;
  return kFirstListedCuda +
         int(std::ranges::find(library->majors, major) - library->majors.begin());
}

CudaLibraryName cuda_library_named(const std::string& name) {
  static const RE2 kLinux(
      R"(lib((?:cu|nv|nccl)\w*)(?:[-.][0-9a-f]{6,})*\.so(?:\.(\d{1,4})[.\d]*)?)");
  // The runtime of CUDA 11.0 is cudart64_110.dll, and that of 9.2 cudart64_92.dll.
  static const RE2 kWindows(R"((?i)((?:cu|nv)\w*?)(?:64)?_(1\d|\d)\d?(?:_\d+)?\.dll)");
  std::string stem;
  std::string major;
  if (!RE2::FullMatch(name, kLinux, &stem, &major) &&
      !RE2::FullMatch(name, kWindows, &stem, &major)) {
    return {};
  }
  if (stem.starts_with("cudnn_")) stem = "cudnn";
  for (const CudaLibrary& library : kCudaLibraries) {
    if (same_letters(library.stem, stem)) return {&library, major.empty() ? 0 : std::stoi(major)};
  }
  return {};
}

}  // namespace cuda_doctor::binaries
