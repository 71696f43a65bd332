#pragma once

#include <map>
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

struct Gpu {
  std::string name;
  std::string arch;  // "sm_90"
};

struct Driver {
  enum class State {
    not_asked,
    absent,   // no sign of one, or no libcuda.so.1
    unknown,  // the question could not be put: see `why`
    failing,  // the library is there and does not start: see `error`
    working,
  };

  State state = State::not_asked;
  std::string why;
  int error = 0;          // a CUresult
  int cuda_version = 0;   // the newest that it supports, as 1000 * major + 10 * minor
  std::string release;    // of the kernel module: "580.65.06"
  std::vector<Gpu> gpus;  // programs run on the first
};

struct Machine {
  std::vector<Toolkit> toolkits;
  std::size_t chosen = 0;  // how many of the toolkits, from the first, are checked
  Driver driver;
  std::map<std::string, std::string> variables;  // CUDA's own, of those that are set
};

enum class GpuMode { automatic, off, require };

}  // namespace cuda_doctor
