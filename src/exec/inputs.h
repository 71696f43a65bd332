#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <set>
#include <string>
#include <vector>

namespace cuda_doctor {

// Variables that change what nvcc, gcc or clang make of the same command line.
inline constexpr std::array kCompilerVariables = {"PATH",
                                                  "LD_LIBRARY_PATH",
                                                  "NVCC_PREPEND_FLAGS",
                                                  "NVCC_APPEND_FLAGS",
                                                  "NVCC_CCBIN",
                                                  "INCLUDES",
                                                  "SYSTEM_INCLUDES",
                                                  "CUDAFE_FLAGS",
                                                  "CICC_PATH",
                                                  "NVVMIR_LIBRARY_DIR",
                                                  "PTXAS_FLAGS",
                                                  "NVVM_FLAGS",
                                                  "CLANG_NO_DEFAULT_CONFIG",
                                                  "CPATH",
                                                  "C_INCLUDE_PATH",
                                                  "CPLUS_INCLUDE_PATH",
                                                  "GCC_EXEC_PREFIX",
                                                  "COMPILER_PATH",
                                                  "CCC_OVERRIDE_OPTIONS"};

// A search for each of `names` in each of `folders`, as for headers. A file that
// appears there later may shadow the one that was read.
struct Search {
  std::set<std::string> folders;
  std::set<std::string> names;
};

// Everything outside its key that a cached result was made from. Paths are absolute.
struct Inputs {
  std::set<std::string> files;  // by content; one that is missing must stay missing
  Search headers;
  std::set<std::string> variables;    // beyond those that are part of every key
  bool depends_on_processor = false;  // as with -march=native
  std::int64_t read_since = std::numeric_limits<std::int64_t>::max();  // if before the work began
  bool repeatable = true;  // false after a crash, a time-out or an unknown input: do not store

  void add(const Inputs& other);
};

}  // namespace cuda_doctor
