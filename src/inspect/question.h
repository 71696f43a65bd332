#pragma once

#include <optional>
#include <vector>

#include "cuda/architectures.h"

namespace cuda_doctor::binaries {

enum class HostProcess { none, jvm, python };

// Where the files are meant to run.
struct Question {
  std::vector<int> gpus;
  std::optional<Release> driver;
  HostProcess host = HostProcess::none;
  bool list_kernels = false;
};

}  // namespace cuda_doctor::binaries
