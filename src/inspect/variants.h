#pragma once

#include <string>

namespace cuda_doctor::binaries {

// Packages often hold a build for each CUDA version or GPU, and pick one when they run.

// A path without its numbers, which such builds have in common.
std::string variant_pattern(const std::string& path);

// Whether a path below its package names a version of CUDA: "cu12/ops.so", "libops_cuda118.so".
bool names_cuda_version(const std::string& path);

}  // namespace cuda_doctor::binaries
