#pragma once

#include "inspect/inventory.h"

namespace cuda_doctor::binaries {

// Looks for a copy of the library that was meant to be found and was not: among the given files,
// beside the file that needs it, and in the pip packages around that file.
void find_stray_copy(const Inventory& inventory, Dependency& dependency);

}  // namespace cuda_doctor::binaries
