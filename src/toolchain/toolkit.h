#pragma once

#include <string>
#include <vector>

namespace cuda_doctor {

struct Toolkit {
  std::string nvcc;                   // absolute, as it was found: it may be a wrapper
  std::vector<std::string> found_by;  // "PATH", "CUDA_HOME", "--nvcc", a folder
  std::string version;                // "13.0.88"; empty if nvcc did not answer
  std::string why_unusable;           // then, what it did instead
  std::string root;                   // the folder above the real nvcc's `bin`, links resolved
  std::string default_host_compiler;  // as nvcc names it: "gcc"
  std::string default_arch;           // "sm_75"
  std::vector<std::string> archs;     // ascending, without `a` and `f` targets
  std::vector<std::string> library_folders;
};

struct HostCompiler {
  std::string requested;  // the value for -ccbin; empty for nvcc's own choice
  std::string path;       // empty if there is no such program
  std::string name;       // "gcc 12.2.0"
  std::string glibc;      // "2.36": the version of the headers that it sees
};

}  // namespace cuda_doctor
