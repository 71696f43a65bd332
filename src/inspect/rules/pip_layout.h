#pragma once

#include <optional>
#include <string>

#include "inspect/inventory.h"

namespace cuda_doctor::binaries {

// The folder below site-packages where pip puts one of NVIDIA's libraries: "nvidia/cublas/lib".
std::string nvidia_pip_folder(const std::string& library);

// For a wheel's file: the folder of another pip package, on its search path, that will hold the
// library once both are installed.
std::optional<std::string> supplying_pip_folder(const Dependency& dependency);

bool wheel_requires(const Package& wheel, const std::string& pattern);

}  // namespace cuda_doctor::binaries
