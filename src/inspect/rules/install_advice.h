#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inspect/inventory.h"

namespace cuda_doctor::binaries {

// The highest major version of CUDA whose runtime or libraries a load brings in.
std::optional<int> cuda_major_of(const Load& load);

// A command for the installer of `like`. With pip or uv, `options` go before the packages.
Fix install_fix(std::string summary, const Distribution& like,
                const std::vector<std::string>& packages,
                const std::vector<std::string>& options = {});

// Puts back the very release that is recorded as installed.
Fix reinstall_fix(const Distribution& distribution);

// Builds an installed package from source, against what is installed now. `settings` go before it.
Fix rebuild_package_fix(const Distribution& distribution, const std::string& settings = "");

// Installs the CUDA library that a file of a Python environment asks for; none outside one.
std::optional<Fix> cuda_library_fix(const Load& load, const Dependency& dependency);

// For a CUDA library of which the wrong copy or release is loaded.
std::vector<Fix> right_copy_fixes(const Load& load, const Dependency& dependency);

// "/opt/cuda/libcublas.so.12 (12.4.5.8, by LD_LIBRARY_PATH)"
std::string describe_copy(const Dependency& dependency);

// For an extension that does not fit the PyTorch that is installed.
std::vector<Fix> torch_fit_fixes(const Binary& extension);

}  // namespace cuda_doctor::binaries
