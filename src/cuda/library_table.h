#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace cuda_doctor::binaries {

struct CudaLibrary {
  std::string_view stem;      // "cublasLt"
  std::string_view pip;       // its folder in pip's `nvidia/`, and part of its package's name
  std::string_view conda;     // its package
  std::string_view prefix;    // of the functions that it defines
  std::array<int, 3> majors;  // of its SONAME, in CUDA 11, 12 and 13; 0 if they do not tell
  bool core = false;          // code that needs it is of no use without it

  // "libcublasLt.so.12"; empty if the table has none for that CUDA.
  std::string soname(int cuda_major) const;
  // "nvidia-cublas-cu12"
  std::string pip_package(int cuda_major) const;
};

// Those whose prefix starts another's come after it.
std::span<const CudaLibrary> cuda_libraries();

struct CudaLibraryName {
  const CudaLibrary* library = nullptr;
  int major = 0;

  bool is(std::string_view stem) const { return library != nullptr && library->stem == stem; }
  // The one major version of CUDA that has a library of this name.
  std::optional<int> cuda_major() const;
};

// Of "libcublas.so.12", of a copy that auditwheel has renamed, or of "cublas64_12.dll". The parts
// of cuDNN count as cuDNN. For any other name, `library` is null.
CudaLibraryName cuda_library_named(const std::string& name);

}  // namespace cuda_doctor::binaries
