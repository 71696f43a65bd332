#pragma once

#include <cstdint>
#include <filesystem>
#include <utility>

#include "inspect/inventory.h"

namespace cuda_doctor::binaries {

// The same for every name of one file; zeros if there is no such file.
using FileId = std::pair<std::uint64_t, std::uint64_t>;
FileId file_id(const std::filesystem::path& path);

// Searches for needed libraries as glibc's loader would on this machine, with packages taken as
// unpacked. Fills `loads`, and adds the libraries that it finds to `binaries`.
void resolve_dependencies(Inventory& inventory);

}  // namespace cuda_doctor::binaries
