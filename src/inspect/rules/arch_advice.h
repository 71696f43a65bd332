#pragma once

#include <optional>
#include <set>
#include <vector>

#include "inspect/inventory.h"

namespace cuda_doctor::binaries {

// What a file was built for, as (architecture, kind) pairs.
using BuildTargets = std::set<std::pair<Arch, ImageKind>>;

// A value for TORCH_CUDA_ARCH_LIST.
std::string torch_architectures(const BuildTargets& targets);

// How to add cubins for `gpus` to a build that has `existing`, for nvcc, CMake and PyTorch.
Fix add_architectures(BuildTargets existing, const std::vector<int>& gpus,
                      std::optional<Release> toolkit);

}  // namespace cuda_doctor::binaries
