#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// Libraries and functions that `inspect` knows by name.
namespace cuda_doctor::binaries {

// These take a file name or a SONAME.
bool is_nvidia_library(const std::string& name);
bool is_driver_library(const std::string& name);
bool is_torch_library(const std::string& name);
bool is_jvm_library(const std::string& name);
bool is_glibc_library(const std::string& name);
bool is_base_library(const std::string& name);  // glibc's or gcc's, whose symbols all have versions
std::optional<int> cuda_runtime_major(const std::string& name);

// Whose a symbol is, going by its name.
bool is_torch_symbol(const std::string& symbol);
bool is_python_symbol(std::string_view symbol);
bool is_symbol_of_known_host(const std::string& symbol);  // other than Python
bool may_be_nvidia_symbol(const std::string& symbol);

// A function that one of NVIDIA's static libraries brought in.
bool is_nvidia_function(const std::string& symbol);

using SymbolList = std::span<const std::string_view>;

inline bool is_one_of(std::string_view symbol, SymbolList list) {
  return std::ranges::find(list, symbol) != list.end();
}

// What `import torch` loads, each before those that it needs.
inline constexpr std::string_view kTorchLibraries[] = {"libtorch_python.so", "libtorch.so",
                                                       "libtorch_cuda.so",   "libtorch_cpu.so",
                                                       "libc10_cuda.so",     "libc10.so"};

// Every <<<>>> launch calls one of these.
inline constexpr std::string_view kChevronLaunches[] = {"__cudaPushCallConfiguration",
                                                        "cudaConfigureCall"};
inline constexpr std::string_view kKernelLaunches[] = {"cudaLaunchKernel", "cudaLaunchKernel_ptsz"};
inline constexpr std::string_view kErrorQueries[] = {"cudaGetLastError", "cudaPeekAtLastError"};
inline constexpr std::string_view kAttributeQueries[] = {"cudaDeviceGetAttribute",
                                                         "cuDeviceGetAttribute"};
inline constexpr std::string_view kCapabilityQueries[] = {
    "cudaGetDeviceProperties", "cudaGetDeviceProperties_v2", "cuDeviceComputeCapability"};
inline constexpr std::string_view kSelectCalls[] = {"select", "pselect"};
inline constexpr std::string_view kSignalCalls[] = {"sigaction",   "signal",     "__sysv_signal",
                                                    "sysv_signal", "bsd_signal", "sigset"};
inline constexpr std::string_view kSetGlobalLocale = "_ZNSt6locale6globalERKS_";
inline constexpr std::string_view kLocaleCalls[] = {"setlocale", kSetGlobalLocale};

// Whether a rule wants to know where the function is called.
bool is_watched_function(std::string_view symbol);

}  // namespace cuda_doctor::binaries
