#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/code/code_facts.h"
#include "kernels/launch/launch_facts.h"

namespace cuda_doctor {

// What one CUDA file's kernels and launches showed.
struct KernelFacts {
  CodeFacts code;
  LaunchFacts launches;
  // The device's symbols for the kernels that host code launches; absent if that is not known.
  std::optional<std::vector<std::string>> launched;
};

}  // namespace cuda_doctor
