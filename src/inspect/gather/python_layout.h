#pragma once

#include "inspect/python_environment.h"

namespace cuda_doctor::binaries {

// Both fill `environment` in place, as its parts point at it. No package is imported.

// From an interpreter, the folder of an environment or its site-packages; the active one if `where`
// is empty. Throws Error.
void read_environment(const std::string& where, PythonEnvironment& environment);

// From a folder of packages that a file was found in.
void read_environment_of_site(const fs::path& site, PythonEnvironment& environment);

// Whether pip has installed packages in this very folder.
bool is_site(const fs::path& folder);

// The folders of NVIDIA's pip packages, in the layouts of CUDA 12 and 13.
std::vector<std::string> nvidia_folders(const fs::path& site);

// The folders and modules that `import` can reach, less those that an earlier one hides.
std::vector<fs::path> importable_entries(const PythonEnvironment& environment);

}  // namespace cuda_doctor::binaries
