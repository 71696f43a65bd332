#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cuda/architectures.h"

namespace cuda_doctor::binaries {

// The nvcc that PyTorch would build an extension with.
struct ExtensionCompiler {
  std::string path;
  std::string found_by;  // "CUDA_HOME", "CUDA_PATH" or "PATH"; empty for /usr/local/cuda
  std::optional<Release> release;
  std::string failure;  // the first error that it gives for an empty file
};

// What `env` learns by running programs.
struct Machine {
  std::vector<int> gpus;
  std::optional<Release> driver;
  std::string unknown_driver;  // its version, if it is newer than the tables
  std::optional<ExtensionCompiler> nvcc;
};

}  // namespace cuda_doctor::binaries
