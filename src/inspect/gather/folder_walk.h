#pragma once

#include <functional>

#include "inspect/inventory.h"

namespace cuda_doctor::binaries {

FileId file_id(const fs::path& path);

// The entries of a folder in order; none if it cannot be read.
std::vector<fs::path> list_folder(const fs::path& folder);

// The files below a folder that `wanted` takes, each folder's once. Those behind links come last,
// so that a library is met under its own name. What cannot be entered is added to `gaps`.
std::vector<fs::path> walk_folder(const fs::path& top,
                                  const std::function<bool(const fs::directory_entry&)>& wanted,
                                  std::vector<NotChecked>& gaps);

}  // namespace cuda_doctor::binaries
