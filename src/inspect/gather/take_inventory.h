#pragma once

#include <string>
#include <vector>

#include "inspect/inventory.h"

namespace cuda_doctor::binaries {

// Reads the files, the folders and the packages among them, and the libraries that they would load.
// Runs none of them. Throws Error for a named file that cannot be read, and if nothing can; an
// unreadable file inside a folder or a package is listed in the result.
Inventory take_inventory(const std::vector<std::string>& paths, const Question& question);

}  // namespace cuda_doctor::binaries
